// Write d(x, t) for the distance from stationarity t steps after the start x. It never grows with
// t, and by convexity d(x, t + 1) <= Σ P(x, y) d(y, t). So following a few common states bounds
// all the others, and only those whose bound is too high need following themselves.
#include "daemon/math/chain/mixing.h"

#include <math.h>

#include "common/base/cancel.h"
#include "common/base/mem.h"
#include "daemon/math/chain/dense.h"

enum { COMMON_STARTS = 16, STARTS_AT_ONCE = 8, MAX_DOUBLINGS = 62 };
static const double MIXED = 0.25 + 1e-12; // exactly 1/4 counts, however it rounds

struct start {
    uint32_t state;
    double_array distance; // d(state, t) for each t followed
};

struct mixing {
    const struct matrix *matrix;
    const double *stationary;
    int64_t steps_left;
    size_t time;     // the slowest start so far
    double unmixed;  // the distance of a start that there were too few steps to finish
    double *bound;   // for each state, how suspect it is; 0 once it is followed
    double *vectors; // room for two
    ARRAY(struct start) followed;
};

static bool has_steps(const struct mixing *mixing)
{
    return mixing->steps_left > 0 && !cancel_requested();
}

static void mixing_follow(struct mixing *mixing, uint32_t state)
{
    size_t size = mixing->matrix->size;
    struct start start = {.state = state};
    memset(mixing->vectors, 0, size * sizeof(double));
    mixing->vectors[state] = 1;
    for (size_t t = 0;; t++, mixing->steps_left--) {
        double *now = mixing->vectors + t % 2 * size, *next = mixing->vectors + (t + 1) % 2 * size;
        double distance = vector_distance(now, mixing->stationary, size);
        ARRAY_PUSH(start.distance, distance);
        if ((distance <= MIXED && t >= mixing->time) || !has_steps(mixing)) {
            mixing->unmixed = t >= mixing->time ? distance : 0;
            mixing->time = MAX(mixing->time, t);
            break;
        }
        matrix_step(mixing->matrix, now, next);
    }
    ARRAY_PUSH(mixing->followed, start);
}

static uint32_t vector_largest(const double *vector, uint32_t size)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < size; i++)
        best = vector[i] > vector[best] ? i : best;
    return best;
}

// Follows up to `count` states, from the highest `bound` down to `floor`.
static void mixing_follow_highest(struct mixing *mixing, int count, double floor)
{
    for (; count > 0 && has_steps(mixing); count--) {
        uint32_t state = vector_largest(mixing->bound, mixing->matrix->size);
        if (mixing->bound[state] <= floor)
            return;
        mixing->bound[state] = 0;
        mixing_follow(mixing, state);
    }
}

// Sets `bound` to upper bounds on d(x, time), and returns the highest.
static double mixing_bound(struct mixing *mixing)
{
    uint32_t size = mixing->matrix->size;
    for (uint32_t state = 0; state < size; state++)
        mixing->bound[state] = 1 - mixing->stationary[state];
    for (size_t t = 1; t <= mixing->time && !cancel_requested(); t++, mixing->steps_left--) {
        memcpy(mixing->vectors, mixing->bound, size * sizeof(double));
        matrix_expect(mixing->matrix, mixing->vectors, mixing->bound);
        ARRAY_EACH (start, mixing->followed) {
            double known = start->distance.items[MIN(t, start->distance.count - 1)];
            mixing->bound[start->state] = MIN(mixing->bound[start->state], known);
        }
    }
    return mixing->bound[vector_largest(mixing->bound, size)];
}

static bool mixing_search(struct mixing *mixing)
{
    memcpy(mixing->bound, mixing->stationary, mixing->matrix->size * sizeof(double));
    mixing_follow_highest(mixing, COMMON_STARTS, 0);
    while (has_steps(mixing)) {
        if (mixing_bound(mixing) <= MIXED)
            return true;
        mixing_follow_highest(mixing, STARTS_AT_ONCE, MIXED);
    }
    return false;
}

