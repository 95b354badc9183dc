#include "client/bridge/model_writer.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/text/charset.h"
#include "nextsym.h"

struct model_writer {
    const struct bridge_options *options;
    nextsym *client;
    const char *separator; // ends a message's last sequence; NULL if only a request's end does
    bool is_log;           // its sequences run on from one message to the next
    struct position position;
    byte_array text;
};

static bool writer_refused(const struct model_writer *writer, enum status_code code)
{
    return strcmp(nextsym_error_code(writer->client), status_code_name(code)) == 0;
}

static bool writer_fail(const struct model_writer *writer, struct status *status)
{
    bool lasting = writer_refused(writer, STATUS_BAD_REQUEST) ||
                   writer_refused(writer, STATUS_NOT_FOUND) ||
                   writer_refused(writer, STATUS_TOO_LARGE);
    status_set(status, lasting ? STATUS_BAD_REQUEST : STATUS_UNAVAILABLE, "%s",
               nextsym_error(writer->client));
    return false;
}

static const char *separator_of(const char *tokens)
{
    if (!strcmp(tokens, "symbols") || !strcmp(tokens, "log"))
        return "\n";
    return !strcmp(tokens, "words") || !strcmp(tokens, "lines") ? "\n\n" : NULL;
}

static bool writer_find_model(struct model_writer *writer, struct status *status)
{
    const struct bridge_options *options = writer->options;
    if (!nextsym_create(writer->client, options->model, options->tokens) &&
        !writer_refused(writer, STATUS_EXISTS))
        return writer_fail(writer, status);
    nextsym_begin(writer->client, "info", options->model);
    const nextsym_value *info = nextsym_call(writer->client);
    if (!info)
        return writer_fail(writer, status);
    const char *tokens = nextsym_text(nextsym_get(info, "tokens"));
    if (options->tokens && strcmp(options->tokens, tokens) != 0)
        return FAIL(status, BAD_REQUEST, "the model has --tokens %s; leave it out, or name another",
                    tokens);
    if (strcmp(nextsym_text(nextsym_get(info, "hmm")), "labelled") == 0)
        return FAIL(status, BAD_REQUEST,
                    "the model learns from labels, which messages do not have");
    writer->separator = separator_of(tokens);
    writer->is_log = strcmp(tokens, "log") == 0;
    return true;
}

static bool writer_resume(struct model_writer *writer, struct status *status)
{
    const struct bridge_options *options = writer->options;
    const nextsym_value *reply = nextsym_resume(writer->client, options->model, options->producer);
    if (!reply)
        return writer_fail(writer, status);
    char *end;
    writer->position.seq = strtoull(nextsym_text(nextsym_get(reply, "checkpoint")), &end, 10);
    writer->position.time = strtoll(end, &end, 10);
    return !*end || FAIL(status, BAD_REQUEST,
                         "the producer's checkpoint is not a bridge's; give another --producer");
}

struct model_writer *model_writer_open(const struct bridge_options *options, struct status *status)
{
    struct model_writer *writer = NEW(struct model_writer);
    *writer = (struct model_writer){.options = options, .client = nextsym_open(options->endpoint)};
    if (!writer->client)
        status_set(status, STATUS_UNAVAILABLE, "out of memory");
    else if (writer_find_model(writer, status) && writer_resume(writer, status))
        return writer;
    model_writer_close(writer);
    return NULL;
}

void model_writer_close(struct model_writer *writer)
{
    if (!writer)
        return;
    nextsym_close(writer->client);
    ARRAY_FREE(writer->text);
    free(writer);
}

struct position model_writer_position(const struct model_writer *writer)
{
    return writer->position;
}

static bool writer_commit(struct model_writer *writer, struct span text, struct position position,
                          struct status *status)
{
    char checkpoint[48];
    snprintf(checkpoint, sizeof checkpoint, "%" PRIu64 " %" PRId64, position.seq, position.time);
    nextsym_begin(writer->client, "observe", writer->options->model);
    nextsym_put_bytes(writer->client, "text", text.data, text.size);
    nextsym_put_string(writer->client, "checkpoint", checkpoint);
    nextsym_put_string(writer->client, "stream", writer->is_log ? writer->options->producer : NULL);
    const nextsym_value *reply = nextsym_call(writer->client);
    if (!reply)
        return writer_fail(writer, status);
    // Either a resend, or a second bridge used this number for other messages.
    if (nextsym_bool(nextsym_get(reply, "duplicate")))
        return FAIL(status, UNAVAILABLE, "the daemon had this request's number already");
    writer->position = position;
    return true;
}

// Gives the messages' text as one, in which each reads as it would alone.
static struct span writer_join(struct model_writer *writer, const struct batch *batch, size_t first,
                               size_t count)
{
    writer->text.count = 0;
    for (size_t i = first; i < first + count; i++) {
        const struct message *message = &batch->messages.items[i];
        struct span text = span_slice(bytes_span(&batch->text), message->start, message->size);
        if (!writer->separator)
            return text;
        bytes_append(&writer->text, text_skip_mark(text));
        if (!writer->is_log || !text.size || text.data[text.size - 1] != '\n')
            bytes_append(&writer->text, span_of(writer->separator));
    }
    return bytes_span(&writer->text);
}

static bool writer_pass_over(struct model_writer *writer, struct position position,
                             struct status *status)
{
    struct status refusal = *status;
    if (!writer_commit(writer, span_of(""), position, status))
        return false;
    warnx("passed over message %" PRIu64 ": %s", position.seq, refusal.message);
    return true;
}

// A refused request changes nothing, so ever smaller ones find the message at fault.
bool model_writer_write(struct model_writer *writer, const struct batch *batch,
                        struct status *status)
{
    size_t total = batch->messages.count, most = writer->separator ? total : 1;
    for (size_t first = 0, count = most; first < total;) {
        struct position last = batch->messages.items[first + count - 1].position;
        bool done = writer_commit(writer, writer_join(writer, batch, first, count), last, status);
        if (!done && status->code == STATUS_UNAVAILABLE)
            return false;
        if (!done && count > 1) {
            count /= 2;
            continue;
        }
        if (!done && !writer_pass_over(writer, last, status))
            return false;
        first += count;
        count = MIN(MIN(2 * count, most), total - first);
    }
    return true;
}
