#include "client/cli/cli_model.h"
#include "client/cli/commands/decode/decode.h"
#include "client/cli/commands/decode/segments.h"
#include "client/cli/commands/shared/record_print.h"
#include "client/cli/commands/shared/whole_sequences.h"
#include "client/cli/feed/record_codec.h"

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

static struct record record_of(const struct cli *cli, const struct whole_sequence *sequence,
                               const msgpack_object *item, double *room)
{
    if (item->type != MSGPACK_OBJECT_NIL || cli->tokens == TOKENS_NUMBERS)
        return record_unpack(item, room);
    struct record record = {0};
    record.symbol = sequence->missing_letter ? (struct span){&sequence->missing_letter, 1}
                                             : span_of(option_text(&cli->options, "missing"));
    return record;
}

static void print_symbols(struct cli *cli, const struct whole_sequence *sequence,
                          const nextsym_value *reply)
{
    const nextsym_value *posterior = nextsym_get(reply, "posterior");
    const nextsym_value *columns = nextsym_get(reply, "columns");
    struct span items = packer_span(&sequence->items), key = bytes_span(&sequence->key);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    size_t offset = 0, at = 0;
    double room[MAX_WIDTH];
    VALUE_EACH(state, nextsym_get(reply, "states"))
    {
        msgpack_object item = {0};
        msgpack_unpack(items.data, items.size, &offset, zone, &item);
        struct record record = record_of(cli, sequence, &item, room);
        print_key(cli, key);
        print_record(cli->out, &record);
        row_style(cli->out, style_for_name(value_span(state)));
        row_value(cli->out, "state", state);
        if (posterior)
            print_posterior(cli->out, columns, nextsym_at(posterior, at));
        if (at < sequence->lines.count)
            row_int(cli->out, "line", sequence->lines.items[at]);
        row_end(cli->out);
        msgpack_zone_clear(zone);
        at++;
    }
    print_sequence_end(cli, key);
    msgpack_zone_free(zone);
}

static void print_segments(struct segments *segments, const struct whole_sequence *sequence,
                           const nextsym_value *states)
{
    struct span key = bytes_span(&sequence->key);
    struct segment latest = {0};
    uint64_t position = 0;
    VALUE_EACH(state, states)
    segments_add(segments, &latest, key, sequence->number, position++, value_span(state));
    segments_end(segments, &latest, key, sequence->number);
}

static void print_paths(struct cli *cli, const struct whole_sequence *sequence,
                        const nextsym_value *paths)
{
    struct output *out = cli->out;
    VALUE_EACH(path, paths)
    {
        const nextsym_value *states = nextsym_get(path, "states");
        print_key(cli, bytes_span(&sequence->key));
        row_value(out, "log_prob", nextsym_get(path, "log_prob"));
        if (output_is_json(out)) {
            row_value(out, "states", states);
            row_int(out, "line", (int64_t)sequence->line);
        }
        VALUE_EACH(state, output_is_json(out) ? NULL : states)
        {
            row_style(out, style_for_name(value_span(state)));
            row_value(out, "", state);
        }
        row_end(out);
    }
    print_sequence_end(cli, bytes_span(&sequence->key));
}

static bool decode_sequence(struct cli *cli, const struct whole_sequence *sequence, void *segments)
{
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
        print_paths(cli, sequence, paths);
        output_new_table(cli->out);
    }
    if (reply && option_flag(&cli->options, "segments"))
        print_segments(segments, sequence, nextsym_get(reply, "states"));
    else if (reply && (!paths || nextsym_get(reply, "posterior")))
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
    struct segments segments = {.out = cli->out};
    bool ok = whole_sequences_read_with(
        cli, (struct whole_options){columns ? MAX_CELLS / columns : SIZE_MAX, decode_sequence,
                                    &segments, .keeps_lines = output_is_json(cli->out)});
    segments_finish(&segments);
    return ok;
}
