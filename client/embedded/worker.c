#include "client/embedded/worker.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *work(void *context)
{
    const struct worker *worker = context;
    task_work(worker->task);
    eventfd_write(worker->done, 1);
    return NULL;
}

bool worker_start(struct worker *worker, struct task *task)
{
    *worker = (struct worker){.task = task, .done = eventfd(0, EFD_CLOEXEC)};
    // The thread inherits this mask, and so leaves every signal to the program's own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = worker->done >= 0 && pthread_create(&worker->thread, NULL, work, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        return true;
    if (worker->done >= 0)
        close(worker->done);
    worker->task = NULL;
    return false;
}

struct task *worker_join(struct worker *worker)
{
    struct task *task = worker->task;
    pthread_join(worker->thread, NULL);
    close(worker->done);
    worker->task = NULL;
    return task;
}
