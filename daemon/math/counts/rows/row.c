#include "daemon/math/counts/rows/row.h"

// Edits take no sum of counts past this, so that none overflows whatever is merged or loaded.
#define MAX_TOTAL (UINT64_C(1) << 62)

static size_t block_bytes(unsigned shape, unsigned kind, bool wide)
{
    size_t entry = sizeof(union cell) * kind_stride(kind) + (wide ? sizeof(uint32_t) : 0);
    return offsetof(struct row, first) + entry * shape_capacity(shape);
}

// With the index, and the allocator's header and padding.
static size_t block_cost(unsigned shape, unsigned kind, bool wide)
{
    return (block_bytes(shape, kind, wide) + 8 + 15) / 16 * 16 + index_bytes(shape);
}

static void usage_add(struct row_usage *usage, const struct row *row)
{
    usage->bytes += block_cost(row->shape, row->kind, row->wide);
    usage->rows[row->shape]++;
}

static void usage_remove(struct row_usage *usage, struct row *row)
{
    digests_drop(usage, row);
    usage->bytes -= block_cost(row->shape, row->kind, row->wide);
    usage->rows[row->shape]--;
}

static inline struct row *row_new(struct row_usage *usage, unsigned shape, unsigned kind, bool wide)
{
    struct row *row = mem_resize(NULL, 1, block_bytes(shape, kind, wide));
    *row = (struct row){.shape = (uint8_t)shape,
                        .stride = (uint8_t)kind_stride(kind),
                        .kind = kind & (ROW_LINKED | ROW_PLAIN),
                        .wide = wide};
    usage_add(usage, row);
    return row;
}

void row_free(struct row_usage *usage, union link *link)
{
    if (link_has_row(*link)) {
        usage_remove(usage, link->row);
        index_free(link->row);
        free(link->row);
    }
    link->bits = 0;
}

static union link lone_link(symbol_id symbol)
{
    return (union link){.bits = (uint64_t)symbol << 1 | 1};
}

static struct row *reshape(struct row_usage *usage, union link *link, unsigned shape, bool wide)
{
    usage_remove(usage, link->row);
    struct row *row = mem_resize(link->row, 1, block_bytes(shape, link->row->kind, wide));
    const uint32_t *uppers = row_uppers(row);
    row->shape = (uint8_t)shape;
    if (row->wide)
        memmove(row_uppers(row), uppers, row->size * sizeof *uppers);
    else if (wide)
        memset(row_uppers(row), 0, row->size * sizeof *uppers);
    row->wide = wide;
    index_fit(row);
    usage_add(usage, row);
    return link->row = row;
}

static inline void replace_count(struct row *row, uint32_t at, uint64_t old, uint64_t count)
{
    row_entry(row, at)->count = (uint32_t)count;
    if (row->wide)
        row_uppers(row)[at] = (uint32_t)(count >> 32);
    row->total += count - old;
    row->above_one += (uint32_t)(count > 1) - (old > 1);
    row->above_two += (uint32_t)(count > 2) - (old > 2);
}

// Takes a row with room.
static inline uint32_t append(struct row *row, symbol_id symbol, uint64_t count)
{
    uint32_t at = row->size++;
    union cell *entry = row_entry(row, at);
    entry[row->stride / 2].plain = entry[row->stride - 1].plain = 0;
    entry->symbol = symbol;
    replace_count(row, at, 0, count);
    index_append(row);
    return at;
}

struct row *row_open(struct row_usage *usage, union link *link)
{
    if (link_is_lone(*link)) {
        struct row *row = row_new(usage, 1, ROW_BARE, false);
        append(row, (symbol_id)(link->bits >> 1), 1);
        link->row = row;
    }
    return link->row;
}

uint32_t row_append(struct row_usage *usage, union link *link, unsigned kind, symbol_id symbol)
{
    if (!link->bits && kind == ROW_BARE) {
        *link = lone_link(symbol);
        return 0;
    }
    if (!link->bits)
        link->row = row_new(usage, 0, kind, false);
    struct row *row = row_open(usage, link);
    if (row->size == shape_capacity(row->shape))
        row = reshape(usage, link, row->shape + 1U, row->wide);
    uint32_t at = append(row, symbol, 1);
    if (row->digested)
        digests_note(row, MEASURE_COUNT, at, 1);
    return at;
}

