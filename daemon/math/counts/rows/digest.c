#include "daemon/math/counts/rows/digest.h"

static inline bool outranks(const struct row *row, enum measure measure, uint32_t a, uint32_t b)
{
    uint64_t value_a = row_measure(row, measure, a), value_b = row_measure(row, measure, b);
    return value_a > value_b || (value_a == value_b && a <= b);
}

static inline void head_offer(struct digest *digest, const struct row *row, enum measure measure,
                              uint32_t at)
{
    if (digest->head_size == DIGEST_HEAD &&
        !outranks(row, measure, at, digest->head[DIGEST_HEAD - 1]))
        return;
    uint32_t rank = 0;
    while (rank < digest->head_size && digest->head[rank] != at)
        rank++;
    digest->head_size += rank == digest->head_size && rank < DIGEST_HEAD;
    for (rank = MIN(rank, DIGEST_HEAD - 1);
         rank && outranks(row, measure, at, digest->head[rank - 1]); rank--)
        digest->head[rank] = digest->head[rank - 1];
    digest->head[rank] = at;
}

// Adds to the nodes above the entries of one block.
static void tree_add(struct digest *digest, uint32_t at, struct node added)
{
    digest->total += added.sum;
    for (unsigned height = 1; height <= digest->height; height++) {
        struct node *node =
            &digest->nodes[digest->first_node[height] + (at >> DIGEST_BITS * height)];
        *node = (struct node){node->sum + added.sum, MAX(node->most, added.most)};
    }
}

static struct digest *digest_new(uint32_t capacity)
{
    struct digest empty = {0};
    uint32_t nodes = 0;
    while (digest_width(capacity, empty.height) > DIGEST_BLOCK) {
        empty.first_node[++empty.height] = nodes;
        nodes += digest_width(capacity, empty.height);
    }
    empty.bytes = sizeof empty + nodes * sizeof(struct node);
    return memcpy(mem_new(1, empty.bytes), &empty, sizeof empty);
}

static struct digest *digest_of(const struct row *row, enum measure measure)
{
    struct digest *digest = digest_new(shape_capacity(row->shape));
    uint64_t least = 0; // that an entry must beat to join the head
    for (uint32_t first = 0; first < row->size; first += DIGEST_BLOCK) {
        struct node block = {0};
        for (uint32_t at = first; at < MIN(first + DIGEST_BLOCK, row->size); at++) {
            uint64_t value = row_measure(row, measure, at);
            block = (struct node){block.sum + value, MAX(block.most, value)};
            if (value <= least)
                continue;
            head_offer(digest, row, measure, at);
            least = digest->head_size == DIGEST_HEAD
                        ? row_measure(row, measure, digest->head[DIGEST_HEAD - 1])
                        : 0;
        }
        tree_add(digest, first, block);
    }
    return digest;
}

struct column column_of(struct row_usage *usage, const struct row *row, enum measure measure)
{
    if (row->size <= DIGEST_BLOCK)
        return (struct column){row, measure, NULL};
    struct digest **digest = &row->index->digests[measure];
    if (!*digest) {
        *digest = digest_of(row, measure);
        usage->bytes += (*digest)->bytes;
        ((struct row *)row)->digested = true;
    }
    return (struct column){row, measure, *digest};
}

void digests_note(struct row *row, enum measure measure, uint32_t at, uint32_t amount)
{
    struct digest *digest = row->index->digests[measure];
    if (!digest)
        return;
    tree_add(digest, at, (struct node){amount, row_measure(row, measure, at)});
    head_offer(digest, row, measure, at);
}

void digests_drop(struct row_usage *usage, struct row *row)
{
    for (int measure = 0; row->digested && measure < MEASURES; measure++) {
        struct digest *digest = row->index->digests[measure];
        if (!digest)
            continue;
        usage->bytes -= digest->bytes;
        free(digest->marks);
        free(digest);
        row->index->digests[measure] = NULL;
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
        at *= DIGEST_BLOCK;
        uint32_t last = MIN(at + DIGEST_BLOCK, digest_width(column->row->size, height)) - 1;
        double offsets = offset * (1U << DIGEST_BITS * height);
        for (; at < last; at++) {
            double weight = (double)(int64_t)column_node(column, height, at).sum - offsets;
            if (target < weight)
                break;
            target -= weight;
        }
    }
    return at;
}
