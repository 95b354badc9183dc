#include "client/bridge/sink.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "client/lib/clock.h"
#include "common/text/charset.h"
#include "nextsym.h"

enum { RENEW_MS = 3600 * 1000 }; // the daemon forgets a producer that stays idle

struct sink {
    const struct settings *settings;
    nextsym *client;
    const char *separator; // ends a message's last sequence; NULL if only a request's end does
    bool is_log;           // its sequences run on from one message to the next
    struct position position;
    int64_t written_at;
    byte_array text;
};

static bool sink_refused(const struct sink *sink, enum status_code code)
{
    return strcmp(nextsym_error_code(sink->client), status_code_name(code)) == 0;
}

static bool sink_fail(const struct sink *sink, struct status *status)
{
    bool lasting = sink_refused(sink, STATUS_BAD_REQUEST) || sink_refused(sink, STATUS_NOT_FOUND) ||
                   sink_refused(sink, STATUS_TOO_LARGE);
    status_set(status, lasting ? STATUS_BAD_REQUEST : STATUS_UNAVAILABLE, "%s",
               nextsym_error(sink->client));
    return false;
}

static const char *separator_of(const char *tokens)
{
    if (!strcmp(tokens, "symbols") || !strcmp(tokens, "log"))
        return "\n";
    return !strcmp(tokens, "words") || !strcmp(tokens, "lines") ? "\n\n" : NULL;
}

static bool sink_find_model(struct sink *sink, struct status *status)
{
    const struct settings *settings = sink->settings;
    if (!nextsym_create(sink->client, settings->model, settings->tokens) &&
        !sink_refused(sink, STATUS_EXISTS))
        return sink_fail(sink, status);
    nextsym_begin(sink->client, "info", settings->model);
    const nextsym_value *info = nextsym_call(sink->client);
    if (!info)
        return sink_fail(sink, status);
    const char *tokens = nextsym_text(nextsym_get(info, "tokens"));
    if (settings->tokens && strcmp(settings->tokens, tokens) != 0)
        return FAIL(status, BAD_REQUEST, "the model has --tokens %s; leave it out, or name another",
                    tokens);
    if (strcmp(nextsym_text(nextsym_get(info, "hmm")), "labelled") == 0)
        return FAIL(status, BAD_REQUEST,
                    "the model learns from labels, which messages do not have");
    sink->separator = separator_of(tokens);
    sink->is_log = strcmp(tokens, "log") == 0;
    return true;
}

static bool sink_resume(struct sink *sink, struct status *status)
{
    const struct settings *settings = sink->settings;
    const nextsym_value *reply = nextsym_resume(sink->client, settings->model, settings->producer);
    if (!reply)
        return sink_fail(sink, status);
    char *end;
    sink->position.seq = strtoull(nextsym_text(nextsym_get(reply, "checkpoint")), &end, 10);
    sink->position.time = strtoll(end, &end, 10);
    return !*end || FAIL(status, BAD_REQUEST,
                         "the producer's checkpoint is not a bridge's; give another --producer");
}

struct sink *sink_open(const struct settings *settings, struct status *status)
{
    struct sink *sink = NEW(struct sink);
    *sink = (struct sink){.settings = settings, .client = nextsym_open(settings->endpoint)};
    sink->written_at = clock_ms() - RENEW_MS;
    if (!sink->client)
        status_set(status, STATUS_UNAVAILABLE, "out of memory");
    else if (sink_find_model(sink, status) && sink_resume(sink, status))
        return sink;
    sink_close(sink);
    return NULL;
}

void sink_close(struct sink *sink)
{
    if (!sink)
        return;
    nextsym_close(sink->client);
    ARRAY_FREE(sink->text);
    free(sink);
}

struct position sink_position(const struct sink *sink)
{
    return sink->position;
}

static bool sink_commit(struct sink *sink, struct span text, struct position position,
                        struct status *status)
{
    char checkpoint[48];
    snprintf(checkpoint, sizeof checkpoint, "%" PRIu64 " %" PRId64, position.seq, position.time);
    nextsym_begin(sink->client, "observe", sink->settings->model);
    nextsym_put_bytes(sink->client, "text", text.data, text.size);
    nextsym_put_string(sink->client, "checkpoint", checkpoint);
    nextsym_put_string(sink->client, "stream", sink->is_log ? sink->settings->producer : NULL);
    const nextsym_value *reply = nextsym_call(sink->client);
    if (!reply)
        return sink_fail(sink, status);
    // Either a resend, or a second bridge used this number for other messages.
    if (nextsym_bool(nextsym_get(reply, "duplicate")))
        return FAIL(status, UNAVAILABLE, "the daemon had this request's number already");
    sink->position = position;
    sink->written_at = clock_ms();
    return true;
}

// Gives the messages' text as one, in which each reads as it would alone.
static struct span sink_join(struct sink *sink, const struct batch *batch, size_t first,
                             size_t count)
{
    sink->text.count = 0;
    for (size_t i = first; i < first + count; i++) {
        const struct message *message = &batch->messages.items[i];
        struct span text = span_slice(bytes_span(&batch->text), message->start, message->size);
        if (!sink->separator)
            return text;
        bytes_append(&sink->text, text_skip_mark(text));
        if (!sink->is_log || !text.size || text.data[text.size - 1] != '\n')
            bytes_append(&sink->text, span_of(sink->separator));
    }
    return bytes_span(&sink->text);
}

static bool sink_pass_over(struct sink *sink, struct position position, struct status *status)
{
    struct status refusal = *status;
    if (!sink_commit(sink, span_of(""), position, status))
        return false;
    warnx("passed over message %" PRIu64 ": %s", position.seq, refusal.message);
    return true;
}

// A refused request changes nothing, so ever smaller ones find the message at fault.
bool sink_write(struct sink *sink, const struct batch *batch, struct status *status)
{
    size_t total = batch->messages.count, most = sink->separator ? total : 1;
    if (!total && clock_ms() - sink->written_at >= RENEW_MS)
        return sink_commit(sink, span_of(""), sink->position, status);
    for (size_t first = 0, count = most; first < total;) {
        struct position last = batch->messages.items[first + count - 1].position;
        bool done = sink_commit(sink, sink_join(sink, batch, first, count), last, status);
        if (!done && status->code == STATUS_UNAVAILABLE)
            return false;
        if (!done && count > 1) {
            count /= 2;
            continue;
        }
        if (!done && !sink_pass_over(sink, last, status))
            return false;
        first += count;
        count = MIN(MIN(2 * count, most), total - first);
    }
    return true;
}
