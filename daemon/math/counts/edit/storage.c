// Rows are stored level by level and in their own order, on which draws and ties depend.
#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/tables.h"

static void save_row(const struct row *row, struct writer *writer)
{
    write_uint(writer, row->size);
    for (uint32_t at = 0; at < row->size; at++) {
        symbol_id id = row_symbol(row, at);
        write_uint(writer, id == SYMBOL_END ? 0 : (uint64_t)id + 1);
        write_uint(writer, row_count(row, at));
        if (row->kind & ROW_PLAIN)
            write_uint(writer, *row_plain(row, at));
    }
}

void counts_save(const struct counts *counts, struct writer *writer)
{
    write_uint(writer, counts->grams.order);
    write_uint(writer, counts->faded);
    struct walk walk;
    struct row spare;
    for (unsigned level = 0; level <= counts->grams.order; level++)
        for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);)
            save_row(row_view(*walk.link, &spare), writer);
}

static bool entry_is_valid(const struct walk *walk, symbol_id id, uint64_t plain)
{
    if (id == SYMBOL_END && plain)
        return false;
    if (!walk->suffix)
        return id == SYMBOL_END || plain;
    return walk->suffix->row && row_find(walk->suffix->row, id) != ROW_ABSENT;
}

static void load_row(const struct walk *walk, struct reader *reader, uint32_t symbol_limit)
{
    unsigned kind = level_kind(walk->level, walk->trie->order);
    for (size_t left = read_count(reader, 2); left; left--) {
        uint32_t code = read_below(reader, (uint64_t)MIN(symbol_limit, SYMBOL_START) + 1);
        symbol_id id = code ? code - 1 : SYMBOL_END;
        uint64_t count = read_uint(reader), plain = kind & ROW_PLAIN ? read_uint(reader) : 0;
        if (!reader_require(reader, count && entry_is_valid(walk, id, plain)) ||
            !reader_require(reader,
                            !row_add(&walk->trie->usage, walk->link, kind, id, count, plain)))
            return;
    }
}

struct counts *counts_load(struct reader *reader, uint32_t symbol_limit)
{
    unsigned order = read_below(reader, MAX_ORDER + 1);
    struct counts *counts = counts_new(reader_require(reader, order > 0) ? order : 1);
    counts->faded = read_bool(reader);
    struct walk walk;
    for (unsigned level = 0; level <= order; level++)
        for (walk_begin(&walk, &counts->grams, level); !reader->failed && walk_next(&walk);)
            load_row(&walk, reader, symbol_limit);
    counts_end_edit(counts);
    return counts;
}
