#include "tests/unit/math/hmm_cases.h"

#include "daemon/math/hmm/expectation.h"

#include <math.h>

static double weight(enum hmm_kind kind, struct rng *rng)
{
    double plain = 0.01 + rng_uniform(rng);
    if (kind == HMM_SPARSE && rng_below(rng, 2))
        return 0;
    return kind == HMM_TINY && rng_below(rng, 2) ? pow(10, -322 * rng_uniform(rng)) : plain;
}

static void fill(double *values, size_t count, size_t step, double total, enum hmm_kind kind,
                 struct rng *rng)
{
    size_t sure = rng_below(rng, (uint32_t)count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i * step] = i == sure ? 1 : weight(kind, rng);
    for (size_t i = 0; i < count; i++)
        values[i * step] *= total / sum;
}

struct hmm_case hmm_case_new(const char *variant, enum hmm_kind kind, uint32_t states,
                             size_t length, uint64_t seed)
{
    struct rng rng = {seed};
    if (variant)
        setenv("NEXTSYM_KERNEL", variant, 1);
    struct hmm_table *table = hmm_table_new(states, CASE_SYMBOLS, seed % 2);
    if (variant)
        unsetenv("NEXTSYM_KERNEL");

    struct hmm *hmm = table->chain;
    bool banded = kind == HMM_LEFT_RIGHT;
    fill(hmm->start, banded ? 1 : states, 1, 1, kind, &rng);
    for (size_t i = 0; i < states; i++) {
        double end = hmm->end ? hmm->end[i] = weight(kind, &rng) / 4 : 0;
        fill(hmm->transition + i * hmm->stride + (banded ? i : 0),
             banded ? MIN(2, states - i) : states, 1, 1 - end, kind, &rng);
        fill(table->emission + i, CASE_SYMBOLS, hmm->stride, 1, kind, &rng);
    }
    hmm_seal(hmm);

    uint32_t *symbols = mem_new(length, sizeof *symbols);
    for (size_t t = 0; t < length; t++)
        symbols[t] = rng_below(&rng, CASE_SYMBOLS);
    return (struct hmm_case){table, {table->emission, CASE_SYMBOLS + 1, symbols, length, NULL}};
}

void hmm_case_free(struct hmm_case example)
{
    hmm_table_free(example.table);
    free((void *)example.evidence.index);
}

struct hmm_table *two_coins_new(void)
{
    struct hmm_table *table = hmm_table_new(2, 2, false);
    memcpy(table->chain->start, (double[]){0.5, 0.5}, 2 * sizeof(double));
    memcpy(table->chain->transition, (double[]){1, 0, 0, 1}, 4 * sizeof(double));
    memcpy(table->emission, (double[]){0.9, 0.1, 0.1, 0.9}, 4 * sizeof(double));
    hmm_seal(table->chain);
    return table;
}

double path_log_prob(const struct hmm *hmm, struct evidence evidence, const hmm_state *path,
                     bool ends)
{
    double sum = 0;
    for (size_t t = 0; t < evidence.length; t++) {
        const double *from = t ? hmm->transition + (size_t)path[t - 1] * hmm->stride : hmm->start;
        sum += log(from[path[t]]) + log(evidence_row(evidence, hmm->stride, t)[path[t]]);
    }
    return ends && hmm->end ? sum + log(hmm->end[path[evidence.length - 1]]) : sum;
}

double hmm_posterior(const struct hmm *hmm, struct evidence evidence, bool ends, double *posterior)
{
    if (evidence.length == 0)
        return 0;
    memset(posterior, 0, evidence.length * hmm->stride * sizeof *posterior);
    return hmm_expect(hmm, evidence, (struct sequences){.ends = &evidence.length, .count = 1}, ends,
                      (struct expectation){.emission = posterior, .by_position = true},
                      &(size_t){0});
}
