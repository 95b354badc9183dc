#include "daemon/math/ranking.h"

#include <math.h>

#include "common/base/heap.h"

enum { SHORT_RANKING = 32 };

double ranking_floor(const struct ranking *ranking)
{
    if (ranking->k == 0)
        return INFINITY;
    return ranking->best.count < ranking->k ? 0 : ranking->best.items[0].p;
}

static bool is_less_likely(const void *a, const void *b)
{
    return ((const struct ranked *)a)->p < ((const struct ranked *)b)->p;
}

static const struct heap_type least_first = {sizeof(struct ranked), is_less_likely, NULL};

void ranking_offer(struct ranking *ranking, symbol_id id, double p)
{
    if (!(p > ranking_floor(ranking)))
        return;
    struct ranked item = {id, p};
    if (ranking->best.count == ranking->k) {
        heap_sift_down(least_first, ranking->best.items, ranking->k, 0, &item);
        return;
    }
    // A short ranking gets all its room at once.
    ARRAY_RESERVE(ranking->best, ranking->best.count ? 1 : MIN(ranking->k, SHORT_RANKING));
    heap_sift_up(least_first, ranking->best.items, ranking->best.count++, &item);
}

void ranking_sort(struct ranking *ranking)
{
    if (ranking->sorted)
        return;
    ranking->sorted = true;
    struct ranked *heap = ranking->best.items;
    for (size_t count = ranking->best.count; count > 1; count--) {
        struct ranked least = heap[0], last = heap[count - 1];
        heap_sift_down(least_first, heap, count - 1, 0, &last);
        heap[count - 1] = least;
    }
}

static int compare_ids(const void *left, const void *right)
{
    symbol_id a = ((const struct ranked *)left)->id, b = ((const struct ranked *)right)->id;
    return (a > b) - (a < b);
}

void ranking_append(struct ranking *ranking, struct ranking *more)
{
    if (!more->best.count)
        return;
    ranking_sort(ranking);
    ranking_sort(more);
    size_t count = ranking->best.count;
    struct ranked *own = mem_new(count, sizeof *own);
    mem_move(own, ranking->best.items, count * sizeof *own);
    qsort(own, count, sizeof *own, compare_ids);
    ARRAY_EACH (ranked, more->best)
        if (ranking->best.count < ranking->k &&
            !bsearch(ranked, own, count, sizeof *own, compare_ids))
            ARRAY_PUSH(ranking->best, *ranked);
    free(own);
}
