#include <inttypes.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/decode/decode.h"
#include "client/cli/feed/echo.h"
#include "proto/codec/unpack.h"

enum { MOST_NOTES = 10 };

// A symbol whose state is not yet certain.
struct waiting {
    size_t size;
    uint64_t line;
    bool impossible, closes;
};

struct decoding {
    ARRAY(struct waiting) queue;
    byte_array text; // of the queue's symbols, end to end
    uint64_t sequence, impossible;
    int64_t epoch;
};

static void ask_for_states(struct cli *cli, const struct batch *batch, void *context)
{
    (void)batch, (void)context;
    nextsym_put_bool(cli->client, "decode", true);
    nextsym_put_bool(cli->client, "echo", true);
    nextsym_put_bool(cli->client, "numbers", true);
}

static void close_sequence(struct cli *cli, struct decoding *decoding)
{
    row_end(cli->out);
    decoding->sequence++;
}

static void enqueue(struct cli *cli, struct decoding *decoding, const struct batch *batch,
                    const nextsym_value *reply)
{
    for (struct echo echo = echo_begin(batch, reply); echo_next(&echo);) {
        if (echo.symbol) {
            struct span text = value_span(echo.symbol);
            bytes_append(&decoding->text, text);
            ARRAY_PUSH(decoding->queue, (struct waiting){.size = text.size, .line = echo.line});
        } else if (decoding->queue.count) {
            decoding->queue.items[decoding->queue.count - 1].closes = true;
        } else {
            close_sequence(cli, decoding);
        }
    }
}

static void note_impossible(struct cli *cli, struct decoding *decoding, const char *file,
                            uint64_t line, struct span symbol)
{
    cli->had_error = true;
    if (++decoding->impossible <= MOST_NOTES)
        output_note(cli->out,
                    "%s: line %" PRIu64 ": %s is impossible there under this HMM; --skip-unknown "
                    "passes over symbols that it does not know%s",
                    file, line, quote(symbol).text,
                    decoding->impossible == MOST_NOTES ? ". No more will be named here" : "");
}

// For a sequence whose last symbol was printed before its end turned out to be impossible.
static void note_unending(struct cli *cli, const struct batch *batch)
{
    cli->had_error = true;
    output_note(cli->out, "%s: line %" PRIu64 ": it is impossible for a sequence to end there",
                batch->file, batch->first_line);
}

static void print_row(struct cli *cli, const struct decoding *decoding, const struct waiting *item,
                      struct span symbol, struct span state)
{
    struct output *out = cli->out;
    if (item->impossible)
        state = span_of("impossible");
    row_text(out, "symbol", symbol);
    row_style(out, item->impossible ? STYLE_RED : style_for_name(state));
    row_text(out, "state", state);
    if (output_is_json(out)) {
        row_int(out, "line", (int64_t)item->line);
        row_int(out, "sequence", (int64_t)decoding->sequence + 1);
        row_int(out, "epoch", decoding->epoch);
    }
    row_end(out);
}

// `states` from `skipped` on belong to the head of the queue.
static void dequeue(struct cli *cli, struct decoding *decoding, const char *file,
                    const nextsym_value *states, size_t skipped)
{
    size_t count = 0, bytes = 0;
    for (const nextsym_value *state = nextsym_at(states, skipped);
         state && count < decoding->queue.count; state = value_next(states, state)) {
        const struct waiting *item = &decoding->queue.items[count++];
        struct span symbol = {decoding->text.items + bytes, item->size};
        bytes += item->size;
        print_row(cli, decoding, item, symbol, value_span(state));
        if (item->impossible)
            note_impossible(cli, decoding, file, item->line, symbol);
        if (item->closes)
            close_sequence(cli, decoding);
    }
    ARRAY_DROP(decoding->queue, count);
    ARRAY_DROP(decoding->text, bytes);
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    struct decoding *decoding = context;
    const nextsym_value *states = nextsym_get(reply, "states");
    if (batch->after_loss)
        decoding->queue.count = decoding->text.count = 0;
    if (!states)
        return true;
    enqueue(cli, decoding, batch, reply);
    // After a loss, the first states are those of symbols that never came back to us.
    size_t owed = nextsym_size(states) + nextsym_size(nextsym_get(reply, "tentative"));
    size_t skipped = owed - MIN(owed, decoding->queue.count);
    VALUE_EACH(position, nextsym_get(reply, "impossible"))
    {
        size_t at = (size_t)(nextsym_int(position) - nextsym_int(nextsym_get(reply, "from")));
        if (at - skipped < decoding->queue.count)
            decoding->queue.items[at - skipped].impossible = true;
        else if (!skipped)
            note_unending(cli, batch);
    }
    decoding->epoch = nextsym_int(nextsym_get(reply, "epoch"));
    dequeue(cli, decoding, batch->file, states, skipped);
    return true;
}

bool decode_live(struct cli *cli, bool learn)
{
    struct decoding decoding = {0};
    struct feed feed = {
        .learn = learn, .request = ask_for_states, .reply = take_reply, .context = &decoding};
    bool ok = feed_operands(cli, &feed);
    ARRAY_FREE(decoding.queue);
    ARRAY_FREE(decoding.text);
    return ok;
}
