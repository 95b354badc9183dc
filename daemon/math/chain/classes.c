// Tarjan's strongly connected components, without recursion. Rows that back off lead to one extra
// node, the hub, which leads on at no cost in steps: the graph stays as sparse as the matrix.
#include "daemon/math/chain/classes.h"

struct node {
    uint32_t order, low; // when the traversal came here, from 1, and the earliest that it leads to
    uint32_t parent, next_edge;
    uint32_t depth; // in steps from the root of the traversal
    uint32_t group; // from 1; 0 while on the stack
};

struct traversal {
    const struct matrix *matrix;
    uint32_t hub, visited, class_count;
    struct node *nodes;
    ARRAY(uint32_t) hub_edges, stack;
};

struct edges {
    const uint32_t *to;
    size_t count; // with the one to the hub, which is the last
    uint32_t length;
    bool backs_off;
};

static struct edges traversal_edges(const struct traversal *traversal, uint32_t from)
{
    const struct matrix *matrix = traversal->matrix;
    if (from == traversal->hub)
        return (struct edges){traversal->hub_edges.items, traversal->hub_edges.count, 0, false};
    bool backs_off = matrix_backoff_share(matrix, from) > 0;
    size_t start = matrix->row_start[from];
    return (struct edges){matrix->column + start, matrix->row_start[from + 1] - start + backs_off,
                          1, backs_off};
}

static uint32_t edge_target(const struct traversal *traversal, struct edges edges, size_t edge)
{
    return edges.backs_off && edge + 1 == edges.count ? traversal->hub : edges.to[edge];
}

static void traversal_enter(struct traversal *traversal, uint32_t id, uint32_t parent,
                            uint32_t depth)
{
    uint32_t order = ++traversal->visited;
    traversal->nodes[id] =
        (struct node){.order = order, .low = order, .parent = parent, .depth = depth};
    ARRAY_PUSH(traversal->stack, id);
}

static void traversal_leave(struct traversal *traversal, uint32_t id)
{
    struct node *node = &traversal->nodes[id], *parent = &traversal->nodes[node->parent];
    parent->low = MIN(parent->low, node->low);
    if (node->low != node->order)
        return;
    traversal->class_count++;
    while (!node->group)
        traversal->nodes[traversal->stack.items[--traversal->stack.count]].group =
            traversal->class_count;
}

static void traversal_from(struct traversal *traversal, uint32_t root)
{
    traversal_enter(traversal, root, root, 0);
    for (uint32_t id = root; !traversal->nodes[root].group;) {
        struct node *node = &traversal->nodes[id];
        struct edges edges = traversal_edges(traversal, id);
        if (node->next_edge == edges.count) {
            traversal_leave(traversal, id);
            id = node->parent;
            continue;
        }
        uint32_t to = edge_target(traversal, edges, node->next_edge++);
        if (!traversal->nodes[to].order) {
            traversal_enter(traversal, to, id, node->depth + edges.length);
            id = to;
        } else if (!traversal->nodes[to].group) {
            node->low = MIN(node->low, traversal->nodes[to].order);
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

// The period divides the amount by which each edge within the class misses the traversal's depths.
static void class_add_edges(struct chain_class *group, const struct traversal *traversal,
                            uint32_t id)
{
    const struct node *from = &traversal->nodes[id];
    struct edges edges = traversal_edges(traversal, id);
    for (size_t i = 0; i < edges.count; i++) {
        const struct node *to = &traversal->nodes[edge_target(traversal, edges, i)];
        uint64_t miss = (uint64_t)llabs((long long)from->depth + edges.length - to->depth);
        if (to->group != from->group)
            group->closed = false;
        else if (group->period != 1)
            group->period = (uint32_t)greatest_common_divisor(miss, group->period);
    }
}

static struct classes classes_collect(const struct traversal *traversal)
{
    uint32_t size = traversal->matrix->size;
    struct classes classes = {.states = mem_new(size, sizeof(uint32_t)),
                              .place = mem_new(size, sizeof(uint32_t))};
    ARRAY_RESERVE(classes.list, traversal->class_count);
    while (classes.list.count < traversal->class_count)
        classes.list.items[classes.list.count++] = (struct chain_class){.closed = true};
    for (uint32_t id = 0; id <= size; id++) {
        struct chain_class *group = &classes.list.items[traversal->nodes[id].group - 1];
        class_add_edges(group, traversal, id);
        if (id != traversal->hub)
            classes.place[id] = group->size++;
    }
    const uint32_t *next = classes.states;
    ARRAY_EACH (group, classes.list) {
        group->states = next;
        next += group->size;
        classes.closed_count += group->closed;
    }
    for (uint32_t id = 0; id < size; id++) {
        const struct chain_class *group = &classes.list.items[traversal->nodes[id].group - 1];
        classes.states[group->states - classes.states + classes.place[id]] = id;
    }
    return classes;
}

struct classes classes_find(const struct matrix *matrix)
{
    struct traversal traversal = {.matrix = matrix, .hub = matrix->size};
    traversal.nodes = mem_new((size_t)matrix->size + 1, sizeof *traversal.nodes);
    for (uint32_t id = 0; id < matrix->size; id++)
        if (matrix->backoff[id] > 0)
            ARRAY_PUSH(traversal.hub_edges, id);
    for (uint32_t id = 0; id <= matrix->size; id++)
        if (!traversal.nodes[id].order)
            traversal_from(&traversal, id);
    struct classes classes = classes_collect(&traversal);
    ARRAY_FREE(traversal.hub_edges);
    ARRAY_FREE(traversal.stack);
    free(traversal.nodes);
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
