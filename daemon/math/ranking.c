#include "daemon/math/ranking.h"

#include <math.h>

double ranking_floor(const struct ranking *ranking)
{
    if (ranking->k == 0)
        return INFINITY;
    return ranking->best.count < ranking->k ? 0 : ranking->best.items[0].p;
}

// Puts `item` in the place of the heap's top.
static void sift_down(struct ranked *heap, size_t count, struct ranked item)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count && heap[child + 1].p < heap[child].p)
            child++;
        if (item.p <= heap[child].p)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = item;
}

void ranking_offer(struct ranking *ranking, symbol_id id, double p)
{
    if (!(p > ranking_floor(ranking)))
        return;
    struct ranked item = {id, p};
    if (ranking->best.count == ranking->k) {
        sift_down(ranking->best.items, ranking->k, item);
        return;
    }
    ARRAY_RESERVE(ranking->best, 1);
    struct ranked *heap = ranking->best.items;
    size_t at = ranking->best.count++;
    for (; at && heap[(at - 1) / 2].p > p; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

void ranking_sort(struct ranking *ranking)
{
    struct ranked *heap = ranking->best.items;
    for (size_t count = ranking->best.count; count > 1; count--) {
        struct ranked least = heap[0];
        sift_down(heap, count - 1, heap[count - 1]);
        heap[count - 1] = least;
    }
}
