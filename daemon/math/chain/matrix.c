#include "daemon/math/chain/matrix.h"

#include <math.h>

#include "common/base/cancel.h"
#include "common/base/mem.h"
#include "daemon/math/chain/dense.h"

static const double MAX_SKIP_ERROR = 1e-11;

struct matrix *matrix_new(uint32_t size, size_t entries)
{
    struct matrix *matrix = NEW(struct matrix);
    matrix->size = size;
    matrix->row_start = mem_new((size_t)size + 1, sizeof *matrix->row_start);
    matrix->column = mem_new(entries, sizeof *matrix->column);
    matrix->p = mem_new(entries, sizeof *matrix->p);
    matrix->backoff = mem_new(size, sizeof *matrix->backoff);
    return matrix;
}

void matrix_free(struct matrix *matrix)
{
    if (!matrix)
        return;
    free(matrix->row_start);
    free(matrix->column);
    free(matrix->p);
    free(matrix->backoff);
    free(matrix->ending);
    free(matrix);
}

void matrix_restart(struct matrix *matrix, const double *start, const double *ending)
{
    matrix->ending = mem_copy(ending, matrix->size, sizeof *ending);
    mem_move(matrix->backoff, start, matrix->size * sizeof *start);
    for (uint32_t state = 0; state < matrix->size; state++) {
        if (matrix_row_is_empty(matrix, state))
            matrix->ending[state] = 1;
        for (size_t e = matrix->row_start[state]; e < matrix->row_start[state + 1]; e++)
            matrix->p[e] *= 1 - ending[state];
    }
}

struct matrix *matrix_restrict(const struct matrix *matrix, const uint32_t *states, uint32_t count,
                               const uint32_t *place)
{
    size_t room = 0, used = 0;
    for (uint32_t i = 0; i < count; i++)
        room += matrix->row_start[states[i] + 1] - matrix->row_start[states[i]];
    struct matrix *block = matrix_new(count, room);
    block->ending = mem_new(count, sizeof *block->ending);
    for (uint32_t i = 0; i < count; i++) {
        for (size_t e = matrix->row_start[states[i]]; e < matrix->row_start[states[i] + 1]; e++) {
            uint32_t to = place[matrix->column[e]];
            if (to < count && states[to] == matrix->column[e]) {
                block->column[used] = to;
                block->p[used++] = matrix->p[e];
            }
        }
        block->row_start[i + 1] = used;
        block->backoff[i] = matrix->backoff[states[i]];
        block->ending[i] = matrix_backoff_share(matrix, states[i]);
    }
    return block;
}

void matrix_expect(const struct matrix *matrix, const double *from, double *restrict to)
{
    double backed_off = vector_dot(matrix->backoff, from, matrix->size);
    for (uint32_t state = 0; state < matrix->size; state++) {
        double sum = matrix_backoff_share(matrix, state) * backed_off;
        for (size_t e = matrix->row_start[state]; e < matrix->row_start[state + 1]; e++)
            sum += matrix->p[e] * from[matrix->column[e]];
        to[state] = sum;
    }
}

void matrix_step(const struct matrix *matrix, const double *from, double *restrict to)
{
    memset(to, 0, matrix->size * sizeof *to);
    double backed_off = 0;
    for (uint32_t state = 0; state < matrix->size; state++) {
        double mass = from[state];
        if (mass == 0)
            continue;
        backed_off += mass * matrix_backoff_share(matrix, state);
        for (size_t e = matrix->row_start[state]; e < matrix->row_start[state + 1]; e++)
            to[matrix->column[e]] += mass * matrix->p[e];
    }
    for (uint32_t state = 0; state < matrix->size; state++)
        to[state] += backed_off * matrix->backoff[state];
}

// Takes at most `budget` steps, and returns how many of `steps` remain. Brent's method finds a
// repeat. A step never moves two distributions apart, so each cycle skipped errs by no more than
// the first one missed its start by.
static uint64_t advance_by_steps(const struct matrix *matrix, double *distribution, uint64_t steps,
                                 double budget)
{
    size_t size = matrix->size;
    double *previous = mem_new(size, sizeof *previous);
    double *mark = mem_copy(distribution, size, sizeof *mark);
    for (uint64_t taken = 1, cycle = 1; steps && (double)taken <= budget && !cancel_requested();
         taken++, cycle++) {
        memcpy(previous, distribution, size * sizeof *previous);
        matrix_step(matrix, previous, distribution);
        vector_normalise(distribution, size);
        steps--;
        uint64_t cycles = steps / cycle;
        if (2 * vector_distance(distribution, mark, size) * (double)cycles <= MAX_SKIP_ERROR)
            steps %= cycle;
        if ((taken & (taken - 1)) == 0) {
            memcpy(mark, distribution, size * sizeof *mark);
            cycle = 0;
        }
    }
    free(previous);
    free(mark);
    return steps;
}

static void advance_by_squaring(const struct matrix *matrix, double *distribution, uint64_t steps)
{
    size_t size = matrix->size;
    double *previous = mem_new(size, sizeof *previous);
    double *power = dense_from_matrix(matrix);
    for (; steps; steps /= 2) {
        if (steps % 2) {
            memcpy(previous, distribution, size * sizeof *previous);
            dense_step(power, size, previous, distribution);
        }
        double *square = steps > 1 ? dense_multiply(power, power, size) : NULL;
        free(power);
        power = square;
    }
    free(previous);
    free(power);
}

void matrix_advance(const struct matrix *matrix, double *distribution, uint64_t steps)
{
    // Step, in the hope of a repeat, for about as long as squaring would take.
    double squaring = pow(matrix->size, 3) * log2((double)steps + 1) / 4;
    double budget = matrix->size > MAX_DENSE_STATES ? INFINITY : squaring / matrix_work(matrix);
    steps = advance_by_steps(matrix, distribution, steps, budget);
    if (steps && !cancel_requested())
        advance_by_squaring(matrix, distribution, steps);
}
