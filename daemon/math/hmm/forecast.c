#include "daemon/math/hmm/forecast.h"

#include <math.h>

#include "common/base/cancel.h"
#include "daemon/math/hmm/derived.h"
#include "daemon/math/hmm/moments.h"

// A power of the transition matrix: some number of steps, as one.
struct power {
    const double *moves;
    const double *ending; // the probability of ending on the way, from each state; may be NULL
};

// Moves `row` on, and returns the mass that ended.
static double power_apply(const struct hmm *hmm, struct power power, double *row)
{
    HMM_ROW(before);
    memcpy(before, row, hmm->stride * sizeof *row);
    hmm->derived->kernel->multiply(&hmm->derived->chain, before, power.moves, row);
    return power.ending ? row_dot(before, power.ending, hmm->states) : 0;
}

// Its square, in the `stride` + 1 rows of `memory`.
static struct power power_square(const struct hmm *hmm, struct power power, double *memory)
{
    size_t stride = hmm->stride;
    double *ending = memory + stride * stride;
    memcpy(memory, power.moves, stride * stride * sizeof *memory);
    for (size_t i = 0; i < hmm->states; i++)
        ending[i] =
            power_apply(hmm, power, memory + i * stride) + (power.ending ? power.ending[i] : 0);
    return (struct power){memory, ending};
}

// Moves `row` on, and returns the mass that ended. A squaring costs as much as `states` steps.
static double chain_advance(const struct hmm *hmm, double *row, uint64_t steps)
{
    struct power power = {hmm->transition, hmm->end};
    double ended = 0, *memory = NULL;
    for (; steps > 2 * (uint64_t)hmm->states && !cancel_requested(); steps /= 2) {
        if (steps % 2)
            ended += power_apply(hmm, power, row);
        double *squared = hmm_rows_new(hmm->states, hmm->stride + 1);
        power = power_square(hmm, power, squared);
        free(memory);
        memory = squared;
    }
    while (steps-- > 0 && !cancel_requested())
        ended += power_apply(hmm, power, row);
    free(memory);
    return ended;
}

// Fills `row` with the weight of each state `steps` from now, and returns the mass that ended.
static double states_ahead(const struct hmm *hmm, const double *belief, uint64_t steps, double *row)
{
    memset(row, 0, hmm->stride * sizeof *row);
    memcpy(row, belief ? belief : hmm->start, hmm->states * sizeof *row);
    return chain_advance(hmm, row, belief || steps == 0 ? steps : steps - 1);
}

double hmm_predict_numbers(const struct hmm_table *table, const double *belief, uint64_t steps,
                           struct distribution *expected)
{
    const struct hmm *hmm = table->chain;
    HMM_ROW(row);
    double ended = states_ahead(hmm, belief, steps, row), going = row_normalise(row, hmm->states);
    if (going < KERNEL_FLOOR) // it has surely ended, and the next sequence is all there is to tell
        states_ahead(hmm, NULL, 1, row);
    for (size_t d = 0; d < table->width; d++) {
        struct moment mixture = {0};
        for (size_t i = 0; i < hmm->states; i++)
            mixture =
                moment_sum(mixture, moment_of(table->distributions[i * table->width + d], row[i]));
        expected[d] = (struct distribution){mixture.mean, mixture.squares / mixture.weight};
    }
    return ended / (ended + going);
}

void hmm_predict(const struct hmm_table *table, const double *belief, uint64_t steps,
                 const struct vocab *names, struct span prefix, struct ranking *ranking)
{
    const struct hmm *hmm = table->chain;
    HMM_ROW(row);
    double ended = states_ahead(hmm, belief, steps, row);

    // Rows that sum to 1 only nearly would drift over many steps.
    double total = steps > 1 ? row_sum(row, hmm->states) + ended : 1;
    double scale = total >= KERNEL_FLOOR ? 1 / total : 1, floor = ranking_floor(ranking);
    const double *emitted = table->emission;
    for (symbol_id id = 0; id < table->symbols; id++, emitted += hmm->stride) {
        double p = scale * row_dot(row, emitted, hmm->states);
        if (p > floor && span_starts_with(vocab_text(names, id), prefix)) {
            ranking_offer(ranking, id, p);
            floor = ranking_floor(ranking);
        }
    }
    ranking->end = scale * ended;
    ranking->unknown = scale * row_dot(row, emitted, hmm->states);
}

