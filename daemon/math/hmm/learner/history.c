#include "daemon/math/hmm/learner/history.h"

// A dropped symbol is renumbered to SYMBOL_UNKNOWN, and so breaks its piece in two.
#define MARK_BREAK SYMBOL_UNKNOWN
#define MARK_END SYMBOL_END
#define MARK_START SYMBOL_MISSING
enum { MARKS = 3 };

// Everything is kept up to WHOLE entries. From then on it is between RECENT and twice that.
enum { WHOLE = 32768, RECENT = 4096, MAX_ENTRIES = WHOLE + MAX_BATCH };

static bool is_mark(symbol_id entry)
{
    return entry >= MARK_START;
}

static void keep_latest(struct history *history, size_t count)
{
    id_array old = history->entries;
    size_t dropped = old.count - count;
    history->entries = (id_array){0};
    if (count) {
        ARRAY_RESERVE(history->entries, 2 * count + MAX_BATCH);
        ARRAY_APPEND(history->entries, old.items + dropped, count);
    }
    if (old.items)
        explicit_bzero(old.items, old.count * sizeof *old.items);
    ARRAY_FREE(old);
    if (count)
        ARRAY_DROP(history->numbers, dropped * history->width);
    else // after a failed load it may have fewer
        ARRAY_FREE(history->numbers);
    history->fresh -= MIN(history->fresh, dropped);
    history->replay = 0;
    history->partial = true;
}

void history_add(struct history *history, const symbol_id *symbols, const double *numbers,
                 struct piece piece, bool joins)
{
    if (history->entries.count >= (history->partial ? 2 * RECENT : WHOLE))
        keep_latest(history, RECENT);
    size_t before = history->entries.count;
    if (!joins)
        ARRAY_PUSH(history->entries, piece.starts ? MARK_START : MARK_BREAK);
    if (history->width) {
        ARRAY_EXTEND(history->numbers, history->entries.count * history->width);
        ARRAY_APPEND(history->numbers, numbers, (size_t)piece.length * history->width);
    }
    ARRAY_APPEND(history->entries, symbols, piece.length);
    if (piece.ends)
        ARRAY_PUSH(history->entries, MARK_END);
    ARRAY_EXTEND(history->numbers, history->entries.count * history->width);
    history->written += history->entries.count - before;
}

size_t history_unread(const struct history *history)
{
    return history->entries.count - history->fresh;
}

// Numbers the distinct symbols of a batch: open addressing, and each slot an index plus one.
enum { SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS };

static uint32_t index_of(struct minibatch *batch, uint16_t *slots, symbol_id id)
{
    for (uint32_t at = id * 0x9e3779b1 >> (32 - SLOT_BITS);; at = (at + 1) % SLOTS) {
        if (!slots[at]) {
            batch->symbols[batch->distinct++] = id;
            slots[at] = (uint16_t)batch->distinct;
        }
        if (batch->symbols[slots[at] - 1] == id)
            return slots[at] - 1U;
    }
}

// Takes whole pieces, if it can, until it has a window's worth. Returns where it stopped.
static size_t read_batch(const struct history *history, size_t at, struct minibatch *batch)
{
    const symbol_id *entries = history->entries.items;
    size_t count = history->entries.count;
    uint16_t slots[SLOTS] = {0};
    batch->length = batch->distinct = batch->piece_count = 0;
    batch->numbers.count = 0;
    while (at < count && batch->length < WINDOW) {
        struct piece piece = {0};
        for (; at < count && is_mark(entries[at]); at++)
            piece.starts = entries[at] == MARK_START;
        size_t stop = MIN(count, at + MAX_BATCH - batch->length);
        uint32_t *index = batch->index + batch->length;
        for (; at < stop && !is_mark(entries[at]); at++)
            index[piece.length++] = index_of(batch, slots, entries[at]);
        if (history->width)
            ARRAY_APPEND(batch->numbers,
                         history->numbers.items + (at - piece.length) * history->width,
                         (size_t)piece.length * history->width);
        piece.ends = at < count && entries[at] == MARK_END;
        at += piece.ends;
        batch->length += piece.length;
        if (piece.length)
            batch->pieces[batch->piece_count++] = piece;
    }
    return at;
}

void history_read(struct history *history, struct minibatch *batch)
{
    history->fresh = read_batch(history, history->fresh, batch);
}

void history_replay(struct history *history, struct minibatch *batch)
{
    size_t at = history->replay < history->entries.count ? history->replay : 0;
    history->replay = read_batch(history, at, batch);
}

void history_renumber(struct history *history, struct symbol_map map)
{
    ARRAY_EACH (entry, history->entries)
        if (!is_mark(*entry))
            *entry = symbol_mapped(map, *entry);
}

void history_purge(struct history *history)
{
    keep_latest(history, 0);
}

size_t history_max_bytes(uint32_t width)
{
    return (sizeof(symbol_id) + width * sizeof(double)) * MAX_ENTRIES * 2;
}

// Adding MARKS wraps the marks round to the smallest numbers, which take one byte.
void history_save(const struct history *history, struct writer *writer)
{
    write_uint(writer, history->entries.count);
    ARRAY_EACH (entry, history->entries)
        write_uint(writer, (symbol_id)(*entry + MARKS));
    write_uint(writer, history->written);
    write_uint(writer, history->fresh);
    write_uint(writer, history->replay);
    write_uint(writer, history->partial);
}

void history_load(struct history *history, struct reader *reader, uint32_t symbol_limit)
{
    for (size_t left = read_below(reader, MAX_ENTRIES); left && !reader->failed; left--)
        ARRAY_PUSH(history->entries, read_below(reader, (uint64_t)symbol_limit + MARKS) - MARKS);
    history->written = read_uint(reader);
    history->fresh = read_below(reader, history->entries.count + 1);
    history->replay = read_below(reader, history->entries.count + 1);
    history->partial = read_bool(reader);
}