static bool mixing_by_steps(const struct matrix *matrix, const double *stationary, double lambda2,
                            uint64_t steps, int64_t *time)
{
    struct mixing mixing = {
        .matrix = matrix, .stationary = stationary, .steps_left = (int64_t)steps};
    mixing.bound = mem_new(3 * (size_t)matrix->size, sizeof(double));
    mixing.vectors = mixing.bound + matrix->size;
    bool exact = mixing_search(&mixing);
    *time = (int64_t)mixing.time;
    if (mixing.unmixed > MIXED)
        *time += (int64_t)ceil(log(MIXED / mixing.unmixed) / log(MIN(lambda2, 1 - 1e-15)));
    ARRAY_EACH (start, mixing.followed)
        ARRAY_FREE(start->distance);
    ARRAY_FREE(mixing.followed);
    free(mixing.bound);
    return exact;
}

static bool power_is_mixed(const double *power, const double *stationary, size_t size)
{
    for (size_t state = 0; state < size; state++)
        if (vector_distance(power + state * size, stationary, size) > MIXED)
            return false;
    return true;
}

// Sets `squares[bit]` from the one before it, and frees the one that is too far back to keep.
static void square(const struct matrix *matrix, double **squares, int bit)
{
    size_t size = matrix->size,
           kept = MAX(2, MIXING_SQUARES_BYTES / (size * size * sizeof(double)));
    squares[bit] =
        bit ? dense_multiply(squares[bit - 1], squares[bit - 1], size) : dense_from_matrix(matrix);
    if ((size_t)bit >= kept) {
        free(squares[(size_t)bit - kept]);
        squares[(size_t)bit - kept] = NULL;
    }
}

// Takes P to the power of 2^bit, working it out again if it was not kept.
static double *take_square(const struct matrix *matrix, double **squares, int bit)
{
    for (int next = squares[bit] ? bit + 1 : 0; next <= bit; next++)
        square(matrix, squares, next);
    double *taken = squares[bit];
    squares[bit] = NULL;
    return taken;
}

// Squares P until it has mixed, then finds the last power that has not, a bit at a time.
static bool mixing_by_squaring(const struct matrix *matrix, const double *stationary, int64_t *time)
{
    size_t size = matrix->size;
    double *squares[MAX_DOUBLINGS + 1] = {dense_from_matrix(matrix)};
    int top = 0;
    for (; top < MAX_DOUBLINGS && !power_is_mixed(squares[top], stationary, size); top++)
        square(matrix, squares, top + 1);
    free(squares[top]);
    *time = top ? ((int64_t)1 << (top - 1)) + 1 : 1;
    double *unmixed = top ? take_square(matrix, squares, top - 1) : NULL;
    for (int bit = top - 2; bit >= 0; bit--) {
        double *factor = take_square(matrix, squares, bit);
        double *later = dense_multiply(unmixed, factor, size);
        bool mixed = power_is_mixed(later, stationary, size);
        free(mixed ? later : unmixed);
        free(factor);
        unmixed = mixed ? unmixed : later;
        *time += (int64_t)!mixed << bit;
    }
    free(unmixed);
    return top < MAX_DOUBLINGS;
}

bool mixing_find(const struct matrix *matrix, const double *stationary, double lambda2,
                 struct effort effort, int64_t *time)
{
    if (matrix->size > effort.dense_states)
        return mixing_by_steps(matrix, stationary, lambda2, effort.steps, time);
    // Step for no longer than a few squarings would take.
    uint64_t steps = MIN(effort.steps, (uint64_t)(pow(matrix->size, 3) / matrix_work(matrix)) + 1);
    return mixing_by_steps(matrix, stationary, lambda2, steps, time) || cancel_requested() ||
           mixing_by_squaring(matrix, stationary, time);
}
