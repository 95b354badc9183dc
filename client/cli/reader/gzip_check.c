#include "client/cli/reader/gzip_check.h"

#include <endian.h>

#define SIGNATURE "\x1f\x8b\x08"

enum { SIGNATURE_BYTES = sizeof SIGNATURE - 1, TRAILER_BYTES = sizeof(struct gzip_trailer) };

static struct gzip_trailer trailer_before(const char *end)
{
    struct gzip_trailer stored;
    memcpy(&stored, end - TRAILER_BYTES, TRAILER_BYTES);
    return (struct gzip_trailer){le32toh(stored.crc), le32toh(stored.size)};
}

void gzip_check_input(struct gzip_check *check, struct span input)
{
    bytes_append(&check->input, input);
    struct span rest = span_slice(bytes_span(&check->input), TRAILER_BYTES, SIZE_MAX);
    for (const char *found; (found = memmem(rest.data, rest.size, SIGNATURE, SIGNATURE_BYTES));) {
        ARRAY_PUSH(check->trailers, trailer_before(found));
        rest = span_slice(rest, (size_t)(found - rest.data) + 1, SIZE_MAX);
    }
    size_t kept = MIN(check->input.count, TRAILER_BYTES + SIGNATURE_BYTES - 1);
    ARRAY_DROP(check->input, check->input.count - kept);
}

static uint32_t extend_crc(const struct gzip_check *check, struct span text)
{
    return (uint32_t)check->crc32(check->unmatched.crc, text.data, (unsigned)text.size);
}

void gzip_check_output(struct gzip_check *check, struct span text)
{
    size_t passed = 0;
    for (size_t i = 0; i < check->trailers.count; i++) {
        struct gzip_trailer trailer = check->trailers.items[i];
        uint32_t due = trailer.size - check->unmatched.size;
        if (due <= text.size && extend_crc(check, span_slice(text, 0, due)) == trailer.crc) {
            text = span_slice(text, due, SIZE_MAX);
            check->unmatched = (struct gzip_trailer){0};
            passed = i + 1;
        }
    }
    ARRAY_DROP(check->trailers, passed);
    check->unmatched.crc = extend_crc(check, text);
    check->unmatched.size += (uint32_t)text.size;
}

bool gzip_check_end(struct gzip_check *check)
{
    gzip_check_output(check, span_of(""));
    struct gzip_trailer last = trailer_before(check->input.items + check->input.count);
    return last.crc == check->unmatched.crc && last.size == check->unmatched.size;
}

void gzip_check_free(struct gzip_check *check)
{
    ARRAY_FREE(check->input);
    ARRAY_FREE(check->trailers);
}
