#include "client/cli/logs/waiter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/base/mem.h"

enum { TICK_NANOSECONDS = 100 * 1000 * 1000 };

bool waiter_open(struct waiter *waiter, struct status *status)
{
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    *waiter = (struct waiter){epoll_create1(EPOLL_CLOEXEC),
                              timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)};
    return (timerfd_settime(waiter->timer, 0, &(struct itimerspec){tick, tick}, NULL) == 0 &&
            epoll_ctl(waiter->poller, EPOLL_CTL_ADD, waiter->timer,
                      &(struct epoll_event){.events = EPOLLIN}) == 0) ||
           FAIL(status, IO_ERROR, "cannot wait for input: %s", strerror(errno));
}

void waiter_close(struct waiter *waiter)
{
    close(waiter->poller);
    close(waiter->timer);
}

int waiter_descriptor(const struct waiter *waiter)
{
    return fcntl(waiter->poller, F_DUPFD_CLOEXEC, 0);
}

void waiter_add(struct waiter *waiter, int fd)
{
    struct epoll_event once = {.events = EPOLLIN | EPOLLONESHOT};
    if (epoll_ctl(waiter->poller, EPOLL_CTL_MOD, fd, &once) != 0 && errno == ENOENT)
        epoll_ctl(waiter->poller, EPOLL_CTL_ADD, fd, &once);
}

bool waiter_ready(const struct waiter *waiter)
{
    return poll(&(struct pollfd){waiter->poller, POLLIN, 0}, 1, 0) > 0;
}

bool waiter_ticked(struct waiter *waiter)
{
    struct epoll_event events[16];
    epoll_wait(waiter->poller, events, COUNT_OF(events), 0);
    return read(waiter->timer, &(uint64_t){0}, sizeof(uint64_t)) > 0;
}
