#include "digest.h"

enum { BLOCK_BITS = 4, BLOCK = 1 << BLOCK_BITS, MAX_HEIGHT = 7, HEAD = 24 };

struct node {
    uint64_t sum, most;
};

// Height 0 is the row itself. A node covers a block of the height below. The top is one block.
struct digest {
    size_t bytes;
    unsigned height;
    uint32_t first_node[MAX_HEIGHT + 1];
    uint32_t head_size, head[HEAD]; // positions by value, the earliest first among ties
    uint64_t total;
    struct node nodes[];
};

// How many nodes at this height cover `entries`.
static uint32_t width(uint32_t entries, unsigned height)
{
    return entries ? ((entries - 1) >> BLOCK_BITS * height) + 1 : 0;
}

static struct node *digest_node(const struct digest *digest, unsigned height, uint32_t at)
{
    return (struct node *)&digest->nodes[digest->first_node[height] + at];
}

static inline struct node column_node(const struct column *column, unsigned height, uint32_t at)
{
    if (height)
        return *digest_node(column->digest, height, at);
    uint64_t value = row_measure(column->row, column->measure, at);
    return (struct node){value, value};
}

static unsigned column_height(const struct column *column)
{
    return column->digest ? column->digest->height : 0;
}

static inline bool outranks(const struct row *row, enum measure measure, uint32_t a, uint32_t b)
{
    uint64_t value_a = row_measure(row, measure, a), value_b = row_measure(row, measure, b);
    return value_a > value_b || (value_a == value_b && a <= b);
}

static inline void head_offer(struct digest *digest, const struct row *row, enum measure measure,
                              uint32_t at)
{
    if (digest->head_size == HEAD && !outranks(row, measure, at, digest->head[HEAD - 1]))
        return;
    uint32_t rank = 0;
    while (rank < digest->head_size && digest->head[rank] != at)
        rank++;
    digest->head_size += rank == digest->head_size && rank < HEAD;
    for (rank = MIN(rank, HEAD - 1); rank && outranks(row, measure, at, digest->head[rank - 1]);
         rank--)
        digest->head[rank] = digest->head[rank - 1];
    digest->head[rank] = at;
}

// Adds to the nodes above the entries of one block.
static void tree_add(struct digest *digest, uint32_t at, struct node added)
{
    digest->total += added.sum;
    for (unsigned height = 1; height <= digest->height; height++) {
        struct node *node = digest_node(digest, height, at >> BLOCK_BITS * height);
        *node = (struct node){node->sum + added.sum, MAX(node->most, added.most)};
    }
}

static struct digest *digest_new(uint32_t capacity)
{
    struct digest empty = {0};
    uint32_t nodes = 0;
    while (width(capacity, empty.height) > BLOCK) {
        empty.first_node[++empty.height] = nodes;
        nodes += width(capacity, empty.height);
    }
    empty.bytes = sizeof empty + nodes * sizeof(struct node);
    return memcpy(mem_new(1, empty.bytes), &empty, sizeof empty);
}

static struct digest *digest_of(const struct row *row, enum measure measure)
{
    struct digest *digest = digest_new(shape_capacity(row->shape));
    uint64_t least = 0; // that an entry must beat to join the head
    for (uint32_t first = 0; first < row->size; first += BLOCK) {
        struct node block = {0};
        for (uint32_t at = first; at < MIN(first + BLOCK, row->size); at++) {
            uint64_t value = row_measure(row, measure, at);
            block = (struct node){block.sum + value, MAX(block.most, value)};
            if (value <= least)
                continue;
            head_offer(digest, row, measure, at);
            least =
                digest->head_size == HEAD ? row_measure(row, measure, digest->head[HEAD - 1]) : 0;
        }
        tree_add(digest, first, block);
    }
    return digest;
}

