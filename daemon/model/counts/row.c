#include "row.h"

// Counts stop here, so that no sum of them overflows whatever is merged.
#define MAX_TOTAL (UINT64_C(1) << 62)

enum { MAX_STRIDE = 3 };

static size_t index_bytes(unsigned shape)
{
    return shape < ROW_FIRST_INDEXED_SHAPE ? 0 : sizeof(uint32_t) << shape_index_bits(shape);
}

static size_t block_bytes(unsigned shape, unsigned stride)
{
    return offsetof(struct row, cells) + sizeof(union cell) * stride * shape_capacity(shape) +
           index_bytes(shape);
}

// With the allocator's header and padding.
static size_t block_cost(unsigned shape, unsigned stride)
{
    return (block_bytes(shape, stride) + 8 + 15) / 16 * 16;
}

static void usage_add(struct row_usage *usage, const struct row *row)
{
    usage->bytes += block_cost(row->shape, row->stride);
    usage->rows[row->shape]++;
}

static void usage_remove(struct row_usage *usage, const struct row *row)
{
    usage->bytes -= block_cost(row->shape, row->stride);
    usage->rows[row->shape]--;
}

static struct row *row_new(struct row_usage *usage, unsigned shape, bool inner, bool wide)
{
    uint8_t stride = (uint8_t)(1 + inner + wide);
    struct row *row = mem_resize(NULL, 1, block_bytes(shape, stride));
    *row = (struct row){.shape = (uint8_t)shape, .stride = stride, .inner = inner, .wide = wide};
    usage_add(usage, row);
    return row;
}

void row_free(struct row_usage *usage, union link *link)
{
    if (link_has_row(*link)) {
        usage_remove(usage, link->row);
        free(link->row);
    }
    link->bits = 0;
}

static union link lone_link(symbol_id symbol)
{
    return (union link){.bits = (uint64_t)symbol << 1 | 1};
}

static inline void index_insert(struct row *row, uint32_t at)
{
    struct probe probe = row_probe(row, row_symbol(row, at));
    while (probe.slots[probe.at])
        probe.at = (probe.at + 1) & probe.mask;
    probe.slots[probe.at] = probe.tag | (at + 1);
}

static void index_build(struct row *row)
{
    if (!row_is_indexed(row))
        return;
    memset(row_probe(row, 0).slots, 0, index_bytes(row->shape));
    for (uint32_t at = 0; at < row->size; at++)
        index_insert(row, at);
}

static inline uint32_t *index_slot(const struct row *row, uint32_t at)
{
    struct probe probe = row_probe(row, row_symbol(row, at));
    while (probe.slots[probe.at] != (probe.tag | (at + 1)))
        probe.at = (probe.at + 1) & probe.mask;
    return &probe.slots[probe.at];
}

static void grow(struct row_usage *usage, union link *link)
{
    usage_remove(usage, link->row);
    struct row *row =
        mem_resize(link->row, 1, block_bytes(link->row->shape + 1U, link->row->stride));
    size_t old_index = index_bytes(row->shape++);
    usage_add(usage, row);
    if (old_index == index_bytes(row->shape))
        memmove(row_entry(row, shape_capacity(row->shape)), row_entry(row, row->size), old_index);
    else
        index_build(row);
    link->row = row;
}

static inline void store_count(struct row *row, uint32_t at, uint64_t count)
{
    row_entry(row, at)->count = (uint32_t)count;
    if (row->wide)
        row_entry(row, at)[row->stride - 1].upper = count >> 32;
}

// Takes a row with room.
static inline uint32_t append(struct row *row, symbol_id symbol, uint64_t count)
{
    uint32_t at = row->size++;
    row_entry(row, at)->symbol = symbol;
    if (row->inner)
        row_link(row, at)->bits = 0;
    store_count(row, at, count);
    row->total += count;
    row->ones += count == 1;
    row->twos += count == 2;
    if (row_is_indexed(row))
        index_insert(row, at);
    return at;
}

// A copy of the entries at `size` positions, or of the first ones if `positions` is NULL.
static struct row *row_copy(struct row_usage *usage, const struct row *from,
                            const uint32_t *positions, uint32_t size, bool wide)
{
    unsigned shape = 0;
    while (shape_capacity(shape) < size)
        shape++;
    struct row *row = row_new(usage, shape, from->inner, wide);
    index_build(row);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t at = positions ? positions[i] : i;
        append(row, row_symbol(from, at), row_count(from, at));
        if (from->inner)
            *row_link(row, i) = *row_link(from, at);
    }
    return row;
}

static struct row *widen(struct row_usage *usage, union link *link)
{
    struct row *row = row_copy(usage, link->row, NULL, link->row->size, true);
    row->edited = link->row->edited;
    row_free(usage, link);
    return link->row = row;
}

struct row *row_open(struct row_usage *usage, union link *link)
{
    if (link_is_lone(*link)) {
        struct row *row = row_new(usage, 1, false, false);
        append(row, (symbol_id)(link->bits >> 1), 1);
        link->row = row;
    }
    return link->row;
}

