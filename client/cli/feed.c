#include "client/cli/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "client/cli/batches.h"
#include "client/cli/column.h"
#include "client/cli/preview.h"

enum {
    LONG_LINE_BYTES = 1 << 20,
    PIECE_BYTES = 32 << 10,
    COLUMN_IDLE_MS = 1000,
    FAREWELL_MS = 2000
};

static volatile sig_atomic_t caught, input_fd = -1;

// Emptying the input wakes even a poll that had not yet begun when the signal came.
static void catch_signal(int signal)
{
    int saved = errno, empty = open("/dev/null", O_RDONLY);
    caught = signal;
    dup2(empty, input_fd);
    close(empty);
    errno = saved;
}

// A second signal is not caught, and nor is one that was being ignored.
static void catch_once(int signal, struct sigaction *before)
{
    sigaction(signal, NULL, before);
    if (before->sa_handler != SIG_IGN)
        sigaction(signal,
                  &(struct sigaction){.sa_handler = catch_signal, .sa_flags = (int)SA_RESETHAND},
                  NULL);
}

// Whether the text so far must be held back, until it shows whether it is a column.
static bool is_held(const struct batches *batches)
{
    return !batches->cli->lines_settled && !batches->feed->labelled;
}

static bool judge_column(struct batches *batches, bool idle)
{
    const struct input *input = &batches->input;
    if (!is_held(batches))
        return true;
    enum column_verdict verdict = column_judge(bytes_span(&input->text), input->ended, idle);
    batches->cli->lines_settled = verdict == COLUMN_NO;
    return verdict != COLUMN_YES || column_refuse(input->name, &batches->cli->status);
}

// How much of the text to send now.
static size_t cut(const struct batches *batches, struct span text, bool blocked)
{
    const struct feed *feed = batches->feed;
    if (feed->labelled)
        return labelled_cut(text, batches->input.ended);
    if (batches->input.ended || (blocked && !feed->whole_lines))
        return text.size;
    const char *end = memrchr(text.data, '\n', text.size);
    if (!end)
        end = memrchr(text.data, '\r', text.size);
    if (end)
        return (size_t)(end + 1 - text.data);
    return text.size < (feed->whole_lines ? LONG_LINE_BYTES : PIECE_BYTES) ? 0 : text.size;
}

static bool send_text(struct batches *batches, bool blocked)
{
    struct input *input = &batches->input;
    struct span rest = bytes_span(&input->text);
    bool ok = true;
    for (bool last = is_held(batches); ok && !last;) {
        size_t size = cut(batches, rest, blocked);
        last = input->ended && size == rest.size;
        if (!size && !last)
            break;
        ok = batches_send(batches, span_slice(rest, 0, size), last);
        rest = span_slice(rest, size, SIZE_MAX);
    }
    input_drop(input, input->text.count - rest.size);
    return ok;
}

// Takes replies, and shows their output, until there is more to read.
static bool await_input(struct batches *batches)
{
    struct cli *cli = batches->cli;
    const struct input *input = &batches->input;
    bool ok = !input_would_block(input) || send_text(batches, true);
    while (ok && !caught && input_would_block(input)) {
        if (!nextsym_pending(cli->client) || !nextsym_wait(cli->client, input->fd, 0))
            output_flush(cli->out);
        int idle_ms = is_held(batches) ? COLUMN_IDLE_MS : batches->feed->idle_ms;
        if (output_closed(cli->out) || batches->failed)
            return false;
        if (nextsym_wait(cli->client, input->fd, idle_ms > 0 ? idle_ms : -1))
            ok = batches_receive(batches);
        else if (is_held(batches))
            ok = caught || !input_would_block(input) || judge_column(batches, true);
        else if (idle_ms > 0 && input_would_block(input) && !nextsym_pending(cli->client))
            ok = batches_send(batches, span_of(""), false);
    }
    return ok;
}

static bool pump(struct batches *batches)
{
    struct cli *cli = batches->cli;
    struct input *input = &batches->input;
    while (!input->ended) {
        bool ok = await_input(batches) && (caught || input_read(input, &cli->status));
        if (ok && caught) {
            // What is left may be cut short, and the daemon may be what we were waiting for.
            nextsym_set_timeout(cli->client, cli->local ? -1 : FAREWELL_MS);
            input->text.count = 0;
            input->ended = true;
            return !batches->begun || send_text(batches, false);
        }
        if (!ok || !judge_column(batches, false) || !send_text(batches, false))
            return false;
    }
    return true;
}

static bool feed_file(struct batches *batches, const char *path)
{
    struct cli *cli = batches->cli;
    bool ok =
        input_open(&batches->input, path, option_text(&cli->options, "encoding"), &cli->status);
    input_fd = batches->input.fd;
    ok = ok && pump(batches) && batches_end_file(batches);
    input_fd = -1;
    input_close(&batches->input);
    return ok;
}

bool paths_check(struct cli *cli, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], "-") != 0 && access(paths[i], R_OK) != 0)
            return CLI_FAIL(cli, "cannot read %s: %s", paths[i], strerror(errno));
    return true;
}

bool feed_files(struct cli *cli, const char *const *paths, size_t count, struct feed *feed)
{
    if (!paths_check(cli, paths, count) || !model_find(cli))
        return false;
    for (size_t i = 0; i < count && feed->learn && !cli->throw_away; i++)
        if (!preview_file(cli, paths[i], feed->labelled))
            return false;
    struct sigaction interrupt, terminate;
    catch_once(SIGINT, &interrupt);
    catch_once(SIGTERM, &terminate);
    struct batches batches;
    batches_init(&batches, cli, feed);
    bool ok = true;
    for (size_t i = 0; ok && !caught && i < count; i++)
        ok = feed_file(&batches, paths[i]);
    ok = batches_finish(&batches, ok);
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGTERM, &terminate, NULL);
    cli->signal = caught;
    return ok && !caught;
}

const char *const *operand_paths(const struct cli *cli, size_t *count)
{
    static const char *const standard[] = {"-"};
    *count = MAX(cli->options.operand_count, 1);
    return cli->options.operand_count ? (const char *const *)cli->options.operands : standard;
}

bool feed_operands(struct cli *cli, struct feed *feed)
{
    size_t count;
    const char *const *paths = operand_paths(cli, &count);
    return feed_files(cli, paths, count, feed);
}
