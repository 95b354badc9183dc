// Reads gzip, xz and zstd, through libarchive.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"
#include "common/base/status.h"

enum compression { COMPRESSION_NO, COMPRESSION_UNDECIDED, COMPRESSION_YES };

// By a file's first bytes. It is undecided only while they are the start of a signature.
enum compression compression_of(struct span start);

struct decompressor;

// `start` is what was read from `fd` already. The descriptor stays the caller's.
struct decompressor *decompressor_open(int fd, struct span start, struct status *status);
void decompressor_close(struct decompressor *decompressor);
// Appends the next block, or sets `ended`. It waits for input if it must.
bool decompressor_read(struct decompressor *decompressor, byte_array *text, bool *ended,
                       struct status *status);
// How many compressed bytes it has read.
uint64_t decompressor_offset(const struct decompressor *decompressor);
