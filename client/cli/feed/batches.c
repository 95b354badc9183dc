#include "client/cli/feed/batches.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "client/cli/feed/batch_request.h"
#include "client/embedded/engine_link.h"
#include "client/lib/clock.h"
#include "proto/codec/unpack.h"

// Labelled input and small files make small requests, and many should share one sync.
enum { WINDOW_REQUESTS = 512, WINDOW_BYTES = 1 << 20 };

enum { WAITING_NOTICE_MS = 2000, EVENTS_WITHOUT_KEY = 1000 };

static void note_set_aside(struct cli *cli, const nextsym_value *reply)
{
    VALUE_EACH(summary, nextsym_get(reply, "set_aside"))
    output_note(cli->out, "set aside: %.*s", SPAN_ARGS(value_span(summary)));
}

static bool deliver(struct batches *batches, struct batch batch, const nextsym_value *reply)
{
    struct feed *feed = batches->feed;
    note_set_aside(batches->cli, reply);
    batch.line_base = batches->line_base;
    batch.after_loss = batches->after_loss;
    batches->after_loss = false;
    batches->key_settled |= nextsym_int(nextsym_get(reply, "keyed")) > 0;
    batches->failed |= feed->reply && !feed->reply(batches->cli, &batch, reply, feed->context);
    batches->failed |= output_closed(batches->cli->out);
    return !batches->failed;
}

static struct batch empty_batch(const struct batches *batches)
{
    return (struct batch){.file = batches->reader.file.name,
                          .text = {"", 0},
                          .first_line = batches->reader.line,
                          .last_line = batches->reader.line};
}

static void take_timer_reply(void *context, struct span frame)
{
    struct batches *batches = context;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    byte_array copy = {0}; // with the byte to spare that `nextsym_text` needs
    bytes_append(&copy, frame);
    ARRAY_RESERVE(copy, 1);
    msgpack_object reply;
    if (zone && unpack_map(bytes_span(&copy), zone, &reply, &(struct status){0}))
        deliver(batches, empty_batch(batches), object_value(&reply));
    output_flush(batches->cli->out);
    msgpack_zone_free(zone);
    ARRAY_FREE(copy);
}

void batches_init(struct batches *batches, struct cli *cli, struct feed *feed)
{
    *batches = (struct batches){.cli = cli, .feed = feed, .released = cli->streams_made};
    // A throw-away model runs in this thread and never syncs, so a window would only cost cache
    // misses.
    batches->window = cli->throw_away ? 1 : WINDOW_REQUESTS;
    batches->answered_ms = clock_ms();
    batches->ring = mem_new(batches->window, sizeof *batches->ring);
    nextsym_set_window(cli->client, (int)batches->window);
    batches->own_streams = feed->training || !option_find(&cli->options, "stream");
    if (cli->local)
        engine_link_on_timer(cli->local, take_timer_reply, batches);
}

static bool fill(struct batches *batches, struct sent_batch *sent, size_t size)
{
    struct chunk *chunk = &sent->chunk;
    if (!reader_take(&batches->reader, size, chunk, &batches->cli->status))
        return false;
    sent->first = !batches->begun;
    sent->releases = false;
    sent->batch = (struct batch){.file = batches->reader.file.name,
                                 .text = bytes_span(&chunk->text),
                                 .first_line = chunk->first_line,
                                 .last_line = chunk->last_line,
                                 .last = chunk->last,
                                 .records = chunk->records.items,
                                 .record_count = chunk->records.count,
                                 .runs = chunk->runs.items,
                                 .run_count = chunk->runs.count,
                                 .ends_sequence = chunk->ends_sequence,
                                 .by_key = chunk->by_key,
                                 .reordered = chunk->reordered};
    return true;
}

static void show_progress(const struct batches *batches)
{
    const struct input_file *input = &batches->reader.file;
    char share[16] = "";
    if (input->size)
        snprintf(share, sizeof share, "%3.0f%%, ",
                 100 * (double)input->offset / (double)MAX(input->size, input->offset));
    output_progress(batches->cli->out, "%s%.1f MB, %" PRIu64 " symbols: %s", share,
                    (double)input->offset / 1e6, batches->feed->symbols, input->name);
}

// For a chunk that is not for the engine.
static bool deliver_unsent(struct batches *batches, struct sent_batch *sent)
{
    bool ok = sent->chunk.withheld || deliver(batches, sent->batch, NULL);
    chunk_free(&sent->chunk);
    if (!batches->typed)
        show_progress(batches);
    return ok;
}

