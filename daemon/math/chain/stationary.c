#include "daemon/math/chain/stationary.h"

#include <float.h>

#include "common/base/cancel.h"
#include "daemon/math/chain/dense.h"

// Grassmann, Taksar and Heyman (1985): Gaussian elimination that never subtracts, and so stays
// accurate however slowly the chain mixes.
void stationary_solve(const struct matrix *block, double *stationary)
{
    size_t size = block->size;
    double *dense = dense_from_matrix(block), *leaving = mem_new(size, sizeof *leaving);
    for (size_t last = size - 1; last > 0; last--) {
        double *row = dense + last * size;
        leaving[last] = MAX(vector_sum(row, last), DBL_MIN);
        vector_scale(row, 1 / leaving[last], last);
        for (size_t i = 0; i < last; i++)
            if (dense[i * size + last] != 0)
                vector_add(dense + i * size, dense[i * size + last], row, last);
    }
    stationary[0] = 1;
    for (size_t next = 1; next < size; next++) {
        double arriving = 0;
        for (size_t i = 0; i < next; i++)
            arriving += stationary[i] * dense[i * size + next];
        stationary[next] = arriving / leaving[next];
        vector_scale(stationary, 1 / (1 + stationary[next]), next + 1);
    }
    free(dense);
    free(leaving);
}

// The probability of moving to another state, or of backing off.
static double row_leaving(const struct matrix *block, uint32_t state)
{
    double leaving = matrix_backoff_share(block, state);
    for (size_t e = block->row_start[state]; e < block->row_start[state + 1]; e++)
        leaving += block->column[e] == state ? 0 : block->p[e];
    return MAX(leaving, 1e-150);
}

// A Gauss-Seidel sweep: each state in turn passes on the mass that waits there, and `visits` is
// how long that mass would have stayed. A tenth is held back, which breaks any period.
static void stationary_sweep(const struct matrix *block, const double *leaving, double *waiting,
                             double *visits)
{
    double backed_off = 0;
    for (uint32_t state = 0; state < block->size; state++) {
        double held = 0.1 * waiting[state], flow = (waiting[state] - held) / leaving[state];
        backed_off += flow * matrix_backoff_share(block, state);
        for (size_t e = block->row_start[state]; e < block->row_start[state + 1]; e++)
            waiting[block->column[e]] += flow * block->p[e];
        waiting[state] = held;
        visits[state] = flow;
    }
    vector_add(waiting, backed_off, block->backoff, block->size);
    vector_normalise(waiting, block->size);
    vector_normalise(visits, block->size);
}

static bool stationary_iterate(const struct matrix *block, uint64_t sweeps, double *stationary)
{
    size_t size = block->size;
    double *leaving = mem_new(3 * size, sizeof *leaving);
    double *waiting = leaving + size, *previous = waiting + size;
    for (uint32_t state = 0; state < size; state++) {
        leaving[state] = row_leaving(block, state);
        waiting[state] = block->backoff[state] + 1e-9 / (double)size;
    }
    bool settled = false;
    for (uint64_t sweep = 0; sweep < sweeps && !settled && !cancel_requested(); sweep++) {
        memcpy(previous, stationary, size * sizeof *previous);
        stationary_sweep(block, leaving, waiting, stationary);
        settled = vector_distance(previous, stationary, size) < 1e-14;
    }
    free(leaving);
    return settled;
}

// Gives each closed class its own stationary distribution.
static bool stationary_within_classes(const struct matrix *matrix, const struct classes *classes,
                                      struct effort effort, double *stationary)
{
    bool exact = true;
    ARRAY_EACH (group, classes->list) {
        if (!group->closed)
            continue;
        struct matrix *block = classes_block(classes, group, matrix);
        double *shares = mem_new(group->size, sizeof *shares);
        if (group->size <= effort.dense_states)
            stationary_solve(block, shares);
        else
            exact &= stationary_iterate(block, effort.steps, shares);
        for (uint32_t i = 0; i < group->size; i++)
            stationary[group->states[i]] = shares[i];
        free(shares);
        matrix_free(block);
    }
    return exact;
}

// The chain that starts again whenever it enters a closed class. It has one closed class itself.
static struct matrix *matrix_restarting(const struct matrix *matrix, const struct classes *classes)
{
    struct matrix *result = matrix_new(matrix->size, matrix->row_start[matrix->size]);
    result->ending = mem_new(matrix->size, sizeof *result->ending);
    bool *closed = mem_new(matrix->size, sizeof *closed);
    ARRAY_EACH (group, classes->list)
        for (uint32_t i = 0; i < group->size; i++)
            closed[group->states[i]] = group->closed;
    for (uint32_t state = 0; state < matrix->size; state++) {
        size_t from = matrix->row_start[state], to = result->row_start[state];
        size_t count = closed[state] ? 0 : matrix->row_start[state + 1] - from;
        memcpy(result->column + to, matrix->column + from, count * sizeof *result->column);
        memcpy(result->p + to, matrix->p + from, count * sizeof *result->p);
        result->row_start[state + 1] = to + count;
        result->backoff[state] = matrix->backoff[state];
        result->ending[state] = closed[state] ? 1 : matrix_backoff_share(matrix, state);
    }
    free(closed);
    return result;
}

// The chance of ending in a class is in proportion to how often the restarting chain enters it.
static bool stationary_weigh_classes(const struct matrix *matrix, const struct classes *classes,
                                     struct effort effort, double *stationary)
{
    struct matrix *restarting = matrix_restarting(matrix, classes);
    struct classes restarting_classes = classes_find(restarting);
    double *entries = mem_new(matrix->size, sizeof *entries);
    bool exact = stationary_within_classes(restarting, &restarting_classes, effort, entries);
    ARRAY_EACH (group, classes->list) {
        double weight = 0;
        for (uint32_t i = 0; i < group->size; i++)
            weight += entries[group->states[i]];
        for (uint32_t i = 0; i < group->size; i++)
            stationary[group->states[i]] *= weight;
    }
    vector_normalise(stationary, matrix->size);
    free(entries);
    classes_free(&restarting_classes);
    matrix_free(restarting);
    return exact;
}

bool stationary_find(const struct matrix *matrix, const struct classes *classes,
                     struct effort effort, double *stationary)
{
    bool exact = stationary_within_classes(matrix, classes, effort, stationary);
    if (classes->closed_count > 1)
        exact &= stationary_weigh_classes(matrix, classes, effort, stationary);
    return exact;
}
