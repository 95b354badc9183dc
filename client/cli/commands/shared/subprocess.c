#include "client/cli/commands/shared/subprocess.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/lib/clock.h"

enum { GRACE_MS = 2000, LONGEST_PAUSE_MS = 50 };

// Unlike a pipe, a file in memory cannot block us when the command does not read it.
static int input_file(struct span input)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || pwrite(fd, input.data, input.size, 0) == (ssize_t)input.size)
        return fd;
    close(fd);
    return -1;
}

// In a process group of its own, with the usual signals and none of our descriptors.
static int spawn(const char *command, int input, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    char *arguments[] = {(char[]){"sh"}, (char[]){"-c"}, strdup(command), NULL};
    int error = arguments[2]
                    ? posix_spawn(child, "/bin/sh", &files, &attributes, arguments, environ)
                    : ENOMEM;
    free(arguments[2]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static bool asked_to_stop(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

static bool await_exit(pid_t child, int64_t deadline, struct status *status)
{
    int result = 0;
    pid_t ended;
    for (int pause = 1; !(ended = waitpid(child, &result, WNOHANG));
         pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
        if (asked_to_stop())
            deadline = MIN(deadline, clock_ms() + GRACE_MS);
        if (clock_ms() >= deadline) {
            kill(-child, SIGKILL);
            waitpid(child, NULL, 0);
            return FAIL(status, IO_ERROR, "it did not finish in time, and was killed");
        }
        poll(NULL, 0, pause);
    }
    if (ended < 0)
        return FAIL(status, IO_ERROR, "its exit status is lost: %s", strerror(errno));
    if (WIFSIGNALED(result))
        return FAIL(status, IO_ERROR, "it was ended by signal %d", WTERMSIG(result));
    return WEXITSTATUS(result) == 0 ||
           FAIL(status, IO_ERROR, "its exit status was %d", WEXITSTATUS(result));
}

bool subprocess_run(const char *command, struct span input, double seconds, struct status *status)
{
    signal(SIGCHLD, SIG_DFL); // if our parent left it ignored, there would be no exit status
    pid_t child = 0;
    int fd = input_file(input), error = fd < 0 ? errno : spawn(command, fd, &child);
    if (fd >= 0)
        close(fd);
    if (error || !child)
        return FAIL(status, IO_ERROR, "it could not be started: %s", strerror(error));
    return await_exit(child, clock_ms() + (int64_t)(seconds * 1000), status);
}
