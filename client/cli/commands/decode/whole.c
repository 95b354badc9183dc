#include "client/cli/cli_model.h"
#include "client/cli/commands/decode/decode.h"
#include "client/cli/commands/shared/whole_sequences.h"
#include "proto/codec/unpack.h"

// A map from each state's name to its probability, of parts of the reply.
static void print_posterior(struct output *out, const nextsym_value *columns,
                            const nextsym_value *row)
{
    msgpack_object_kv entries[MAX_STATES];
    uint32_t count = (uint32_t)MIN(MIN(nextsym_size(columns), nextsym_size(row)), MAX_STATES);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (msgpack_object_kv){*value_object(nextsym_at(columns, i)),
                                         *value_object(nextsym_at(row, i))};
    msgpack_object map = {MSGPACK_OBJECT_MAP, {.map = {count, entries}}};
    if (output_is_json(out))
        row_value(out, "posterior", object_value(&map));
    else
        row_entries(out, object_value(&map));
}

static void print_symbols(struct cli *cli, const struct whole_sequence *sequence,
                          const nextsym_value *reply)
{
    const nextsym_value *posterior = nextsym_get(reply, "posterior");
    struct span items = packer_span(&sequence->items);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    size_t offset = 0, at = 0;
    VALUE_EACH(state, nextsym_get(reply, "states"))
    {
        msgpack_object symbol = {0};
        struct span text;
        msgpack_unpack(items.data, items.size, &offset, zone, &symbol);
        row_text(cli->out, "symbol",
                 object_span(&symbol, &text) ? text
                                             : span_of(option_text(&cli->options, "missing")));
        row_style(cli->out, style_for_name(value_span(state)));
        row_value(cli->out, "state", state);
        if (posterior)
            print_posterior(cli->out, nextsym_get(reply, "columns"), nextsym_at(posterior, at++));
        row_end(cli->out);
    }
    row_end(cli->out);
    msgpack_zone_free(zone);
}

static void print_paths(struct output *out, uint64_t line, const nextsym_value *paths)
{
    VALUE_EACH(path, paths)
    {
        const nextsym_value *states = nextsym_get(path, "states");
        row_value(out, "log_prob", nextsym_get(path, "log_prob"));
        if (output_is_json(out)) {
            row_value(out, "states", states);
            row_int(out, "line", (int64_t)line);
        }
        VALUE_EACH(state, output_is_json(out) ? NULL : states)
        {
            row_style(out, style_for_name(value_span(state)));
            row_value(out, "", state);
        }
        row_end(out);
    }
    row_end(out);
}

static bool decode_sequence(struct cli *cli, const struct whole_sequence *sequence, void *context)
{
    (void)context;
    const nextsym_value *reply = whole_sequence_call(cli, OP_decode, sequence);
    if (!reply && cli->status.code == STATUS_IMPOSSIBLE) {
        output_note(cli->out, "%s", cli->status.message);
        cli->status.code = STATUS_OK;
        cli->had_error = true;
        return true;
    }
    const nextsym_value *paths = nextsym_get(reply, "paths");
    if (paths) {
        output_new_table(cli->out);
        print_paths(cli->out, sequence->line, paths);
        output_new_table(cli->out);
    }
    if (reply && (!paths || nextsym_get(reply, "posterior")))
        print_symbols(cli, sequence, reply);
    return reply;
}

bool decode_whole(struct cli *cli)
{
    cli_begin(cli, OP_info);
    const nextsym_value *info = cli_call(cli);
    if (!info)
        return false;
    size_t columns = (size_t)option_number(&cli->options, "best", 0);
    if (option_flag(&cli->options, "posterior"))
        columns = MAX(columns, (size_t)nextsym_int(nextsym_get(info, "states")));
    return whole_sequences_read(cli, columns ? MAX_CELLS / columns : SIZE_MAX, decode_sequence,
                                NULL);
}
