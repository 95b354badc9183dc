#include "client/cli/cli_model.h"
#include "client/cli/commands/decode/decode.h"
#include "client/cli/commands/decode/pieces.h"
#include "client/cli/commands/decode/segments.h"
#include "client/cli/commands/shared/record_print.h"
#include "client/cli/commands/shared/whole_sequences.h"

// A sequence goes in pieces once it is longer, or its posterior would have more values, than this.
enum { PIECE_SYMBOLS = 1 << 16, PIECE_CELLS = 1 << 19 };

struct printing {
    struct segments segments;
    struct segment latest;
    size_t piece_length;
};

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

// A missing symbol is shown as it was written.
static struct record as_written(const struct cli *cli, const struct whole_sequence *sequence,
                                struct record sent)
{
    if (!sent.missing || cli->tokens == TOKENS_NUMBERS)
        return sent;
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
    struct span key = bytes_span(&sequence->key);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    size_t offset = 0, at = 0;
    double room[MAX_WIDTH];
    VALUE_EACH(state, nextsym_get(reply, "states"))
    {
        struct record record =
            as_written(cli, sequence, whole_sequence_next(sequence, &offset, zone, room));
        print_key(cli, key);
        print_record(cli->out, &record);
        row_style(cli->out, style_for_name(value_span(state)));
        row_value(cli->out, "state", state);
        if (posterior)
            print_posterior(cli->out, columns, nextsym_at(posterior, at));
        if (at < sequence->lines.count)
            row_int(cli->out, "line", sequence->lines.items[at]);
        row_end(cli->out);
        at++;
    }
    msgpack_zone_free(zone);
}

static void print_piece(struct cli *cli, const struct whole_sequence *piece, size_t first,
                        const nextsym_value *reply, void *context)
{
    struct printing *printing = context;
    if (!option_flag(&cli->options, "segments")) {
        print_symbols(cli, piece, reply);
        return;
    }
    VALUE_EACH(state, nextsym_get(reply, "states"))
    segments_add(&printing->segments, &printing->latest, bytes_span(&piece->key), piece->number,
                 first++, value_span(state));
}

static void print_end(struct cli *cli, const struct whole_sequence *sequence,
                      struct printing *printing)
{
    struct span key = bytes_span(&sequence->key);
    if (option_flag(&cli->options, "segments"))
        segments_end(&printing->segments, &printing->latest, key, sequence->number);
    else
        print_sequence_end(cli, key);
    printing->latest = (struct segment){0};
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

static bool decode_at_once(struct cli *cli, const struct whole_sequence *sequence,
                           struct printing *printing)
{
    const nextsym_value *reply = whole_sequence_call(cli, OP_decode, sequence);
    const nextsym_value *paths = nextsym_get(reply, "paths");
    if (paths) {
        output_new_table(cli->out);
        print_paths(cli, sequence, paths);
        output_new_table(cli->out);
    }
    if (reply && (!paths || nextsym_get(reply, "posterior"))) {
        print_piece(cli, sequence, 0, reply, printing);
        print_end(cli, sequence, printing);
    }
    return reply;
}

static bool decode_long(struct cli *cli, const struct whole_sequence *sequence,
                        struct printing *printing)
{
    if (!decode_in_pieces(cli, sequence, printing->piece_length, print_piece, printing))
        return false;
    print_end(cli, sequence, printing);
    return true;
}

static bool decode_sequence(struct cli *cli, const struct whole_sequence *sequence, void *context)
{
    struct printing *printing = context;
    if ((sequence->count > printing->piece_length ? decode_long : decode_at_once)(cli, sequence,
                                                                                  printing))
        return true;
    if (cli->status.code != STATUS_IMPOSSIBLE)
        return false;
    output_note(cli->out, "%s", cli->status.message);
    cli->status.code = STATUS_OK;
    cli->had_error = true;
    return true;
}

bool decode_whole(struct cli *cli)
{
    cli_begin(cli, OP_info);
    const nextsym_value *info = cli_call(cli);
    if (!info)
        return false;
    size_t states = (size_t)MAX(nextsym_int(nextsym_get(info, "states")), 1);
    size_t columns = option_flag(&cli->options, "posterior") ? states : 1;
    size_t best = (size_t)option_number(&cli->options, "best", 0);
    struct printing printing = {.segments = {.out = cli->out},
                                .piece_length =
                                    best ? SIZE_MAX : MIN(PIECE_SYMBOLS, PIECE_CELLS / columns)};
    bool ok = whole_sequences_read_with(
        cli,
        (struct whole_options){best ? MAX_CELLS / MAX(best, columns) : SIZE_MAX, decode_sequence,
                               &printing, .keeps_lines = output_is_json(cli->out)});
    segments_finish(&printing.segments);
    return ok;
}
