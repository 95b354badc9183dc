#include "client/cli/feed/echo.h"

#include "client/cli/feed/record_codec.h"

void echo_request(struct cli *cli, const struct batch *batch, bool with_lines)
{
    if (batch->run_count)
        return;
    nextsym_put_bool(cli->client, "echo", true);
    nextsym_put_bool(cli->client, "numbers", with_lines);
}

static msgpack_object_array array_of(const nextsym_value *reply, const char *key)
{
    const nextsym_value *value = nextsym_get(reply, key);
    return nextsym_type_of(value) == NEXTSYM_ARRAY ? value_object(value)->via.array
                                                   : (msgpack_object_array){0};
}

struct echo echo_begin(const struct batch *batch, const nextsym_value *reply)
{
    return (struct echo){.batch = batch,
                         .symbols = array_of(reply, "symbols"),
                         .ends = array_of(reply, "ends"),
                         .ids = array_of(reply, "ids"),
                         .lines = array_of(reply, "lines"),
                         .keys = array_of(reply, "keys")};
}

// `next_end` counts the runs that are done.
static bool next_in_runs(struct echo *echo)
{
    const struct batch *batch = echo->batch;
    while (echo->next_end < batch->run_count) {
        const struct run *run = &batch->runs[echo->next_end];
        if (echo->run != run)
            echo->run_stop += run->count;
        echo->run = run;
        echo->key = run->key;
        if (echo->next_record < echo->run_stop) {
            echo->record = &batch->records[echo->next_record++];
            return true;
        }
        if (batch_run_ends(batch, echo->next_end++))
            return true;
    }
    return false;
}

static bool next_in_reply(struct echo *echo)
{
    size_t at = echo->next_record, item = at + echo->next_end;
    if (item < echo->keys.size)
        echo->key = value_span(object_value(&echo->keys.ptr[item]));
    if (echo->next_end < echo->ends.size && echo->ends.ptr[echo->next_end].via.u64 <= at) {
        echo->next_end++;
        return true;
    }
    if (at == echo->symbols.size)
        return false;
    echo->echoed = record_unpack(&echo->symbols.ptr[at], echo->values);
    if (at < echo->lines.size)
        echo->echoed.line = echo->batch->line_base + echo->lines.ptr[at].via.u64;
    echo->record = &echo->echoed;
    echo->next_record++;
    return true;
}

bool echo_next(struct echo *echo)
{
    size_t at = echo->next_record;
    echo->record = NULL;
    if (at < echo->ids.size)
        echo->id = object_value(&echo->ids.ptr[at]);
    return echo->batch->run_count ? next_in_runs(echo) : next_in_reply(echo);
}
