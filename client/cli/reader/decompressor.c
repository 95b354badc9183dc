#include "client/cli/reader/decompressor.h"

#include <archive.h>
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "client/cli/reader/gzip_check.h"

enum { READ_BYTES = 64 << 10 };

// The library is loaded on demand: with what it links, it would double every command's start-up.
#define LIBRARY "libarchive.so.13"
#define FUNCTIONS(X)                                                                               \
    X(read_new)                                                                                    \
    X(read_support_filter_gzip)                                                                    \
    X(read_support_filter_xz)                                                                      \
    X(read_support_filter_zstd)                                                                    \
    X(read_support_format_raw)                                                                     \
    X(read_support_format_empty)                                                                   \
    X(read_support_format_tar)                                                                     \
    X(read_open)                                                                                   \
    X(read_next_header)                                                                            \
    X(read_data_block)                                                                             \
    X(read_free)                                                                                   \
    X(filter_code)                                                                                 \
    X(filter_count)                                                                                \
    X(format)                                                                                      \
    X(error_string)

struct decompressor {
#define X(name) __typeof__(archive_##name) *(name);
    FUNCTIONS(X)
#undef X
    struct archive *archive;
    int fd, read_error;
    byte_array block; // of compressed bytes
    uint64_t offset;
    bool empty, is_gzip;
    struct gzip_check check;
};

enum compression compression_of(struct span start)
{
    static const char *const signatures[] = {"\x1f\x8b\x08", "\xfd\x37\x7a\x58\x5a",
                                             "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (span_starts_with(start, span_of(signatures[i])))
            return COMPRESSION_YES;
        if (span_starts_with(span_of(signatures[i]), start))
            return COMPRESSION_UNDECIDED;
    }
    return COMPRESSION_NO;
}

static bool load_library(struct decompressor *decompressor, struct status *status)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    bool ok = library && (decompressor->check.crc32 = dlsym(library, "crc32"));
#define X(name) ok = ok && (decompressor->name = dlsym(library, "archive_" #name));
    FUNCTIONS(X)
#undef X
    return ok || FAIL(status, BAD_REQUEST, "it is compressed, which needs %s", dlerror());
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct decompressor *decompressor = context;
    byte_array *block = &decompressor->block;
    if (decompressor->offset) {
        ssize_t size = TEMP_FAILURE_RETRY(read(decompressor->fd, block->items, READ_BYTES));
        if (size < 0) {
            decompressor->read_error = errno;
            return size;
        }
        block->count = (size_t)size;
    }
    decompressor->offset += block->count;
    if (decompressor->is_gzip)
        gzip_check_input(&decompressor->check, bytes_span(block));
    *data = block->items;
    return (la_ssize_t)block->count;
}

static bool fail(const struct decompressor *decompressor, const char *cause, struct status *status)
{
    if (decompressor->read_error)
        return FAIL(status, BAD_REQUEST, "%s", strerror(decompressor->read_error));
    return FAIL(status, BAD_REQUEST, "it is cut short or corrupt%s%s", cause ? ": " : "",
                cause ? cause : "");
}

static bool begin(struct decompressor *decompressor, struct status *status)
{
    struct archive *archive = decompressor->archive = decompressor->read_new();
    decompressor->read_support_filter_gzip(archive);
    decompressor->read_support_filter_xz(archive);
    decompressor->read_support_filter_zstd(archive);
    decompressor->read_support_format_raw(archive);
    decompressor->read_support_format_empty(archive);
    decompressor->read_support_format_tar(archive);
    int result = decompressor->read_open(archive, decompressor, NULL, read_block, NULL);
    if (result == ARCHIVE_OK)
        result = decompressor->read_next_header(archive, &(struct archive_entry *){NULL});
    if (result < ARCHIVE_OK || decompressor->filter_code(archive, 0) == ARCHIVE_FILTER_NONE)
        return fail(decompressor, decompressor->error_string(archive), status);
    // The trailers of a file that was compressed twice are not those of its text.
    decompressor->is_gzip &= decompressor->filter_count(archive) == 2;
    decompressor->empty = result == ARCHIVE_EOF;
    return (decompressor->format(archive) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR ||
           FAIL(status, BAD_REQUEST, "it is a tar archive; unpack it first");
}

struct decompressor *decompressor_open(int fd, struct span start, struct status *status)
{
    struct decompressor *decompressor = NEW(struct decompressor);
    decompressor->fd = fd;
    decompressor->is_gzip = start.data[0] == '\x1f';
    ARRAY_RESERVE(decompressor->block, READ_BYTES);
    bytes_append(&decompressor->block, start);
    if (load_library(decompressor, status) && begin(decompressor, status))
        return decompressor;
    decompressor_close(decompressor);
    return NULL;
}

void decompressor_close(struct decompressor *decompressor)
{
    if (!decompressor)
        return;
    if (decompressor->archive)
        decompressor->read_free(decompressor->archive);
    gzip_check_free(&decompressor->check);
    ARRAY_FREE(decompressor->block);
    free(decompressor);
}

bool decompressor_read(struct decompressor *decompressor, byte_array *text, bool *ended,
                       struct status *status)
{
    const void *data = "";
    size_t size = 0;
    int result = decompressor->empty ? ARCHIVE_EOF
                                     : decompressor->read_data_block(decompressor->archive, &data,
                                                                     &size, &(la_int64_t){0});
    if (result < ARCHIVE_OK)
        return fail(decompressor, decompressor->error_string(decompressor->archive), status);
    *ended = result == ARCHIVE_EOF;
    bytes_append(text, (struct span){data, size});
    if (!decompressor->is_gzip)
        return true;
    if (*ended)
        return gzip_check_end(&decompressor->check) ||
               fail(decompressor, "its checksum is wrong", status);
    gzip_check_output(&decompressor->check, (struct span){data, size});
    return true;
}

uint64_t decompressor_offset(const struct decompressor *decompressor)
{
    return decompressor->offset;
}
