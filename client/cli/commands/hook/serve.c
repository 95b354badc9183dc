// Gives zsh a suggestion for each key, without the cost of starting a program. A connection brings
// one question: the process that is learning, the folder and the typed text, each ending in a NUL.
// The answer is the best command, on a line.
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "client/cli/commands/hook/hook.h"

enum { PARTS = 3, QUESTION_WAIT_MS = 1000, BACKLOG = 64 };

struct question {
    char text[sizeof "2147483647" + PATH_MAX + MAX_COMMAND_BYTES];
    const char *parts[PARTS + 1];
};

// False too if the asker has gone, as it does when another key is pressed.
static bool read_question(int connection, struct question *question)
{
    size_t size = 0, found = 0;
    question->parts[0] = question->text;
    while (found < PARTS) {
        struct pollfd input = {connection, POLLIN, 0};
        if (poll(&input, 1, QUESTION_WAIT_MS) <= 0 || input.revents & POLLHUP)
            return false;
        ssize_t got = read(connection, question->text + size, sizeof question->text - size);
        if (got <= 0)
            return false;
        for (size_t end = size + (size_t)got; size < end && found < PARTS; size++)
            if (!question->text[size])
                question->parts[++found] = question->text + size + 1;
    }
    return true;
}

static void answer(struct cli *cli, int connection)
{
    struct question question;
    const nextsym_value *commands;
    if (!read_question(connection, &question))
        return;
    cli->model_looked_up = cli->model_exists = false; // it may have been made or dropped since
    if (hook_suggest(cli, strtol(question.parts[0], NULL, 10), question.parts[1],
                     span_of(question.parts[2]), &commands))
        dprintf(connection, "%s\n", nextsym_text(nextsym_at(commands, 0)));
    explicit_bzero(&question, sizeof question);
}

static bool listen_at(struct cli *cli, int listener, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return CLI_FAIL(cli, "the path %s is too long for a socket", path);
    memcpy(address.sun_path, path, strlen(path));
    umask(S_IRWXG | S_IRWXO);
    return (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
            listen(listener, BACKLOG) == 0) ||
           CLI_FAIL(cli, "cannot listen at %s: %s", path, strerror(errno));
}

static void serve(struct cli *cli, int listener, int shell)
{
    struct pollfd watched[] = {{shell, POLLIN, 0}, {listener, POLLIN, 0}};
    while (poll(watched, COUNT_OF(watched), -1) > 0 && !watched[0].revents) {
        int connection = accept(listener, NULL, NULL);
        if (connection < 0)
            return;
        answer(cli, connection);
        close(connection);
    }
}

bool suggestions_serve(struct cli *cli, const char *path, long shell)
{
    int process = process_open(shell);
    if (process < 0)
        return CLI_FAIL(cli, "`hook serve` needs --after, with the id of a running shell");
    setsid(); // the terminal's signals are not for it
    option_default(&cli->options, "k", "1");
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    bool ok = listen_at(cli, listener, path);
    if (ok) {
        serve(cli, listener, process);
        unlink(path);
    }
    close(listener);
    close(process);
    return ok;
}
