#include "daemon/model/shell/line_history.h"

enum { MAX_USES = 16384, DROPPED_WHEN_FULL = 4096 };

static void push(struct line_history *history, struct line_use use)
{
    if (use.id >= SYMBOL_MISSING)
        return;
    if (history->uses.count == MAX_USES)
        ARRAY_DROP(history->uses, DROPPED_WHEN_FULL);
    ARRAY_PUSH(history->uses, use);
}

void line_history_push(struct line_history *history, const symbol_id *ids, size_t count,
                       uint32_t place)
{
    for (size_t i = 0; i < count; i++)
        push(history, (struct line_use){ids[i], place});
}

static void free_state(void *state)
{
    struct line_history *history = state;
    ARRAY_FREE(history->uses);
    command_filter_free(history->filter);
}

static void prune(void *state, struct symbol_map map)
{
    struct line_history *history = state;
    size_t kept = 0;
    ARRAY_EACH (use, history->uses)
        if (symbol_mapped(map, use->id) != SYMBOL_UNKNOWN)
            history->uses.items[kept++] = *use;
    history->uses.count = kept;
}

// The other model's lines count as the older ones.
static void merge(void *state, const void *other, struct symbol_map map)
{
    struct line_history *history = state, merged = {0};
    ARRAY_EACH (use, ((const struct line_history *)other)->uses)
        push(&merged, (struct line_use){symbol_mapped(map, use->id), use->place});
    ARRAY_EACH (use, history->uses)
        push(&merged, *use);
    ARRAY_FREE(history->uses);
    history->uses = merged.uses;
}

static size_t bytes(const void *state)
{
    const struct line_history *history = state;
    return ARRAY_BYTES(history->uses) + command_filter_bytes(history->filter);
}

static size_t growth(const void *state, struct amount amount)
{
    const struct line_history *history = state;
    size_t needed = MIN(history->uses.count + amount.symbols, MAX_USES);
    return needed > history->uses.capacity ? (2 * needed + 16) * sizeof(struct line_use) : 0;
}

static void save(const void *state, struct writer *writer)
{
    const struct line_history *history = state;
    write_uint(writer, history->uses.count);
    ARRAY_EACH (use, history->uses) {
        write_uint(writer, use->id);
        write_uint(writer, use->place);
    }
}

static void load(void *state, struct reader *reader)
{
    struct line_history *history = state;
    for (uint32_t left = read_below(reader, MAX_USES + 1); left && !reader->failed; left--) {
        symbol_id id = read_below(reader, vocab_limit(history->vocab));
        push(history, (struct line_use){id, read_below(reader, UINT64_C(1) << 32)});
    }
}

struct part line_history_new(const struct vocab *vocab)
{
    static const struct part_ops ops = {"line_uses",        1,
                                        .free = free_state, .prune = prune,
                                        .merge = merge,     .bytes = bytes,
                                        .growth = growth,   .save = save,
                                        .load = load};
    struct line_history *history = NEW(struct line_history);
    history->vocab = vocab;
    return (struct part){&ops, history};
}
