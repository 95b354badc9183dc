// Checks decompressed text against the CRC and size that end each member of a gzip file (RFC 1952).
// libarchive does not, so it would pass most damaged files.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

struct gzip_trailer {
    uint32_t crc, size;
};

// Zeroed and given `crc32`, it is ready.
struct gzip_check {
    unsigned long (*crc32)(unsigned long crc, const void *data, unsigned size); // zlib's
    byte_array input;                                                           // its latest bytes
    ARRAY(struct gzip_trailer) trailers; // what came before each signature, which may be chance
    struct gzip_trailer unmatched;       // of the text since the last trailer that matched
};

// Give these the compressed bytes and the text, each as it is read.
void gzip_check_input(struct gzip_check *check, struct span input);
void gzip_check_output(struct gzip_check *check, struct span text);
// After the last of both: whether trailers have matched all the text.
bool gzip_check_end(struct gzip_check *check);
void gzip_check_free(struct gzip_check *check);
