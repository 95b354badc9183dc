// The engine gives a log's events their states at once, from what came before. For Viterbi's, the
// events come back as symbols, and go in again under their keys, as the rows of a table do.
#include <stdio.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/decode/decode.h"
#include "client/cli/commands/decode/paths.h"
#include "client/cli/feed/echo.h"
#include "client/cli/feed/record_codec.h"

struct log_decoding {
    struct paths paths;
    struct vocab *keys; // of the sequences so far
    ARRAY(bool) open;   // by key
    char stream[MAX_NAME_BYTES];
    const char *file;
    bool begun;
};

static void ask_for_events(struct cli *cli, const struct batch *batch, void *context)
{
    (void)context;
    echo_request(cli, batch, true);
}

// A run without a record is the end of its sequence.
static void copy_events(struct log_decoding *decoding, struct echo echo, struct chunk *chunk)
{
    while (echo_next(&echo)) {
        struct span key = echo.key.size ? echo.key : span_of("-");
        struct run run = {chunk_keep(chunk, key), vocab_add(decoding->keys, key),
                          .count = echo.record != NULL};
        ARRAY_EXTEND(decoding->open, (size_t)run.sequence + 1);
        decoding->open.items[run.sequence] = echo.record;
        ARRAY_PUSH(chunk->runs, run);
        if (echo.record)
            ARRAY_PUSH(chunk->records,
                       (struct record){.symbol = chunk_keep(chunk, echo.record->symbol),
                                       .line = echo.record->line});
    }
}

static bool send_batch(struct cli *cli, struct log_decoding *decoding, const struct batch *batch)
{
    records_put(cli_begin(cli, OP_observe), batch);
    nextsym_put_string(cli->client, "stream", decoding->stream);
    nextsym_put_bool(cli->client, "learn", false);
    nextsym_put_bool(cli->client, "accept", true);
    nextsym_put_bool(cli->client, "decode", true);
    nextsym_put_bool(cli->client, "end", batch->ends_sequence);
    const nextsym_value *reply = cli_call(cli);
    if (reply && decoding->begun && nextsym_bool(nextsym_get(reply, "opened")))
        return CLI_FAIL(cli, "the daemon was restarted, and lost the paths; run the command again");
    decoding->begun = true;
    if (reply)
        paths_take(&decoding->paths, batch, reply);
    return reply;
}

// A request either ends all its runs or none.
static bool send_chunk(struct cli *cli, struct log_decoding *decoding, const struct chunk *chunk)
{
    struct batch batch = {.file = decoding->file, .records = chunk->records.items, .by_key = true};
    for (size_t at = 0; at < chunk->runs.count; at += batch.run_count) {
        batch.runs = chunk->runs.items + at;
        batch.ends_sequence = !batch.runs->count;
        batch.run_count = 1;
        while (at + batch.run_count < chunk->runs.count &&
               batch.runs[batch.run_count].count == batch.runs->count)
            batch.run_count++;
        batch.record_count = batch.ends_sequence ? 0 : batch.run_count;
        if (!send_batch(cli, decoding, &batch))
            return false;
        if (batch.record_count)
            batch.records += batch.record_count;
    }
    return true;
}

static bool take_events(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                        void *context)
{
    struct log_decoding *decoding = context;
    struct chunk chunk = {0};
    decoding->file = batch->file;
    copy_events(decoding, echo_begin(batch, reply), &chunk);
    bool ok = send_chunk(cli, decoding, &chunk);
    chunk_free(&chunk);
    return ok;
}

// No reply tells of a sequence that a timer has ended.
static bool end_the_rest(struct cli *cli, struct log_decoding *decoding)
{
    struct chunk chunk = {0};
    for (symbol_id key = 0; key < decoding->open.count; key++)
        if (decoding->open.items[key])
            ARRAY_PUSH(chunk.runs, (struct run){vocab_text(decoding->keys, key), .sequence = key});
    bool ok = send_chunk(cli, decoding, &chunk);
    chunk_free(&chunk);
    return ok;
}

bool decode_log(struct cli *cli, bool learn)
{
    struct line_order line_order = {0};
    bool shows_keys = output_is_json(cli->out) || output_is_terminal(cli->out);
    struct log_decoding decoding = {.paths = {cli, .line_order = shows_keys ? NULL : &line_order},
                                    .keys = vocab_new()};
    snprintf(decoding.stream, sizeof decoding.stream, "%s/paths", client_name(cli->client));
    struct feed feed = {
        .learn = learn, .request = ask_for_events, .reply = take_events, .context = &decoding};
    bool ok = feed_operands(cli, &feed) && end_the_rest(cli, &decoding);
    if (decoding.begun && client_status(cli->client)->code != STATUS_UNAVAILABLE) {
        nextsym_begin(cli->client, "release", cli->model);
        nextsym_put_string(cli->client, "stream", decoding.stream);
        nextsym_call(cli->client);
    }
    paths_finish(&decoding.paths);
    line_order_free(&line_order);
    vocab_free(decoding.keys);
    ARRAY_FREE(decoding.open);
    return ok;
}