// Draws a state by its weight. `states` stands for the rest, whose weight is `other`.
static size_t draw_state(const double *weights, size_t states, double other, struct rng *rng)
{
    double point = rng_uniform(rng) * (row_sum(weights, states) + other), sum = 0;
    for (size_t i = 0; i < states; i++)
        if (point < (sum += weights[i]))
            return i;
    return states;
}

static void temper(double *weights, size_t count, double temperature)
{
    size_t best = row_best(weights, count);
    double top = weights[best];
    for (size_t k = 0; k < count; k++)
        if (weights[k] > 0)
            weights[k] = temperature > 0 ? pow(weights[k] / top, 1 / temperature) : k == best;
}

// Running sums of a state's tempered emissions, for the caller to free.
static double *emission_sums(const struct hmm_table *table, size_t state, double temperature)
{
    double *sums = mem_resize(NULL, table->symbols, sizeof *sums), sum = 0;
    for (size_t k = 0; k < table->symbols; k++)
        sums[k] = table->emission[k * table->chain->stride + state];
    if (temperature != 1)
        temper(sums, table->symbols, temperature);
    for (size_t k = 0; k < table->symbols; k++)
        sums[k] = sum += sums[k];
    return sums;
}

// `count` if all the weights are 0.
static size_t draw_symbol(const double *sums, size_t count, struct rng *rng)
{
    double point = rng_uniform(rng) * sums[count - 1];
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (point < sums[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// `states` stands for the end, and for `state` the start.
static size_t draw_next(const struct hmm *hmm, size_t state, struct rng *rng)
{
    if (state == hmm->states)
        return draw_state(hmm->start, hmm->states, 0, rng);
    return draw_state(hmm->transition + state * hmm->stride, hmm->states,
                      hmm->end ? hmm->end[state] : 0, rng);
}

size_t hmm_sample(const struct hmm_table *table, const double *belief, double temperature,
                  struct rng *rng, size_t length, symbol_id *symbols, hmm_state *states)
{
    const struct hmm *hmm = table->chain;
    double **sums = mem_new(hmm->states, sizeof *sums);
    size_t state = belief ? draw_state(belief, hmm->states, 0, rng) : hmm->states, count = 0;
    while (table->symbols > 0 && count < length &&
           (state = draw_next(hmm, state, rng)) < hmm->states) {
        if (!sums[state])
            sums[state] = emission_sums(table, state, temperature);
        size_t symbol = draw_symbol(sums[state], table->symbols, rng);
        if (symbol == table->symbols)
            break;
        symbols[count] = (symbol_id)symbol;
        states[count++] = (hmm_state)state;
    }
    for (size_t i = 0; i < hmm->states; i++)
        free(sums[i]);
    free(sums);
    return count;
}

size_t hmm_sample_numbers(const struct hmm_table *table, const double *belief, double temperature,
                          struct rng *rng, size_t length, double *numbers, hmm_state *states)
{
    const struct hmm *hmm = table->chain;
    size_t state = belief ? draw_state(belief, hmm->states, 0, rng) : hmm->states, count = 0;
    while (count < length && (state = draw_next(hmm, state, rng)) < hmm->states) {
        for (size_t d = 0; d < table->width; d++)
            *numbers++ = table->family->draw(table->distributions[state * table->width + d],
                                             temperature, rng);
        states[count++] = (hmm_state)state;
    }
    return count;
}

struct matrix *hmm_matrix(const struct hmm *hmm)
{
    struct matrix *matrix = matrix_new(hmm->states, (size_t)hmm->states * hmm->states);
    memcpy(matrix->backoff, hmm->start, hmm->states * sizeof(double));
    row_normalise(matrix->backoff, hmm->states);
    size_t entries = 0;
    for (size_t i = 0; i < hmm->states; i++) {
        for (uint32_t j = 0; j < hmm->states; j++) {
            matrix->column[entries] = j;
            matrix->p[entries] = hmm->transition[i * hmm->stride + j];
            entries += matrix->p[entries] > 0;
        }
        row_normalise(matrix->p + matrix->row_start[i], entries - matrix->row_start[i]);
        matrix->row_start[i + 1] = entries;
    }
    return matrix;
}
