// What the benchmark's drivers share. Each prints one JSON object, or exits with a message.
#pragma once

#include <err.h>
#include <stdio.h>
#include <time.h>

#include "common/base/mem.h"

double clock_seconds(clockid_t clock);
// The whole file, which stays mapped.
struct span file_map(const char *path);
// Takes `size` bytes off the front.
const void *span_take(struct span *rest, size_t size);