bool batches_send(struct batches *batches, size_t size)
{
    while (batches->sent - batches->received == batches->window ||
           batches->bytes_due >= WINDOW_BYTES)
        if (!batches_receive(batches))
            return false;
    struct sent_batch *sent = &batches->ring[batches->sent % batches->window];
    if (!batches->begun)
        batches->typed = isatty(batches->reader.file.fd);
    bool ok = fill(batches, sent, size);
    if (ok &&
        (sent->chunk.withheld || (batches->feed->keeps_records && batches->feed->format->parse)))
        return deliver_unsent(batches, sent);
    if (!ok || !batch_request_send(batches, &sent->batch)) {
        chunk_free(&sent->chunk);
        return false;
    }
    sent->stream = batches->cli->streams_made;
    batches->begun = true;
    batches->bytes_due += chunk_bytes(&sent->chunk);
    batches->sent++;
    return true;
}

static void report_loss(struct batches *batches, const char *file, uint64_t first, uint64_t last,
                        const char *what)
{
    output_note(batches->cli->out,
                "%s: the daemon was restarted, and the output for lines %" PRIu64 " to %" PRIu64
                " is %s",
                file, first, MAX(first, last), what);
    batches->cli->had_error = batches->after_loss = true;
}

// Notices a stream that began again, having lost the sequence in progress.
static void check_continuity(struct batches *batches, const struct sent_batch *sent,
                             const nextsym_value *reply)
{
    const struct batch *batch = &sent->batch;
    struct cli *cli = batches->cli;
    bool resent = client_resent(cli->client);
    bool reopened = !sent->first && nextsym_bool(nextsym_get(reply, "opened"));
    // Without a producer, a daemon that only lost the connection takes the same input twice.
    bool doubled = resent && !batches->resending && !batches->feed->learn &&
                   !nextsym_bool(nextsym_get(reply, "opened"));
    batches->resending = resent;
    if (reopened)
        batches->line_base = batch->first_line - 1;
    if (batches->feed->reply && (doubled || (reopened && batches->open_line < batches->next_line)))
        report_loss(batches, batch->file, batches->open_line, batch->first_line,
                    "missing or inexact");
}

// Puts the file's name before a refusal.
static bool fail_with_file(struct batches *batches, const struct sent_batch *sent)
{
    const struct batch *batch = &sent->batch;
    struct cli *cli = batches->cli;
    struct status cause = cli->status;
    batches->failed = true;
    nextsym_cancel(cli->client);
    bool refused = cause.code != STATUS_UNAVAILABLE && cause.code != STATUS_IO_ERROR;
    if (refused && batches->own_streams && batches->feed->learn && !sent->first && !sent->releases)
        batch_request_erase_held(cli, sent->stream);
    if (batches->feed->format->parse && !batch->reordered)
        return CLI_FAIL(cli, "%s: lines %" PRIu64 " to %" PRIu64 ": %s", batch->file,
                        batch->first_line, batch->last_line, cause.message);
    return FAIL(&cli->status, BAD_REQUEST, "%s: %s", batch->file, cause.message);
}

// Notes how far the output is complete, in case the daemon is restarted before the next reply.
static void advance(struct batches *batches, const struct batch *batch, const nextsym_value *reply)
{
    bool whole = batch->text.size && strchr("\r\n", batch->text.data[batch->text.size - 1]);
    bool ends_sequences = batches->cli->tokens == TOKENS_SYMBOLS && !batches->feed->format->parse;
    if (!batch->text.size && !batch->record_count)
        return;
    batches->reordered = batch->reordered;
    if (ends_sequences || batch->ends_sequence)
        batches->open_line = batch->last_line + whole;
    else if (nextsym_size(nextsym_get(reply, "ends")) || nextsym_size(nextsym_get(reply, "totals")))
        batches->open_line = batch->first_line;
    batches->next_line = batch->last_line + 1;
    batches->answered_file = batch->file;
}

static void add_file_lines(struct batches *batches)
{
    batches->feed->lines += batches->next_line ? batches->next_line - 1 : 0;
    batches->next_line = 0;
}

// Waits for the file's last reply, so that none of its requests can be resent after the release.
static bool send_release(struct batches *batches, const char *file)
{
    struct sent_batch *sent = &batches->ring[batches->sent % batches->window];
    if (!batch_request_begin_release(batches))
        return true;
    sent->batch = (struct batch){.file = file};
    sent->releases = true;
    batches->failed |= !cli_send(batches->cli);
    batches->sent += !batches->failed;
    return !batches->failed;
}

