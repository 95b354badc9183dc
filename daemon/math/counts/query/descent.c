#include "daemon/math/counts/query/descent.h"

// A symbol's marks hash its first bytes, to each of these lengths. The marks of one length lie
// side by side in a plane, for memchr. They are worked out a page at a time, when first needed.
static const uint8_t MARKED_LENGTHS[] = {1, 2, 3, 5, 8, 12};

enum { PLANES = sizeof MARKED_LENGTHS, PAGE_HEIGHT = 2, PAGE = DIGEST_BLOCK * DIGEST_BLOCK };

struct marks {
    uint32_t plane_size;
    uint8_t *planes;
    uint16_t marked[]; // how many entries of each page have their marks
};

// In the frontier, ties go to the lowest node and then to the earliest.
enum { POSITION_BITS = 29 };

static void write_marks(struct span text, uint8_t *marks, size_t plane_size)
{
    uint8_t mark = 0;
    for (unsigned plane = 0, at = 0; plane < PLANES; plane++) {
        for (; at < MIN(text.size, MARKED_LENGTHS[plane]); at++)
            mark = (uint8_t)(mark * 157 + (uint8_t)text.data[at]);
        marks[plane * plane_size] = mark;
    }
}

static void marks_new(struct digest *digest, struct row_usage *usage, uint32_t capacity)
{
    size_t pages = digest_width(capacity, PAGE_HEIGHT);
    size_t bytes = sizeof(struct marks) + pages * sizeof(uint16_t) + (size_t)PLANES * capacity;
    struct marks *marks = digest->marks = mem_new(1, bytes);
    marks->plane_size = capacity;
    marks->planes = (uint8_t *)(marks->marked + pages);
    digest->bytes += bytes;
    usage->bytes += bytes;
}

void descent_begin(struct descent *descent, const struct column *column)
{
    *descent = (struct descent){.column = column};
}

void descent_narrow(struct descent *descent, struct row_usage *usage, const struct vocab *vocab,
                    struct span prefix)
{
    struct digest *digest = descent->column->digest;
    if (!digest)
        return;
    if (!digest->marks)
        marks_new(digest, usage, shape_capacity(descent->column->row->shape));
    while (descent->plane + 1 < PLANES && MARKED_LENGTHS[descent->plane + 1] <= prefix.size)
        descent->plane++;
    uint8_t marks[PLANES];
    write_marks(prefix, marks, 1);
    descent->mark = marks[descent->plane];
    descent->marks = digest->marks;
    descent->vocab = vocab;
}

static inline void push(struct descent *descent, unsigned height, uint32_t at)
{
    uint64_t most = column_node(descent->column, height, at).most;
    if (most)
        queue_push(&descent->frontier, (uint32_t)MIN(most, UINT32_MAX),
                   ~(height << POSITION_BITS | at));
}

static void push_marked(struct descent *descent, uint32_t page)
{
    const struct row *row = descent->column->row;
    struct marks *marks = descent->marks;
    uint32_t first = page * PAGE, end = MIN(first + PAGE, row->size);
    for (uint32_t at = first + marks->marked[page]; at < end; at++)
        write_marks(vocab_text(descent->vocab, row_symbol(row, at)), marks->planes + at,
                    marks->plane_size);
    marks->marked[page] = (uint16_t)(end - first);
    const uint8_t *plane = marks->planes + (size_t)descent->plane * marks->plane_size;
    for (const uint8_t *at = plane + first;
         (at = memchr(at, descent->mark, (size_t)(plane + end - at))); at++)
        push(descent, 0, (uint32_t)(at - plane));
}

// The node above the top covers the whole row.
static void open_node(struct descent *descent, unsigned height, uint32_t at)
{
    if (descent->marks && height <= PAGE_HEIGHT) {
        push_marked(descent, at);
        return;
    }
    uint32_t first = at * DIGEST_BLOCK,
             width = digest_width(descent->column->row->size, height - 1);
    for (uint32_t child = first; child < MIN(first + DIGEST_BLOCK, width); child++)
        push(descent, height - 1, child);
}

uint64_t descent_bound(const struct descent *descent)
{
    const struct column *column = descent->column;
    const struct digest *digest = column->digest;
    uint32_t top = descent->in_tree ? queue_top_weight(&descent->frontier) : UINT32_MAX;
    if (!digest)
        return top < UINT32_MAX ? top : column_total(column);
    if (descent->read_head == digest->head_size && digest->head_size < DIGEST_HEAD)
        return 0;
    uint32_t unread = digest->head[MIN(descent->read_head, DIGEST_HEAD - 1)];
    uint64_t bound = row_measure(column->row, column->measure, unread);
    return top < UINT32_MAX ? MIN(bound, top) : bound;
}

uint32_t descent_step(struct descent *descent)
{
    const struct column *column = descent->column;
    if (column->digest && !descent->marks && descent->read_head < DIGEST_HEAD)
        return column->digest->head[descent->read_head++];
    if (!descent->in_tree) {
        descent->in_tree = true;
        open_node(descent, column_height(column) + 1, 0);
        return ROW_ABSENT;
    }
    uint32_t item = ~queue_pop(&descent->frontier);
    uint32_t height = item >> POSITION_BITS, at = item & ((1U << POSITION_BITS) - 1);
    if (height)
        open_node(descent, height, at);
    return height ? ROW_ABSENT : at;
}