struct bump row_admit(struct row_usage *usage, union link *link, bool inner, symbol_id symbol)
{
    if (!link->bits && !inner) {
        *link = lone_link(symbol);
        return (struct bump){0, 1};
    }
    bool repeated = link->bits == lone_link(symbol).bits;
    if (!link->bits)
        link->row = row_new(usage, 0, true, false);
    struct row *row = row_open(usage, link);
    if (repeated)
        return row_promote(usage, link, 0);
    if (row->size == shape_capacity(row->shape))
        grow(usage, link);
    return (struct bump){append(link->row, symbol, 1), 1};
}

// The first entry that has the same count as the one at `at`.
static inline uint32_t first_tie(const struct row *row, uint32_t at, uint64_t count)
{
    if (count <= 2)
        return row->size - row->ones - (count == 2 ? row->twos : 0);
    uint32_t step = 1;
    for (; step <= at && row_count(row, at - step) == count; step *= 2)
        at -= step;
    while (step /= 2)
        at -= step <= at && row_count(row, at - step) == count ? step : 0;
    return at;
}

static inline void swap_entries(struct row *row, uint32_t a, uint32_t b)
{
    if (row_is_indexed(row)) {
        uint32_t *slot_a = index_slot(row, a), *slot_b = index_slot(row, b);
        *slot_a += b - a;
        *slot_b += a - b;
    }
    union cell *entry_a = row_entry(row, a), *entry_b = row_entry(row, b);
    for (unsigned i = 0, stride = row->stride; i < stride && i < MAX_STRIDE; i++) {
        union cell cell = entry_a[i];
        entry_a[i] = entry_b[i];
        entry_b[i] = cell;
    }
}

struct bump row_promote(struct row_usage *usage, union link *link, uint32_t at)
{
    struct row *row = link->row;
    uint64_t count = row_count(row, at);
    if (count == UINT32_MAX && !row->wide)
        row = widen(usage, link);
    uint32_t first = first_tie(row, at, count);
    if (first != at)
        swap_entries(row, first, at);
    store_count(row, first, count + 1);
    row->total++;
    row->ones -= count == 1;
    row->twos += (uint32_t)(count == 1) - (count == 2);
    return (struct bump){first, count + 1};
}

void row_set_count(struct row *row, uint32_t at, uint64_t count)
{
    count = row->wide ? count : MIN(count, UINT32_MAX);
    row->total += count - row_count(row, at);
    row->edited = true;
    store_count(row, at, count);
}

bool row_add(struct row_usage *usage, union link *link, bool inner, symbol_id symbol,
             uint64_t amount)
{
    struct row spare;
    uint32_t at = row_find(row_view(*link, &spare), symbol);
    bool found = at != ROW_ABSENT;
    if (!found) {
        at = row_admit(usage, link, inner, symbol).at;
        amount--;
    }
    if (!amount)
        return found;
    struct row *row = row_open(usage, link);
    uint64_t count = row_count(row, at) + MIN(amount, MAX_TOTAL - MIN(row->total, MAX_TOTAL));
    row_set_count(count > UINT32_MAX && !row->wide ? widen(usage, link) : row, at, count);
    return found;
}

static int compare_positions(const void *left, const void *right, void *row)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    uint64_t count_a = row_count(row, a), count_b = row_count(row, b);
    if (count_a != count_b)
        return count_a > count_b ? -1 : 1;
    return a < b ? -1 : 1;
}

// Recounts the ones and twos. False if the row is out of order or holds a zero.
static bool recount(struct row *row)
{
    row->ones = row->twos = 0;
    uint64_t above = UINT64_MAX;
    for (uint32_t at = 0; at < row->size; at++) {
        uint64_t count = row_count(row, at);
        if (!count || count > above)
            return false;
        row->ones += count == 1;
        row->twos += count == 2;
        above = count;
    }
    return true;
}

static struct row *sorted_copy(struct row_usage *usage, struct row *row)
{
    uint32_t *positions = mem_resize(NULL, row->size, sizeof *positions), size = 0;
    for (uint32_t at = 0; at < row->size; at++)
        if (row_count(row, at))
            positions[size++] = at;
    qsort_r(positions, size, sizeof *positions, compare_positions, row);
    struct row *copy = row_copy(usage, row, positions, size, row->wide);
    free(positions);
    return copy;
}

void row_tidy(struct row_usage *usage, union link *link)
{
    if (!link_has_row(*link) || !link->row->edited)
        return;
    if (!link->row->total) {
        row_free(usage, link);
        return;
    }
    struct row *row = link->row;
    row->edited = false;
    if (!recount(row)) {
        row = sorted_copy(usage, row);
        row_free(usage, link);
        link->row = row;
    }
    if (row->total == 1 && !row->inner) {
        symbol_id symbol = row_symbol(row, 0);
        row_free(usage, link);
        *link = lone_link(symbol);
    }
}

// The dearest inner entry is a row's first. Outer rows start in their links, so that theirs is
// the second, which two entries share.
size_t row_entry_cost(bool inner)
{
    return inner ? block_cost(0, 2) : block_cost(1, 1) * 2 / 3;
}

size_t row_growth(const struct row_usage *usage, size_t rows)
{
    size_t bytes = 0;
    for (unsigned shape = ROW_SHAPES - 1; rows && shape-- > 0;) {
        size_t grown = MIN(rows, usage->rows[shape]);
        if (grown)
            bytes += grown * (block_cost(shape + 1, MAX_STRIDE) - block_cost(shape, 2));
        rows -= grown;
    }
    return bytes + rows * block_cost(1, 1) / 3;
}
