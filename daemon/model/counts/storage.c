// Rows are stored level by level and in their own order, on which draws and ties depend.
#include "tables.h"

static void save_row(const struct row *row, struct writer *writer)
{
    write_uint(writer, row->size);
    for (uint32_t at = 0; at < row->size; at++) {
        symbol_id id = row_symbol(row, at);
        write_uint(writer, id == SYMBOL_END ? 0 : (uint64_t)id + 1);
        write_uint(writer, row_count(row, at));
    }
}

static void save_trie(const struct trie *trie, struct writer *writer)
{
    struct walk walk;
    struct row spare;
    for (unsigned level = 0; level <= trie->order; level++)
        for (walk_begin(&walk, trie, level); walk_next(&walk);)
            save_row(row_view(*walk.link, &spare), writer);
}

void counts_save(const struct counts *counts, struct writer *writer)
{
    write_uint(writer, counts->grams.order);
    write_uint(writer, counts->faded);
    save_trie(&counts->plain, writer);
    save_trie(&counts->grams, writer);
}

static bool has_suffix(const struct walk *walk, symbol_id id)
{
    return !walk->suffix || (walk->suffix->row && row_count_of(walk->suffix->row, id));
}

static void load_row(const struct walk *walk, struct reader *reader, uint32_t symbol_limit)
{
    struct trie *trie = walk->trie;
    for (size_t left = read_count(reader, 2); left; left--) {
        uint32_t code = read_below(reader, (uint64_t)MIN(symbol_limit, SYMBOL_START) + 1);
        symbol_id id = code ? code - 1 : SYMBOL_END;
        uint64_t count = read_uint(reader);
        if (!reader_require(reader, count && has_suffix(walk, id)) ||
            !reader_require(
                reader, !row_add(&trie->usage, walk->link, walk->level < trie->order, id, count)))
            return;
    }
}

static void load_trie(struct trie *trie, struct reader *reader, uint32_t symbol_limit)
{
    struct walk walk;
    for (unsigned level = 0; level <= trie->order; level++)
        for (walk_begin(&walk, trie, level); !reader->failed && walk_next(&walk);)
            load_row(&walk, reader, symbol_limit);
}

static bool roots_agree(const struct counts *counts)
{
    struct row spare;
    const struct row *root = row_view(counts->grams.root, &spare);
    uint32_t symbols = 0;
    for (uint32_t at = 0; at < root->size; at++) {
        symbol_id id = row_symbol(root, at);
        if ((id == SYMBOL_END) != !counts_of(counts, id))
            return false;
        symbols += id != SYMBOL_END;
    }
    return symbols == counts_vocabulary(counts);
}

struct counts *counts_load(struct reader *reader, uint32_t symbol_limit)
{
    unsigned order = read_below(reader, MAX_ORDER + 1);
    struct counts *counts = counts_new(reader_require(reader, order > 0) ? order : 1);
    counts->faded = read_bool(reader);
    load_trie(&counts->plain, reader, symbol_limit);
    load_trie(&counts->grams, reader, symbol_limit);
    reader_require(reader, roots_agree(counts) && !counts->plain.start.bits);
    counts_settle(counts);
    return counts;
}
