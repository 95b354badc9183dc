// Tarjan's strongly connected components, without recursion. Rows that back off lead to one extra
// node, the hub, which leads on at no cost in steps: the graph stays as sparse as the matrix.
#include "daemon/math/chain/classes.h"

struct node {
    uint32_t order, low; // when the search came here, from 1, and the earliest that it leads to
    uint32_t parent, next_edge;
    uint32_t depth; // in steps from the root of the search
    uint32_t group; // from 1; 0 while on the stack
};

struct search {
    const struct matrix *matrix;
    uint32_t hub, visited, class_count;
    struct node *nodes;
    ARRAY(uint32_t) hub_edges, stack;
};

struct edges {
    const uint32_t *to;
    size_t count;
    uint32_t length;
};

static struct edges search_edges(const struct search *search, uint32_t from)
{
    const struct matrix *matrix = search->matrix;
    if (from == search->hub)
        return (struct edges){search->hub_edges.items, search->hub_edges.count, 0};
    if (matrix_backs_off(matrix, from))
        return (struct edges){&search->hub, 1, 1};
    size_t start = matrix->row_start[from];
    return (struct edges){matrix->column + start, matrix->row_start[from + 1] - start, 1};
}

static void search_enter(struct search *search, uint32_t id, uint32_t parent, uint32_t depth)
{
    uint32_t order = ++search->visited;
    search->nodes[id] =
        (struct node){.order = order, .low = order, .parent = parent, .depth = depth};
    ARRAY_PUSH(search->stack, id);
}

static void search_leave(struct search *search, uint32_t id)
{
    struct node *node = &search->nodes[id], *parent = &search->nodes[node->parent];
    parent->low = MIN(parent->low, node->low);
    if (node->low != node->order)
        return;
    search->class_count++;
    while (!node->group)
        search->nodes[search->stack.items[--search->stack.count]].group = search->class_count;
}

static void search_from(struct search *search, uint32_t root)
{
    search_enter(search, root, root, 0);
    for (uint32_t id = root; !search->nodes[root].group;) {
        struct node *node = &search->nodes[id];
        struct edges edges = search_edges(search, id);
        if (node->next_edge == edges.count) {
            search_leave(search, id);
            id = node->parent;
            continue;
        }
        uint32_t to = edges.to[node->next_edge++];
        if (!search->nodes[to].order) {
            search_enter(search, to, id, node->depth + edges.length);
            id = to;
        } else if (!search->nodes[to].group) {
            node->low = MIN(node->low, search->nodes[to].order);
        }
    }
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// The period divides the amount by which each edge within the class misses the search's depths.
static void class_add_edges(struct chain_class *group, const struct search *search, uint32_t id)
{
    const struct node *from = &search->nodes[id];
    struct edges edges = search_edges(search, id);
    for (size_t i = 0; i < edges.count; i++) {
        const struct node *to = &search->nodes[edges.to[i]];
        uint64_t miss = (uint64_t)llabs((long long)from->depth + edges.length - to->depth);
        if (to->group != from->group)
            group->closed = false;
        else if (group->period != 1)
            group->period = (uint32_t)greatest_common_divisor(miss, group->period);
    }
}

static struct classes classes_collect(const struct search *search)
{
    uint32_t size = search->matrix->size;
    struct classes classes = {.states = mem_new(size, sizeof(uint32_t)),
                              .place = mem_new(size, sizeof(uint32_t))};
    ARRAY_RESERVE(classes.list, search->class_count);
    while (classes.list.count < search->class_count)
        classes.list.items[classes.list.count++] = (struct chain_class){.closed = true};
    for (uint32_t id = 0; id <= size; id++) {
        struct chain_class *group = &classes.list.items[search->nodes[id].group - 1];
        class_add_edges(group, search, id);
        if (id != search->hub)
            classes.place[id] = group->size++;
    }
    const uint32_t *next = classes.states;
    ARRAY_EACH (group, classes.list) {
        group->states = next;
        next += group->size;
        classes.closed_count += group->closed;
    }
    for (uint32_t id = 0; id < size; id++) {
        const struct chain_class *group = &classes.list.items[search->nodes[id].group - 1];
        classes.states[group->states - classes.states + classes.place[id]] = id;
    }
    return classes;
}

struct classes classes_find(const struct matrix *matrix)
{
    struct search search = {.matrix = matrix, .hub = matrix->size};
    search.nodes = mem_new((size_t)matrix->size + 1, sizeof *search.nodes);
    for (uint32_t id = 0; id < matrix->size; id++)
        if (matrix->backoff[id] > 0)
            ARRAY_PUSH(search.hub_edges, id);
    for (uint32_t id = 0; id <= matrix->size; id++)
        if (!search.nodes[id].order)
            search_from(&search, id);
    struct classes classes = classes_collect(&search);
    ARRAY_FREE(search.hub_edges);
    ARRAY_FREE(search.stack);
    free(search.nodes);
    return classes;
}

uint64_t classes_period(const struct classes *classes)
{
    uint64_t period = 1;
    ARRAY_EACH (group, classes->list) {
        if (!group->closed)
            continue;
        uint64_t factor = group->period / greatest_common_divisor(group->period, period);
        if (__builtin_mul_overflow(period, factor, &period) || period > INT64_MAX)
            return INT64_MAX;
    }
    return period;
}

void classes_free(struct classes *classes)
{
    ARRAY_FREE(classes->list);
    free(classes->states);
    free(classes->place);
}

struct matrix *classes_block(const struct classes *classes, const struct chain_class *group,
                             const struct matrix *matrix)
{
    return matrix_restrict(matrix, group->states, group->size, classes->place);
}
