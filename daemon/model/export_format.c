#include "daemon/model/export_format.h"

#include <xxhash.h>

#include "common/base/storage_format.h"
#include "daemon/model/assembly.h"
#include "daemon/model/storage.h"

#define MAGIC "nextsym model\n"

static XXH64_canonical_t checksum_of(struct span bytes)
{
    XXH64_canonical_t checksum;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits(bytes.data, bytes.size));
    return checksum;
}

struct hashing {
    XXH3_state_t *hash;
    struct writer *out;
};

static void hash_piece(void *context, struct span piece)
{
    const struct hashing *hashing = context;
    XXH3_64bits_update(hashing->hash, piece.data, piece.size);
    write_raw(hashing->out, piece);
}

void export_write(const struct model *model, bool data, struct writer *writer)
{
    struct hashing hashing = {XXH3_createState(), writer};
    struct writer hashed = {.sink = hash_piece, .context = &hashing};
    if (!hashing.hash)
        abort();
    XXH3_64bits_reset(hashing.hash);
    write_raw(&hashed, span_of(MAGIC));
    write_uint(&hashed, STORAGE_FORMAT);
    model_save(model, data, &hashed);
    writer_flush(&hashed);
    XXH64_canonical_t checksum;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits_digest(hashing.hash));
    write_raw(writer, (struct span){(const char *)&checksum, sizeof checksum});
    XXH3_freeState(hashing.hash);
    ARRAY_FREE(hashed.bytes);
}

static bool open_model(struct span data, struct reader *reader, struct status *status)
{
    size_t start = strlen(MAGIC), stop = data.size - sizeof(XXH64_canonical_t);
    if (!span_starts_with(data, span_of(MAGIC)))
        return FAIL(status, BAD_REQUEST, "this is not a model as `export` gives it");
    *reader = (struct reader){.rest = span_slice(data, start, stop - start)};
    uint64_t version = read_uint(reader);
    reader->untagged = version == 1;
    if (version > STORAGE_FORMAT)
        return FAIL(status, BAD_REQUEST, "the model has the newer format %llu: upgrade nextsym",
                    (unsigned long long)version);
    XXH64_canonical_t checksum = checksum_of(span_slice(data, 0, stop));
    return (stop >= start && memcmp(&checksum, data.data + stop, sizeof checksum) == 0) ||
           FAIL(status, BAD_REQUEST, "the model is damaged or cut short: export it again");
}

struct model *export_read(struct span bytes, struct status *status)
{
    struct reader reader;
    if (!open_model(bytes, &reader, status))
        return NULL;
    struct model *model = model_load(&reader);
    if (reader_require(&reader, reader.rest.size == 0))
        return model;
    model_free(model);
    status_set(status, STATUS_BAD_REQUEST,
               "the model is malformed, or has a part from a newer nextsym: export it again, or "
               "upgrade");
    return NULL;
}
