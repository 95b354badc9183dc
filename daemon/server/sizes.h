// Amounts of memory.
#pragma once

#include <stddef.h>

#include "common/base/status.h"

// Such as 512M, 1.5G or 2GiB, in powers of 1,024; at least 1M.
bool size_parse(const char *text, size_t *size, struct status *status);
// What the machine has, or this process's control group if that is less.
size_t memory_available(void);