struct column column_of(struct row_usage *usage, const struct row *row, enum measure measure)
{
    if (row->size <= BLOCK)
        return (struct column){row, measure, NULL};
    struct digest **digest = &row->index->digests[measure];
    if (!*digest) {
        *digest = digest_of(row, measure);
        usage->bytes += (*digest)->bytes;
        ((struct row *)row)->digested = true;
    }
    return (struct column){row, measure, *digest};
}

void digests_note(struct row *row, enum measure measure, uint32_t at)
{
    struct digest *digest = row->index->digests[measure];
    if (!digest)
        return;
    tree_add(digest, at, (struct node){1, row_measure(row, measure, at)});
    head_offer(digest, row, measure, at);
}

void digests_drop(struct row_usage *usage, struct row *row)
{
    for (int measure = 0; row->digested && measure < MEASURES; measure++) {
        struct digest **digest = &row->index->digests[measure];
        usage->bytes -= *digest ? (*digest)->bytes : 0;
        free(*digest);
        *digest = NULL;
    }
    row->digested = false;
}

uint64_t column_total(const struct column *column)
{
    if (column->measure == MEASURE_COUNT)
        return column->row->total;
    if (column->digest)
        return column->digest->total;
    uint64_t total = 0;
    for (uint32_t at = 0; at < column->row->size; at++)
        total += row_measure(column->row, column->measure, at);
    return total;
}

// The last node of a block takes whatever is left, so that it alone may cover fewer entries.
uint32_t column_locate(const struct column *column, double offset, double target)
{
    uint32_t at = 0;
    for (unsigned height = column_height(column) + 1; height-- > 0;) {
        at *= BLOCK;
        uint32_t last = MIN(at + BLOCK, width(column->row->size, height)) - 1;
        double offsets = offset * (1U << BLOCK_BITS * height);
        for (; at < last; at++) {
            double weight = (double)(int64_t)column_node(column, height, at).sum - offsets;
            if (target < weight)
                break;
            target -= weight;
        }
    }
    return at;
}

// In the frontier, ties go to the lowest node and then to the earliest.
enum { POSITION_BITS = 29 };

static unsigned item_height(uint32_t item)
{
    return ~item >> POSITION_BITS;
}

static uint32_t item_position(uint32_t item)
{
    return ~item & ((1U << POSITION_BITS) - 1);
}

static void push_block(struct descent *descent, unsigned height, uint32_t first)
{
    const struct column *column = descent->column;
    for (uint32_t at = first; at < MIN(first + BLOCK, width(column->row->size, height)); at++) {
        uint64_t most = column_node(column, height, at).most;
        if (most)
            heap_push(&descent->frontier, (uint32_t)MIN(most, UINT32_MAX),
                      ~(height << POSITION_BITS | at));
    }
}

uint64_t descent_bound(const struct descent *descent)
{
    const struct column *column = descent->column;
    const struct digest *digest = column->digest;
    if (!digest)
        return descent->steps ? 0 : column_total(column);
    if (descent->steps >= digest->head_size && digest->head_size < HEAD)
        return 0;
    uint64_t bound =
        row_measure(column->row, column->measure, digest->head[MIN(descent->steps, HEAD - 1)]);
    uint32_t top = descent->steps > HEAD ? heap_top_weight(&descent->frontier) : UINT32_MAX;
    return top == UINT32_MAX ? bound : MIN(bound, top);
}

struct stretch descent_next(struct descent *descent)
{
    const struct column *column = descent->column;
    uint32_t step = descent->steps++;
    if (!column->digest)
        return (struct stretch){0, column->row->size};
    if (step < HEAD)
        return (struct stretch){column->digest->head[step], 1};
    if (step == HEAD)
        push_block(descent, column->digest->height, 0);
    uint32_t item = heap_pop(&descent->frontier);
    for (; item_height(item) > 1; item = heap_pop(&descent->frontier))
        push_block(descent, item_height(item) - 1, item_position(item) * BLOCK);
    uint32_t first = item_position(item) * BLOCK;
    return (struct stretch){first, MIN(BLOCK, column->row->size - first)};
}
