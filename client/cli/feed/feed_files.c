#include "client/cli/feed/feed_files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "client/cli/feed/batches.h"
#include "client/cli/feed/record_formats.h"
#include "client/cli/logs/merged_logs.h"
#include "client/cli/model_setup.h"
#include "client/cli/reader/misread.h"
#include "client/cli/reader/precheck.h"
#include "client/cli/reader/single_column.h"
#include "client/lib/clock.h"

enum { COLUMN_IDLE_MS = 1000, STOP_TIMEOUT_MS = 2000 };

static volatile sig_atomic_t caught, input_fd = -1;

// Replacing the input with /dev/null also wakes a poll that begins just after the signal.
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
static bool awaits_column_check(const struct batches *batches)
{
    return !batches->cli->column_ruled_out && !batches->feed->format->parse;
}

static bool check_column(struct batches *batches, bool idle)
{
    const struct input_file *input = &batches->reader.file;
    if (!awaits_column_check(batches))
        return true;
    enum column_verdict verdict =
        column_judge(reader_pending(&batches->reader), input->ended, idle);
    batches->cli->column_ruled_out = verdict == COLUMN_NO;
    return verdict != COLUMN_YES || column_refuse(input->name, &batches->cli->status);
}

static bool check_form(struct batches *batches)
{
    struct cli *cli = batches->cli;
    const struct input_reader *reader = &batches->reader;
    return batches->begun || batches->feed->format->parse || cli->takes_any_text ||
           misread_check(reader_pending(reader), reader->file.ended, cli->tokens,
                         option_given(&cli->options, "tokens"), reader->file.name, &cli->status);
}

static bool send_chunks(struct batches *batches, bool blocked)
{
    for (size_t size;
         !awaits_column_check(batches) && reader_cut(&batches->reader, blocked, &size);)
        if (!batches_send(batches, size))
            return false;
    return true;
}

// In milliseconds; -1 for never. It counts from the last reply rather than from the last read,
// since logs that are followed are read ten times a second, whether or not they have grown.
static int time_until_idle(const struct batches *batches)
{
    if (awaits_column_check(batches))
        return COLUMN_IDLE_MS;
    int idle_ms = batches->feed->idle_ms;
    if (idle_ms <= 0 || nextsym_pending(batches->cli->client))
        return -1;
    return (int)MAX(batches->answered_ms + idle_ms - clock_ms(), 0);
}

static bool show_all_output(struct batches *batches)
{
    while (nextsym_pending(batches->cli->client))
        if (!batches_receive(batches))
            return false;
    output_flush(batches->cli->out);
    return true;
}

// Takes replies, and shows their output, until there is more to read.
static bool await_input(struct batches *batches)
{
    struct cli *cli = batches->cli;
    const struct input_file *input = &batches->reader.file;
    if (input_may_block(input))
        return show_all_output(batches);
    bool ok = !input_would_block(input) || send_chunks(batches, true);
    while (ok && !caught && input_would_block(input)) {
        if (!nextsym_pending(cli->client) || !nextsym_wait(cli->client, input->fd, 0))
            output_flush(cli->out);
        if (output_closed(cli->out) || batches->failed)
            return false;
        if (nextsym_wait(cli->client, input->fd, time_until_idle(batches)))
            ok = batches_receive(batches);
        else if (awaits_column_check(batches))
            ok = caught || !input_would_block(input) || check_column(batches, true);
        else if (!time_until_idle(batches))
            ok = batches_send(batches, 0);
    }
    return ok;
}

// A signal cuts the input short, which is no fault of a compressed one.
static bool fill(struct batches *batches)
{
    struct status cause;
    if (reader_fill(&batches->reader, &cause) || caught)
        return true;
    batches->cli->status = cause;
    return false;
}

static bool send_file(struct batches *batches)
{
    struct cli *cli = batches->cli;
    struct input_reader *reader = &batches->reader;
    while (!reader->file.ended) {
        bool ok = await_input(batches) && (caught || fill(batches));
        if (ok && caught) {
            // Unsent text may end in mid-line, so it is dropped. The timeout is short, since the
            // signal may have been sent because the daemon hangs.
            nextsym_set_timeout(cli->client, cli->local ? -1 : STOP_TIMEOUT_MS);
            reader_stop(reader);
            return !batches->begun || send_chunks(batches, false);
        }
        if (!ok || !check_form(batches) || !check_column(batches, false) ||
            !send_chunks(batches, false))
            return false;
    }
    return true;
}

static bool send_and_close(struct batches *batches, bool opened)
{
    input_fd = batches->reader.file.fd;
    bool ok = opened && send_file(batches) && batches_end_file(batches);
    input_fd = -1;
    reader_close(&batches->reader);
    return ok;
}

static bool feed_file(struct batches *batches, const char *path)
{
    struct cli *cli = batches->cli;
    return send_and_close(batches,
                          reader_open(&batches->reader, batches->feed->format, path,
                                      option_text(&cli->options, "encoding"), &cli->status));
}

static bool feed_parts(struct batches *batches)
{
    bool ok = true;
    for (struct input_file part;
         ok && !caught && merged_logs_next_part(batches->feed->merged, &part);) {
        reader_adopt(&batches->reader, batches->feed->format, &part);
        ok = send_and_close(batches, true);
    }
    return ok;
}

static bool precheck(struct cli *cli, const char *const *paths, size_t count,
                     const struct input_format *format)
{
    const char *encoding = option_text(&cli->options, "encoding");
    bool needs_utf8 =
        cli->tokens == TOKENS_SYMBOLS || cli->tokens == TOKENS_WORDS || cli->tokens == TOKENS_CHARS;
    for (size_t i = 0; i < count; i++)
        if (!precheck_file(format, paths[i], encoding, needs_utf8, &cli->status))
            return false;
    return true;
}

static bool send_files(struct cli *cli, const char *const *paths, size_t count, struct feed *feed)
{
    struct sigaction interrupt, terminate;
    catch_once(SIGINT, &interrupt);
    catch_once(SIGTERM, &terminate);
    struct batches batches;
    batches_init(&batches, cli, feed);
    bool ok = !feed->merged || feed_parts(&batches);
    for (size_t i = 0; ok && !caught && !feed->merged && i < count; i++)
        ok = feed_file(&batches, paths[i]);
    ok = batches_finish(&batches, ok);
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGTERM, &terminate, NULL);
    cli->signal = caught;
    return ok && !caught;
}

// A table's file is read whole before any of it is sent, so it needs no first pass.
bool feed_files(struct cli *cli, const char *const *paths, size_t count, struct feed *feed)
{
    const struct input_format *of_text = feed->format ? feed->format : &text_format;
    struct input_format *of_records;
    feed->labelled = of_text == &labelled_format;
    if (!record_format_new(cli, feed, paths, count, &of_records))
        return false;
    if (of_text == &text_format && model_lacks_line_end(cli))
        of_text = &unended_text_format;
    feed->format = of_records ? of_records : of_text;
    bool checks = feed->learn && !cli->throw_away && !cli->reads_table;
    bool ok = (!checks || precheck(cli, paths, count, feed->format)) &&
              send_files(cli, paths, count, feed);
    feed->format = of_text;
    format_free(of_records);
    return ok;
}
