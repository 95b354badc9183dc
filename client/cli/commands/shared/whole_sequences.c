#include "client/cli/commands/shared/whole_sequences.h"

#include <inttypes.h>
#include <math.h>

#include "client/cli/cli_model.h"
#include "client/cli/feed/echo.h"
#include "client/cli/feed/record_codec.h"
#include "common/base/vocab.h"
#include "proto/codec/packed.h"

typedef ARRAY(struct whole_sequence) sequence_array;

struct splitting {
    struct whole_options options;
    const char *missing;
    bool has_letters;
    struct vocab *keys;  // of a log, whose sequences are interleaved
    sequence_array open; // by those; otherwise there is one
    uint64_t count;      // of the sequences so far
};

static void ask_for_symbols(struct cli *cli, const struct batch *batch, void *context)
{
    (void)context;
    echo_request(cli, batch, true);
}

static void sequence_free(struct whole_sequence *sequence)
{
    packer_free(&sequence->items);
    ARRAY_FREE(sequence->key);
    ARRAY_FREE(sequence->lines);
}

static struct whole_sequence *open_sequence(struct splitting *splitting, const struct echo *echo)
{
    size_t index = echo->keys.size ? vocab_add(splitting->keys, echo->key) : 0;
    ARRAY_EXTEND(splitting->open, index + 1);
    return &splitting->open.items[index];
}

static struct record without_missing(struct record record, const char *missing,
                                     double values[MAX_WIDTH])
{
    char *end;
    double number = strtod(missing, &end);
    for (size_t i = 0; i < record.value_count; i++)
        values[i] = end > missing && !*end && record.values[i] == number ? NAN : record.values[i];
    record.values = values;
    record.missing |= !record.value_count && span_equal(record.symbol, span_of(missing));
    return record;
}

static void unpack_rows(struct whole_sequence *sequence)
{
    struct packer items = {.failed = sequence->items.failed};
    double room[MAX_WIDTH];
    for (size_t offset = 0; !items.failed && offset < sequence->items.buffer.size;) {
        struct record row = whole_sequence_next(sequence, &offset, NULL, room);
        record_pack(&row, &items);
    }
    packer_free(&sequence->items);
    sequence->items = items;
    sequence->width = 0;
}

// Numbers are kept as a packed array for as long as their rows are alike. A lone NaN may stand for
// a row of any width, so it cannot begin one.
static void add_item(struct whole_sequence *open, struct record record)
{
    if (open->count == 1 && record.value_count &&
        (record.value_count > 1 || !isnan(*record.values)))
        open->width = (uint32_t)record.value_count;
    if (open->width && open->width != record.value_count)
        unpack_rows(open);
    if (open->width)
        pack_raw(&open->items,
                 (struct span){(const char *)record.values, open->width * sizeof(double)});
    else
        record_pack(&record, &open->items);
}

static void add_letter(const struct record *record, const char *missing, struct packer *letters)
{
    bool absent = record->missing || (missing && span_equal(record->symbol, span_of(missing)));
    pack_raw(letters, absent ? (struct span){"", 1} : record->symbol);
}

static void add_record(struct splitting *splitting, struct whole_sequence *open,
                       const struct echo *echo)
{
    const struct record *record = echo->record;
    double room[MAX_WIDTH];
    if (!open->count++) {
        open->has_letters = splitting->has_letters;
        open->file = echo->batch->file;
        open->line = echo->run ? echo->run->line : record->line;
        open->number = echo->run ? (uint64_t)echo->run->sequence + 1 : ++splitting->count;
        bytes_append(&open->key, echo->key);
    }
    if (record->missing)
        open->missing_letter = record->symbol.data[0];
    if (splitting->options.keeps_lines)
        ARRAY_PUSH(open->lines, (uint32_t)record->line);
    if (open->has_letters)
        add_letter(record, splitting->missing, &open->items);
    else
        add_item(open,
                 splitting->missing ? without_missing(*record, splitting->missing, room) : *record);
}

// Those that have ended, and one that has grown too long.
static sequence_array split(struct splitting *splitting, const struct batch *batch,
                            const nextsym_value *reply)
{
    sequence_array closed = {0};
    for (struct echo echo = echo_begin(batch, reply); echo_next(&echo);) {
        struct whole_sequence *open = open_sequence(splitting, &echo);
        if (echo.record)
            add_record(splitting, open, &echo);
        if (echo.record ? open->count > splitting->options.most : open->count) {
            ARRAY_PUSH(closed, *open);
            *open = (struct whole_sequence){0};
        }
    }
    return closed;
}

