#pragma once

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/span.h"

// Waits for room even if the descriptor does not block. Returns 0, or the `errno` of a failure.
static inline int write_all(int fd, struct span bytes)
{
    while (bytes.size) {
        ssize_t size = write(fd, bytes.data, bytes.size);
        if (size >= 0)
            bytes = span_slice(bytes, (size_t)size, bytes.size);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}
