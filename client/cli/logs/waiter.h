// One descriptor to wait on for several logs. It is readable when a pipe among them is, and at each
// tick of a timer, which is when files are looked at again.
#pragma once

#include "common/base/status.h"

struct waiter {
    int poller, timer;
};

// Close it even if this fails.
bool waiter_open(struct waiter *waiter, struct status *status);
void waiter_close(struct waiter *waiter);
// A descriptor for the caller to poll and to close.
int waiter_descriptor(const struct waiter *waiter);

// Waits for `fd` too, until it is next readable. It does nothing for a regular file.
void waiter_add(struct waiter *waiter, int fd);
// Whether there is reason to look at the logs again.
bool waiter_ready(const struct waiter *waiter);
// Takes those reasons. Returns whether one was a tick.
bool waiter_ticked(struct waiter *waiter);
