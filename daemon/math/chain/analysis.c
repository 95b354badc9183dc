#include "daemon/math/chain/analysis.h"

#include <math.h>

#include "daemon/math/chain/dense.h"
#include "daemon/math/chain/lambda2.h"
#include "daemon/math/chain/mixing.h"
#include "daemon/math/chain/stationary.h"

enum { MIN_STEPS = 300 };
static const double MULTIPLICATIONS = 5e8; // for each figure, unless that is under MIN_STEPS

// However the states fall into classes, their dense work adds up to at most MAX_DENSE_STATES³.
static struct effort effort_for(const struct matrix *matrix)
{
    return (struct effort){
        .steps = (uint64_t)MAX(MIN_STEPS, MULTIPLICATIONS / matrix_work(matrix)),
        .dense_states = (uint32_t)sqrt(pow(MAX_DENSE_STATES, 3) / matrix->size),
    };
}

static double entropy_term(double p)
{
    return p > 0 ? -p * log2(p) : 0;
}

// That of the row's share of the back-off distribution, corrected where the row has entries.
static double row_entropy(const struct matrix *matrix, uint32_t state, double backoff_bits)
{
    double share = matrix_backoff_share(matrix, state);
    double bits = share * backoff_bits + entropy_term(share);
    for (size_t e = matrix->row_start[state]; e < matrix->row_start[state + 1]; e++) {
        double backed_off = share * matrix->backoff[matrix->column[e]];
        bits += entropy_term(matrix->p[e] + backed_off) - entropy_term(backed_off);
    }
    return MAX(bits, 0);
}

static double entropy_rate(const struct matrix *matrix, const double *stationary)
{
    double rate = 0, backoff_bits = 0;
    for (uint32_t state = 0; state < matrix->size; state++)
        backoff_bits += entropy_term(matrix->backoff[state]);
    for (uint32_t state = 0; state < matrix->size; state++)
        rate += stationary[state] * row_entropy(matrix, state, backoff_bits);
    return rate;
}

// For a matrix whose states are all part of the chain.
static struct analysis analyse(const struct matrix *matrix)
{
    struct effort effort = effort_for(matrix);
    struct classes classes = classes_find(matrix);
    struct analysis result = {.stationary = mem_new(matrix->size, sizeof(double)),
                              .unique = classes.closed_count == 1,
                              .closed_classes = classes.closed_count,
                              .period = classes_period(&classes),
                              .lambda2 = 1,
                              .mixing_time = -1};
    result.stationary_estimated = !stationary_find(matrix, &classes, effort, result.stationary);
    result.entropy_rate = entropy_rate(matrix, result.stationary);
    if (result.unique && result.period == 1) {
        result.lambda2_estimated = !lambda2_find(matrix, &classes, effort, &result.lambda2);
        result.mixing_time_estimated =
            !mixing_find(matrix, result.stationary, result.lambda2, effort, &result.mixing_time) ||
            result.stationary_estimated;
    }
    classes_free(&classes);
    return result;
}

// Lists the states that are part of the chain, notes the place of each, and returns their number.
static uint32_t find_members(const struct matrix *matrix, uint32_t *members, uint32_t *place)
{
    bool *entered = mem_new(matrix->size, sizeof *entered);
    for (size_t e = 0; e < matrix->row_start[matrix->size]; e++)
        entered[matrix->column[e]] = true;
    uint32_t count = 0;
    for (uint32_t state = 0; state < matrix->size; state++) {
        place[state] = count;
        if (entered[state] || matrix->backoff[state] > 0 || !matrix_row_is_empty(matrix, state))
            members[count++] = state;
    }
    free(entered);
    return count;
}

size_t chain_analysis_bytes(const struct matrix *matrix)
{
    enum { VECTORS = 48, SPARSE_COPIES = 3, DENSE_WORKSPACES = 4 };
    size_t size = matrix->size, dense = MIN(size, effort_for(matrix).dense_states);
    size_t square = dense * dense * sizeof(double);
    size_t powers = dense == size ? MIN(MIXING_SQUARES_BYTES, 64 * square) : 0;
    return SPARSE_COPIES * matrix->row_start[size] * (sizeof *matrix->column + sizeof *matrix->p) +
           VECTORS * size * sizeof(double) + DENSE_WORKSPACES * square + powers;
}

struct analysis chain_analyse(const struct matrix *matrix)
{
    uint32_t *members = mem_new(2 * (size_t)matrix->size, sizeof *members);
    uint32_t *place = members + matrix->size, count = find_members(matrix, members, place);
    struct matrix *chain = matrix_restrict(matrix, members, count, place);
    struct analysis result = analyse(chain);
    double *stationary = mem_new(matrix->size, sizeof *stationary);
    for (uint32_t i = 0; i < count; i++)
        stationary[members[i]] = result.stationary[i];
    free(result.stationary);
    result.stationary = stationary;
    matrix_free(chain);
    free(members);
    return result;
}