// The row, able to hold this count.
static struct row *fit_count(struct row_usage *usage, union link *link, uint64_t count)
{
    bool fits = count <= UINT32_MAX || link->row->wide;
    return fits ? link->row : reshape(usage, link, link->row->shape, true);
}

uint64_t row_raise_slowly(struct row_usage *usage, union link *link, uint32_t at, uint32_t amount)
{
    uint64_t count = row_count(link->row, at);
    struct row *row = fit_count(usage, link, count + amount);
    replace_count(row, at, count, count + amount);
    if (row->digested)
        digests_note(row, MEASURE_COUNT, at, amount);
    return count;
}

static uint64_t room_under(uint64_t most, uint64_t taken)
{
    return most - MIN(taken, most);
}

void row_set_count(struct row *row, uint32_t at, uint64_t count)
{
    uint64_t old = row_count(row, at);
    uint64_t most = row->wide ? old + room_under(MAX_TOTAL, row->total) : UINT32_MAX;
    replace_count(row, at, old, MIN(count, most));
    row->edited = true;
}

// The limits of all positions add up to less than 2^63.
static void add_plain(struct row *row, uint32_t at, uint64_t amount)
{
    *row_plain(row, at) += MIN(amount, room_under(MAX_TOTAL / 16 / (at + 1), *row_plain(row, at)));
}

bool row_add(struct row_usage *usage, union link *link, unsigned kind, symbol_id symbol,
             uint64_t count, uint64_t plain)
{
    struct row spare;
    uint32_t at = row_find(row_view(*link, &spare), symbol);
    bool found = at != ROW_ABSENT;
    if (!found) {
        at = row_append(usage, link, kind, symbol);
        count--;
    }
    if (kind & ROW_PLAIN)
        add_plain(link->row, at, plain);
    if (count) {
        struct row *row = row_open(usage, link);
        count = row_count(row, at) + MIN(count, MAX_TOTAL);
        row_set_count(fit_count(usage, link, count), at, count);
    }
    return found;
}

static struct row *copy_counted(struct row_usage *usage, const struct row *row, uint32_t size)
{
    unsigned shape = 0;
    while (shape_capacity(shape) < size)
        shape++;
    struct row *copy = row_new(usage, shape, row->kind, row->wide);
    index_fit(copy);
    for (uint32_t at = 0; at < row->size; at++)
        if (row_count(row, at))
            memcpy(row_entry(copy, append(copy, row_symbol(row, at), row_count(row, at))),
                   row_entry(row, at), row->stride * sizeof(union cell));
    return copy;
}

void row_tidy(struct row_usage *usage, union link *link)
{
    if (!link_has_row(*link) || !link->row->edited)
        return;
    struct row *row = link->row;
    row->edited = false;
    uint32_t size = 0, last = 0;
    for (uint32_t at = 0; at < row->size; at++) {
        size += row_count(row, at) > 0;
        last = row_count(row, at) ? at : last;
    }
    union link tidied = {0};
    if (row->total == 1 && row->kind == ROW_BARE)
        tidied = lone_link(row_symbol(row, last));
    else if (size == row->size)
        return;
    else if (size)
        tidied.row = copy_counted(usage, row, size);
    row_free(usage, link);
    *link = tidied;
}

// The entry that takes most memory is a row's first. A bare row starts in its link, so that its
// largest is the second, which two entries share, or its share of a huge index.
size_t row_entry_cost(unsigned kind)
{
    return kind == ROW_BARE ? block_cost(1, kind, false) / 2 + 4 : block_cost(0, kind, false);
}

// New entries pay for a row's second growth, unless its index has wide slots.
static unsigned shape_after(unsigned shape, size_t entries)
{
    uint32_t capacity = shape_capacity(shape);
    return shape + 1 + (capacity >= 1U << (MAX_NARROW_BITS - 2) && entries > capacity / 3);
}

size_t row_growth(const struct row_usage *usage, size_t entries)
{
    const unsigned kind = ROW_LINKED | ROW_PLAIN;
    size_t bytes = 0, rows = entries;
    for (unsigned shape = ROW_SHAPES - 2; rows && shape-- > 0;) {
        size_t grown = MIN(rows, usage->rows[shape]);
        if (grown)
            bytes += grown * (block_cost(shape_after(shape, entries), kind, true) -
                              block_cost(shape, kind, false));
        rows -= grown;
    }
    return bytes;
}
