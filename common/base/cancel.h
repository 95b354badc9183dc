// Lets long loops end early, once another thread has set a flag. What they then leave is safe to
// use and to free, but means nothing.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Sets the calling thread's flag. With NULL, as at first, its work is never cancelled.
void cancel_watch(const atomic_bool *flag);
bool cancel_requested(void);
