#include "tests/unit/math/learner_cases.h"

#include "daemon/math/hmm/forecast.h"
#include "tests/unit/check.h"

// Scales `count` weights, `step` apart, to sum to `total`.
static void normalise(double *weights, size_t count, size_t step, double total)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[i * step];
    for (size_t i = 0; i < count; i++)
        weights[i * step] *= total / sum;
}

struct hmm_table *source_new(struct source_shape shape, struct rng *rng)
{
    struct hmm_table *table = hmm_table_new(shape.states, shape.symbols, shape.end > 0);
    struct hmm *chain = table->chain;
    for (uint32_t i = 0; i < shape.states; i++) {
        double *row = chain->transition + (size_t)i * chain->stride;
        double end = 2 * shape.end * rng_uniform(rng), onward = 0.2 + 0.6 * rng_uniform(rng);
        row[i] = shape.stay;
        row[(i + 1) % shape.states] += (1 - shape.stay) * onward;
        row[rng_below(rng, shape.states)] += (1 - shape.stay) * (1 - onward);
        normalise(row, shape.states, 1, 1 - end);
        if (chain->end)
            chain->end[i] = end;
        chain->start[i] = pow(rng_uniform(rng), 4);
        for (size_t k = 0; k < shape.symbols; k++)
            table->emission[k * chain->stride + i] = pow(rng_uniform(rng), 8);
        normalise(table->emission + i, shape.symbols, chain->stride, 1);
    }
    normalise(chain->start, shape.states, 1, 1);
    hmm_seal(chain);
    return table;
}

id_array source_draw(const struct hmm_table *source, size_t count, struct rng *rng)
{
    id_array ids = {0};
    ARRAY_RESERVE(ids, count);
    hmm_state *states = mem_new(count, sizeof *states);
    while (ids.count < count) {
        ids.count +=
            hmm_sample(source, NULL, 1, rng, count - ids.count, ids.items + ids.count, states);
        if (ids.count < count)
            ids.items[ids.count++] = SYMBOL_END;
    }
    free(states);
    return ids;
}

void source_teach(const struct hmm_table *source, struct learner *learner, size_t count,
                  struct rng *rng)
{
    id_array ids = source_draw(source, count, rng);
    struct track *track = track_new();
    learner_observe(learner, track, ids.items, ids.count);
    track_free(track);
    ARRAY_FREE(ids);
}

static double log_likelihood(const struct hmm *chain, const double *rows, uint32_t symbols,
                             id_array ids)
{
    double log_prob = 0;
    for (size_t start = 0, stop = 0; start < ids.count; start = ++stop) {
        while (stop < ids.count && ids.items[stop] != SYMBOL_END)
            stop++;
        struct evidence evidence = {rows, symbols, ids.items + start, stop - start, NULL};
        log_prob += hmm_likelihood(chain, evidence, stop < ids.count);
    }
    return log_prob;
}

static double learner_likelihood(struct learner *learner, uint32_t symbols, id_array ids)
{
    const struct hmm *chain = learner_chain(learner);
    double *rows = hmm_rows_new(chain->states, symbols);
    for (symbol_id id = 0; id < symbols; id++)
        learner_emission(learner, id, rows + (size_t)id * chain->stride);
    double log_prob = log_likelihood(chain, rows, symbols, ids);
    free(rows);
    return log_prob;
}

double source_gap(const struct hmm_table *source, struct learner *learner, struct rng *rng)
{
    enum { HELD_OUT = 20000 };
    id_array ids = source_draw(source, HELD_OUT, rng);
    double gap = log_likelihood(source->chain, source->emission, source->symbols, ids) -
                 learner_likelihood(learner, source->symbols, ids);
    ARRAY_FREE(ids);
    return gap / HELD_OUT / M_LN2;
}

double learner_predicts(struct learner *learner, const symbol_id *context, size_t length,
                        symbol_id next)
{
    id_array ids = {0};
    ARRAY_APPEND(ids, context, length);
    uint32_t symbols = learner_table(learner)->symbols;
    double before = learner_likelihood(learner, symbols, ids);
    ARRAY_PUSH(ids, next);
    double after = learner_likelihood(learner, symbols, ids);
    ARRAY_FREE(ids);
    return exp(after - before);
}

static double sum_of(const double *values, size_t count, size_t step)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(values[i * step] >= 0);
        sum += values[i * step];
    }
    return sum;
}

void assert_table_proper(const struct hmm_table *table)
{
    const struct hmm *chain = table->chain;
    assert_near(sum_of(chain->start, chain->states, 1), 1, 1e-12);
    for (size_t i = 0; i < chain->states; i++) {
        double moves = sum_of(chain->transition + i * chain->stride, chain->states, 1);
        assert_near(moves + (chain->end ? chain->end[i] : 0), 1, 1e-12);
        assert_near(sum_of(table->emission + i, table->symbols + 1, chain->stride), 1, 1e-10);
    }
}
