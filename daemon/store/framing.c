#include "daemon/store/framing.h"

#include <endian.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/storage_format.h"

enum { WORD = 8, SIZE_BITS = 40 };
enum { AT_FORMAT = 8, AT_START = 16, AT_END = 24, AT_CHECKSUM = 32 };
#define SIZE_MASK ((UINT64_C(1) << SIZE_BITS) - 1)

static const char magic[][WORD + 1] = {[FILE_LOG] = "NXSYMLOG", [FILE_SNAPSHOT] = "NXSYMSNP"};

static void put_word(char *bytes, uint64_t value)
{
    value = htole64(value);
    memcpy(bytes, &value, WORD);
}

static uint64_t get_word(const char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, WORD);
    return le64toh(value);
}

bool file_write(int file, struct span bytes, uint64_t offset)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t size = pwrite(file, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (size < 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

bool file_header_write(int file, enum file_kind kind, struct file_header header)
{
    char bytes[HEADER_BYTES];
    memcpy(bytes, magic[kind], WORD);
    put_word(bytes + AT_FORMAT, header.format);
    put_word(bytes + AT_START, header.start);
    put_word(bytes + AT_END, header.end);
    put_word(bytes + AT_CHECKSUM, XXH3_64bits(bytes, AT_CHECKSUM));
    return file_write(file, (struct span){bytes, sizeof bytes}, 0);
}

enum header_state file_header_parse(struct span file, enum file_kind kind,
                                    struct file_header *header)
{
    *header = (struct file_header){0};
    if (file.size < HEADER_BYTES || memcmp(file.data, magic[kind], WORD) != 0)
        return HEADER_DAMAGED;
    // A later format may have its checksum elsewhere, but a huge number is damage.
    uint64_t format = get_word(file.data + AT_FORMAT);
    if (format > STORAGE_FORMAT && format <= UINT8_MAX)
        return HEADER_NEWER;
    if (format > STORAGE_FORMAT ||
        get_word(file.data + AT_CHECKSUM) != XXH3_64bits(file.data, AT_CHECKSUM))
        return HEADER_DAMAGED;
    *header = (struct file_header){get_word(file.data + AT_START), get_word(file.data + AT_END),
                                   (unsigned)format};
    return HEADER_SOUND;
}

// The size, under a check of its own, so that a search for a record need not hash at every byte.
static uint64_t checked_size(uint64_t size, uint64_t position)
{
    char bytes[WORD];
    put_word(bytes, size);
    return size | XXH3_64bits_withSeed(bytes, WORD, position) << SIZE_BITS;
}

struct framer framer_new(void)
{
    struct framer framer = {.hash = XXH3_createState()};
    if (!framer.hash)
        abort();
    return framer;
}

void framer_free(struct framer *framer)
{
    XXH3_freeState(framer->hash);
}

void framer_begin(struct framer *framer, uint64_t position)
{
    XXH3_64bits_reset(framer->hash);
    framer->position = position;
    framer->size = 0;
}

void framer_add(struct framer *framer, struct span piece)
{
    XXH3_64bits_update(framer->hash, piece.data, piece.size);
    framer->size += piece.size;
}

struct span framer_finish(struct framer *framer)
{
    put_word(framer->frame, checked_size(framer->size, framer->position));
    put_word(framer->frame + WORD, XXH3_64bits_digest(framer->hash) ^ framer->position);
    return (struct span){framer->frame, FRAME_BYTES};
}

static void records_advance(struct records *records, size_t size)
{
    records->rest = span_slice(records->rest, size, SIZE_MAX);
    records->position += size;
}

bool records_next(struct records *records, struct span *record)
{
    if (records->rest.size < FRAME_BYTES)
        return false;
    const char *frame = records->rest.data;
    uint64_t size = get_word(frame) & SIZE_MASK;
    if (size > records->rest.size - FRAME_BYTES ||
        get_word(frame) != checked_size(size, records->position))
        return false;
    *record = (struct span){frame + FRAME_BYTES, size};
    if (get_word(frame + WORD) != (XXH3_64bits(record->data, size) ^ records->position))
        return false;
    records_advance(records, FRAME_BYTES + size);
    return true;
}

bool records_seek(struct records *records, struct span *record)
{
    for (; records->rest.size; records_advance(records, 1))
        if (records_next(records, record))
            return true;
    return false;
}
