#include "client/cli/terminal/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "client/cli/output/write_all.h"
#include "common/base/mem.h"

// Inline, pastes are bracketed and what is below the cursor goes at the end. The full screen is the
// alternate one, with no cursor.
static const struct {
    const char *enter, *leave;
} screen_codes[] = {
    [SCREEN_INLINE] = {"\033[?2004h", "\033[J\033[?2004l"},
    [SCREEN_FULL] = {"\033[?1049h\033[?25l", "\033[?25h\033[?1049l"},
};

static const int signals[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGABRT, SIGSEGV,
                              SIGBUS,  SIGFPE,  SIGILL,  SIGALRM, SIGUSR1, SIGUSR2,
                              SIGXCPU, SIGTSTP, SIGCONT, SIGWINCH};

static struct {
    enum screen screen;
    int output;
    struct termios before;
    struct sigaction actions[COUNT_OF(signals)];
    volatile sig_atomic_t stop_signal, changed;
} terminal;

void terminal_write(struct span bytes)
{
    write_all(terminal.output, bytes); // if it has gone, the next read finds that
}

// Ctrl-C and Ctrl-Z stay signals, so that they work even while a daemon does not answer.
static void enter(void)
{
    struct termios keys = terminal.before;
    keys.c_lflag = (keys.c_lflag & ~(tcflag_t)(ICANON | ECHO | IEXTEN)) | NOFLSH;
    keys.c_cc[VMIN] = 1;
    keys.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    terminal_write(span_of(screen_codes[terminal.screen].enter));
}

static void leave(void)
{
    terminal_write(span_of(screen_codes[terminal.screen].leave));
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.before);
}

// Lets the signal do what it would have done, and returns if the process lives on.
static void yield_to(int signal)
{
    struct sigaction handler;
    leave();
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, &handler);
    raise(signal);
    sigaction(signal, &handler, NULL);
    enter();
}

static void on_signal(int signal)
{
    int error = errno;
    if ((signal == SIGINT || signal == SIGTERM || signal == SIGHUP) && !terminal.stop_signal)
        terminal.stop_signal = signal;
    else if (signal == SIGCONT)
        enter(); // a shell may have changed the modes meanwhile
    else if (signal != SIGWINCH && signal != SIGHUP)
        yield_to(signal);
    terminal.changed = true;
    errno = error;
}

bool terminal_open(enum screen screen, struct status *status)
{
    if (tcgetattr(STDIN_FILENO, &terminal.before) != 0)
        return FAIL(status, IO_ERROR, "cannot use the terminal: %s", strerror(errno));
    terminal.screen = screen;
    terminal.output = isatty(STDOUT_FILENO)   ? STDOUT_FILENO
                      : isatty(STDERR_FILENO) ? STDERR_FILENO
                                              : STDIN_FILENO;
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &terminal.actions[i]);
        if (terminal.actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    enter();
    return true;
}

int terminal_close(void)
{
    leave();
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &terminal.actions[i], NULL);
    return terminal.stop_signal;
}

// Signals are unblocked only during the wait, so that one which comes just before it is not missed.
static bool await_input(int milliseconds)
{
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    if (terminal.stop_signal || terminal.changed)
        milliseconds = 0;
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    int ready = ppoll(&input, 1, milliseconds < 0 ? NULL : &time, &usual);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return ready > 0;
}

bool terminal_has_input(void)
{
    return await_input(0);
}

// Keys that were typed before a signal still count. No more is read than is used, so that what is
// typed ahead after the end reaches the shell.
int terminal_read(int milliseconds)
{
    unsigned char byte;
    if (await_input(milliseconds))
        return read(STDIN_FILENO, &byte, 1) == 1 ? byte : TERMINAL_GONE;
    if (terminal.stop_signal)
        return TERMINAL_GONE;
    bool changed = terminal.changed;
    terminal.changed = false;
    return changed ? TERMINAL_CHANGED : TERMINAL_TIMEOUT;
}

void terminal_size(size_t *rows, size_t *columns)
{
    struct winsize size = {0};
    ioctl(terminal.output, TIOCGWINSZ, &size);
    *rows = size.ws_row ? size.ws_row : 24;
    *columns = size.ws_col ? size.ws_col : 80;
}