static bool hand_over(struct cli *cli, const struct splitting *splitting,
                      const struct whole_sequence *sequence)
{
    const struct whole_options *options = &splitting->options;
    if (sequence->count > options->most)
        return CLI_FAIL(cli,
                        "%s: the sequence at line %" PRIu64
                        " is longer than the %zu symbols that these options allow; split it, or "
                        "leave them out",
                        sequence->file, sequence->line, options->most);
    return options->take(cli, sequence, options->context);
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    struct splitting *splitting = context;
    // All is copied first, since the reply lasts only until `take` makes a request.
    sequence_array closed = split(splitting, batch, reply);
    bool ok = true;
    ARRAY_EACH (sequence, closed) {
        ok = ok && hand_over(cli, splitting, sequence);
        sequence_free(sequence);
    }
    ARRAY_FREE(closed);
    return ok;
}

bool whole_sequences_read_with(struct cli *cli, struct whole_options options)
{
    struct splitting splitting = {options, option_text(&cli->options, "missing"),
                                  option_flag(&cli->options, "fasta"), .keys = vocab_new()};
    struct feed feed = {.waits = true,
                        .keeps_records = true,
                        .takes_missing = !options.counts_only,
                        .request = ask_for_symbols,
                        .reply = take_reply,
                        .context = &splitting};
    bool ok = feed_operands(cli, &feed);
    ARRAY_EACH (sequence, splitting.open) { // no reply tells of one that a timer has ended
        ok = ok && (!sequence->count || hand_over(cli, &splitting, sequence));
        sequence_free(sequence);
    }
    ARRAY_FREE(splitting.open);
    vocab_free(splitting.keys);
    return ok;
}

bool whole_sequences_read(struct cli *cli, size_t most, whole_take_fn *take, void *context)
{
    return whole_sequences_read_with(cli, (struct whole_options){most, take, .context = context});
}

struct record whole_sequence_next(const struct whole_sequence *sequence, size_t *offset,
                                  msgpack_zone *zone, double room[MAX_WIDTH])
{
    struct span items = packer_span(&sequence->items);
    if (sequence->has_letters) {
        const char *letter = items.data + (*offset)++;
        return (struct record){{letter, *letter != 0}, .missing = !*letter};
    }
    if (sequence->width) {
        memcpy(room, items.data + *offset, sequence->width * sizeof *room);
        *offset += sequence->width * sizeof *room;
        return (struct record){{"", 0}, .values = room, .value_count = sequence->width};
    }
    msgpack_object item = {0};
    msgpack_zone_clear(zone);
    msgpack_unpack(items.data, items.size, offset, zone, &item);
    struct record record = record_unpack(&item, room);
    record.missing = item.type == MSGPACK_OBJECT_NIL;
    return record;
}

void whole_sequence_pack(const struct whole_sequence *sequence, struct packer *packer)
{
    struct span items = packer_span(&sequence->items);
    if (sequence->width) {
        pack_packed(packer, (struct packed){PACKED_REALS, items.data, items.size / sizeof(double),
                                            sequence->width});
    } else {
        pack_array(packer, sequence->count);
        if (!sequence->has_letters)
            pack_raw(packer, items);
        for (size_t i = 0; sequence->has_letters && i < items.size; i++)
            record_pack(&(struct record){{items.data + i, 1}, .missing = !items.data[i]}, packer);
    }
    packer->failed |= sequence->items.failed;
}

void whole_sequence_begin(struct cli *cli, enum op op, const struct whole_sequence *sequence)
{
    whole_sequence_pack(sequence, map_key(cli_begin(cli, op), "symbols"));
    ARRAY_EACH (choice, cli->options.choices)
        if (choice->given && choice->spec.op == OP_observe &&
            op_param(op, span_of(choice->spec.name)))
            cli_put_choice(cli, choice);
}

const nextsym_value *whole_sequence_send(struct cli *cli, const struct whole_sequence *sequence)
{
    const nextsym_value *reply = cli_call(cli);
    struct status cause = cli->status;
    if (!reply)
        status_set(&cli->status, cause.code, "%s: the sequence at line %" PRIu64 ": %s",
                   sequence->file, sequence->line, cause.message);
    return reply;
}

const nextsym_value *whole_sequence_call(struct cli *cli, enum op op,
                                         const struct whole_sequence *sequence)
{
    whole_sequence_begin(cli, op, sequence);
    return whole_sequence_send(cli, sequence);
}
