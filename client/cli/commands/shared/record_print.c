#include "client/cli/commands/shared/record_print.h"

#include <math.h>

static bool shows_key(const struct cli *cli, struct span key)
{
    return key.size &&
           (cli->reads_table || output_is_json(cli->out) || output_is_terminal(cli->out));
}

void print_key(struct cli *cli, struct span key)
{
    if (shows_key(cli, key))
        row_text(cli->out, "key", key);
}

void print_key_last(struct cli *cli, struct span key)
{
    if (key.size && !shows_key(cli, key))
        row_text(cli->out, "key", key);
}

static void print_values(struct output *out, const double *values, uint32_t count)
{
    msgpack_object items[MAX_WIDTH];
    for (size_t i = 0; i < count; i++)
        items[i] = (msgpack_object){isnan(values[i]) ? MSGPACK_OBJECT_NIL : MSGPACK_OBJECT_FLOAT64,
                                    {.f64 = values[i]}};
    if (count > 1 && output_is_json(out)) {
        row_value(out, "value",
                  object_value(&(msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {count, items}}}));
        return;
    }
    for (size_t i = 0; i < count; i++)
        row_value(out, "value", object_value(&items[i]));
}

void print_record(struct output *out, const struct record *record)
{
    if (record->value_count)
        print_values(out, record->values, (uint32_t)record->value_count);
    else
        row_text(out, "symbol", record->symbol);
}

void print_sequence_end(struct cli *cli, struct span key)
{
    if (!shows_key(cli, key))
        row_end(cli->out);
}
