#include "client/cli/commands/decode/pieces.h"

struct piece {
    struct whole_sequence view;
    byte_array before, after; // its checkpoints; empty at the two ends
    bool ends;                // the sequence does, after this piece
};

typedef ARRAY(struct piece) piece_array;

static piece_array cut(const struct whole_sequence *sequence, size_t most, bool ends)
{
    piece_array pieces = {0};
    double room[MAX_WIDTH];
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    for (size_t first = 0, offset = 0; first < sequence->count; first += most) {
        struct whole_sequence view = *sequence;
        size_t start = offset;
        view.count = MIN(most, sequence->count - first);
        for (size_t i = 0; i < view.count; i++)
            whole_sequence_next(sequence, &offset, zone, room);
        view.items.buffer.data += start;
        view.items.buffer.size = offset - start;
        if (view.lines.count)
            view.lines.items += first;
        ARRAY_PUSH(pieces, (struct piece){view, .ends = ends && first + most >= sequence->count});
    }
    msgpack_zone_free(zone);
    return pieces;
}

static const nextsym_value *call(struct cli *cli, const struct piece *piece, bool checkpoints)
{
    option_set(&cli->options, "end", piece->ends ? "true" : "false");
    whole_sequence_begin(cli, OP_decode, &piece->view);
    nextsym_put_bool(cli->client, "checkpoints", checkpoints);
    if (piece->before.count)
        nextsym_put_bytes(cli->client, "forward", piece->before.items, piece->before.count);
    if (piece->after.count)
        nextsym_put_bytes(cli->client, "backward", piece->after.items, piece->after.count);
    return whole_sequence_send(cli, &piece->view);
}

static bool fetch(struct cli *cli, const struct piece *piece, const char *key, byte_array *into)
{
    const nextsym_value *checkpoint = nextsym_get(call(cli, piece, true), key);
    bytes_append(into, value_span(checkpoint));
    return checkpoint;
}

bool decode_in_pieces(struct cli *cli, const struct whole_sequence *sequence, size_t most,
                      piece_fn *take, void *context)
{
    bool ok = true, ends = option_number(&cli->options, "end", 1) != 0;
    piece_array pieces = cut(sequence, most, ends);
    struct piece *all = pieces.items;
    for (size_t i = 1; ok && i < pieces.count; i++)
        ok = fetch(cli, &all[i - 1], "forward", &all[i].before);
    for (size_t i = pieces.count; ok && i-- > 1;)
        ok = fetch(cli, &all[i], "backward", &all[i - 1].after);
    for (size_t i = 0; ok && i < pieces.count && !output_closed(cli->out); i++) {
        const nextsym_value *reply = call(cli, &all[i], false);
        ok = reply;
        if (ok)
            take(cli, &all[i].view, i * most, reply, context);
    }
    option_set(&cli->options, "end", ends ? "true" : "false");
    ARRAY_EACH (piece, pieces) {
        ARRAY_FREE(piece->before);
        ARRAY_FREE(piece->after);
    }
    ARRAY_FREE(pieces);
    return ok;
}