// A misspelt key would quietly put all events in their programs' sequences. A live log has no end
// to wait for, so this is also called early.
static void report_unmatched_key(struct batches *batches, const char *when)
{
    struct cli *cli = batches->cli;
    if (batches->key_settled || cli->tokens != TOKENS_LOG || cli->reads_table)
        return;
    batches->key_settled = true;
    const char *const names[] = {"key", "key-field"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (option_given(&cli->options, names[i]))
            output_note(cli->out, "--%s '%s' matches no line of %s%s", names[i],
                        option_text(&cli->options, names[i]),
                        batches->feed->training ? "--train" : "the input", when);
}

static void take_reply(struct batches *batches, const struct sent_batch *sent,
                       const nextsym_value *reply)
{
    const struct batch *batch = &sent->batch;
    if (sent->first) {
        batches->line_base = 0;
        batches->open_line = 1;
    }
    check_continuity(batches, sent, reply);
    advance(batches, batch, reply);
    batches->feed->symbols += (uint64_t)nextsym_int(nextsym_get(reply, "accepted"));
    if (!nextsym_bool(nextsym_get(reply, "duplicate")))
        deliver(batches, *batch, reply);
    else if (batches->feed->reply)
        report_loss(batches, batch->file, batch->first_line, batch->last_line,
                    "missing; they were learned");
    if (batches->feed->symbols >= EVENTS_WITHOUT_KEY && !batch->last)
        report_unmatched_key(batches, " so far");
    if (batch->last)
        add_file_lines(batches);
    if (output_is_terminal(batches->cli->out))
        output_flush(batches->cli->out);
    if (!batches->typed)
        show_progress(batches);
}

bool batches_receive(struct batches *batches)
{
    struct cli *cli = batches->cli;
    struct sent_batch *sent = &batches->ring[batches->received++ % batches->window];
    while (!nextsym_wait(cli->client, -1, WAITING_NOTICE_MS))
        output_progress(cli->out, "waiting for the daemon");
    const nextsym_value *reply = cli_receive(cli);
    if (!reply)
        return fail_with_file(batches, sent);
    batches->answered_ms = clock_ms();
    if (!sent->releases)
        take_reply(batches, sent, reply);
    batches->bytes_due -= chunk_bytes(&sent->chunk);
    chunk_free(&sent->chunk);
    if (batches->failed || !sent->batch.last || batches->feed->leave_open)
        return !batches->failed;
    return send_release(batches, sent->batch.file);
}

static bool receive_all(struct batches *batches)
{
    while (!batches->failed && batches->received < batches->sent)
        batches_receive(batches);
    return !batches->failed;
}

bool batches_end_file(struct batches *batches)
{
    // The release of an open stream learns the text that it holds, so the next file must wait.
    if (batches->feed->leave_open && batches->own_streams && receive_all(batches) &&
        batch_request_begin_release(batches)) {
        const nextsym_value *reply = cli_call(batches->cli);
        batches->failed |= !reply || !deliver(batches, empty_batch(batches), reply);
    }
    batches->begun = false;
    return !batches->failed;
}

bool batches_finish(struct batches *batches, bool ok)
{
    struct cli *cli = batches->cli;
    ok &= receive_all(batches); // what came before a fault in the input is still good
    nextsym_cancel(cli->client);
    for (uint64_t i = batches->received; i < batches->sent; i++)
        batches->released -=
            batches->ring[i % batches->window].releases; // it may not have been sent
    while (client_status(cli->client)->code != STATUS_UNAVAILABLE &&
           batch_request_begin_release(batches))
        nextsym_call(cli->client); // the first failure is the one to report
    bool in_part = !ok && cli->status.code != STATUS_OK && batches->feed->learn &&
                   !cli->throw_away && batches->next_line;
    if (in_part && batches->reordered)
        output_note(cli->out,
                    "the first %" PRIu64 " rows, in the order of their keys, were learned",
                    batches->feed->symbols);
    else if (in_part)
        output_note(cli->out, "%s was learned as far as line %" PRIu64, batches->answered_file,
                    batches->next_line - 1);
    if (cli->local)
        engine_link_on_timer(cli->local, NULL, NULL);
    add_file_lines(batches);
    if (ok && batches->feed->lines)
        report_unmatched_key(batches, "");
    for (size_t i = 0; i < batches->window; i++)
        chunk_free(&batches->ring[i].chunk);
    free(batches->ring);
    return ok;
}
