// Inference on numbers, in every kernel variant, against the sum over every path and against the
// scalar reference.
#include <stdlib.h>

#include "daemon/math/hmm/expectation.h"
#include "daemon/math/hmm/filter.h"
#include "daemon/math/hmm/inference.h"
#include "daemon/math/hmm/piece.h"
#include "tests/unit/check.h"
#include "tests/unit/math/hmm_cases.h"

enum { WIDTH = 2, SHORT = 6, FEW = 3 };

struct example {
    struct hmm_case chain;
    struct hmm_table *table;
    struct evidence evidence;
};

// Some numbers are missing, and some so far out that every density underflows.
static struct example example_new(const char *variant, enum hmm_kind kind, enum emission emission,
                                  uint32_t states, size_t length, uint64_t seed)
{
    struct example example = {.chain = hmm_case_new(variant, kind, states, 1, seed)};
    struct hmm_table *table = example.table = example.chain.table;
    struct rng rng = {seed};
    hmm_table_use_numbers(table, family_for(emission), WIDTH);
    for (size_t at = 0; at < (size_t)states * WIDTH; at++)
        table->distributions[at] = table->family->nearest(
            (struct distribution){1 + 40 * rng_uniform(&rng), 0.5 + 20 * rng_uniform(&rng)});
    double *numbers = mem_new(length * WIDTH, sizeof *numbers);
    for (size_t at = 0; at < length * WIDTH; at++) {
        uint32_t draw = rng_below(&rng, (uint32_t)(10 + length / 4));
        numbers[at] = draw == 0 ? NAN : draw == 1 ? 2000.0 : (double)rng_below(&rng, 40);
    }
    example.evidence =
        (struct evidence){numbers, .length = length, .densities = hmm_densities(table, WIDTH)};
    return example;
}

static void example_free(struct example example)
{
    free((void *)example.evidence.rows);
    free((void *)example.evidence.densities);
    hmm_case_free(example.chain);
}

// By the textbook formulas.
static double log_emitted(const struct example *example, size_t t, size_t state)
{
    double sum = 0;
    for (size_t d = 0; d < WIDTH; d++) {
        struct distribution own = example->table->distributions[state * WIDTH + d];
        double x = example->evidence.rows[t * WIDTH + d];
        if (isnan(x))
            continue;
        sum += example->table->family->emission == EMISSION_POISSON
                   ? x * log(own.mean) - own.mean - lgamma(x + 1)
                   : -pow(x - own.mean, 2) / (2 * own.variance) - log(2 * M_PI * own.variance) / 2;
    }
    return sum;
}

static double log_joint(const struct example *example, const hmm_state *path)
{
    const struct hmm *hmm = example->table->chain;
    size_t length = example->evidence.length;
    double sum = log(hmm->start[path[0]]) + (hmm->end ? log(hmm->end[path[length - 1]]) : 0);
    for (size_t t = 0; t < length; t++)
        sum += log_emitted(example, t, path[t]) +
               (t ? log(hmm->transition[path[t - 1] * hmm->stride + path[t]]) : 0);
    return sum;
}

// Counts through the paths, and is false after the last.
static bool next_path(hmm_state *path)
{
    for (size_t t = 0; t < SHORT; t++)
        if ((path[t] = (hmm_state)((path[t] + 1) % FEW)))
            return true;
    return false;
}

static void check_by_enumeration(struct example example)
{
    const struct hmm *hmm = example.table->chain;
    hmm_state path[SHORT] = {0};
    double best = -INFINITY, total = 0, shares[SHORT][FEW] = {0};
    do
        best = fmax(best, log_joint(&example, path));
    while (next_path(path));
    assert_log_near(hmm_viterbi(hmm, example.evidence, true, path), best);
    if (best == -INFINITY)
        return;
    assert_log_near(log_joint(&example, path), best);
    memset(path, 0, sizeof path);
    do {
        double weight = exp(log_joint(&example, path) - best);
        total += weight;
        for (size_t t = 0; t < SHORT; t++)
            shares[t][path[t]] += weight;
    } while (next_path(path));

    double *posterior = hmm_rows_new(FEW, SHORT);
    assert_log_near(hmm_likelihood(hmm, example.evidence, true), best + log(total));
    assert_log_near(hmm_posterior(hmm, example.evidence, true, posterior), best + log(total));
    for (size_t t = 0; t < SHORT; t++)
        for (size_t i = 0; i < FEW; i++)
            assert_near(posterior[t * hmm->stride + i], shares[t][i] / total, 1e-7);
    free(posterior);
}

static void short_sequences_match_the_sum_over_all_paths(void **state)
{
    (void)state;
    for (size_t v = 0; kernel_variant(v); v++)
        for (uint64_t seed = 0; seed < 80; seed++) {
            struct example example = example_new(kernel_variant(v)->name, seed % HMM_KINDS,
                                                 seed / HMM_KINDS % 2, FEW, SHORT, seed);
            check_by_enumeration(example);
            example_free(example);
        }
}

// The likelihood three ways, the best path's, and the moments.
static double_array results_of(struct example example)
{
    const struct hmm *hmm = example.table->chain;
    size_t length = example.evidence.length, cells = (size_t)hmm->states * WIDTH;
    struct moment *moments = mem_new(cells, sizeof *moments);
    double *logs = mem_new(length, sizeof *logs);
    hmm_state *path = mem_new(length, sizeof *path);
    struct smoother *smoother = smoother_new(hmm->states);
    struct filter *filter = filter_new(hmm->states);
    double_array all = {0};
    ARRAY_PUSH(all, hmm_likelihood(hmm, example.evidence, false));
    ARRAY_PUSH(all, hmm_viterbi(hmm, example.evidence, false, path));
    assert_log_near(smoother_expect(smoother, hmm, (struct stretch){example.evidence, NULL, false},
                                    (struct expectation){.moments = moments}),
                    all.items[0]);
    filter_push(filter, hmm, example.evidence, logs);
    ARRAY_APPEND(all, logs, length);
    for (size_t at = 0; at < cells; at++) {
        ARRAY_PUSH(all, moments[at].weight);
        ARRAY_PUSH(all, moments[at].weight * moments[at].mean);
        ARRAY_PUSH(all, moments[at].squares);
    }
    filter_free(filter);
    smoother_free(smoother);
    free(path);
    free(logs);
    free(moments);
    return all;
}

static void each_variant_matches_the_reference(void **state)
{
    (void)state;
    static const uint32_t sizes[] = {1, 2, 4, 7, 16, 33};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(sizes); seed++) {
        double_array reference = {0};
        for (size_t v = 0; kernel_variant(v); v++) {
            struct example example =
                example_new(kernel_variant(v)->name, seed % 2 ? HMM_DENSE : HMM_LEFT_RIGHT,
                            seed % 3 == 0, sizes[seed / 2], 1100, seed);
            double_array results = results_of(example);
            for (size_t i = 0; i < reference.count; i++)
                assert_near(results.items[i], reference.items[i],
                            1e-6 * (1 + fabs(reference.items[i])));
            if (v == 0)
                reference = results;
            else
                ARRAY_FREE(results);
            example_free(example);
        }
        ARRAY_FREE(reference);
    }
}

enum { PIECES = 3, PIECE = 700, LONG = PIECES * PIECE };

static double decode_in_pieces(const struct hmm *hmm, struct evidence evidence, hmm_state *path,
                               double *posterior)
{
    struct hmm_piece *pieces = mem_new_aligned(PIECES, sizeof *pieces);
    double log_prob = 0;
    for (size_t k = 0; k < PIECES; k++) {
        pieces[k].evidence = evidence_slice(evidence, hmm->stride, k * PIECE, PIECE);
        pieces[k].before = k ? &pieces[k - 1].next : NULL;
        log_prob = hmm_decode_piece(hmm, &pieces[k], path + k * PIECE, NULL);
    }
    for (size_t k = PIECES; k-- > 0;) {
        pieces[k].after = k + 1 < PIECES ? &pieces[k + 1].previous : NULL;
        hmm_decode_piece(hmm, &pieces[k], path + k * PIECE, posterior + k * PIECE * hmm->stride);
    }
    free(pieces);
    return log_prob;
}

static void pieces_give_the_result_of_the_whole(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint32_t states = seed < 4 ? 3 : 40;
        struct example example = example_new(NULL, seed % 2 ? HMM_DENSE : HMM_LEFT_RIGHT,
                                             EMISSION_GAUSSIAN, states, LONG, seed);
        const struct hmm *hmm = example.table->chain;
        hmm_state whole[LONG], joined[LONG];
        double *expected = hmm_rows_new(states, LONG), *found = hmm_rows_new(states, LONG);
        double best = hmm_viterbi(hmm, example.evidence, false, whole);
        hmm_posterior(hmm, example.evidence, false, expected);
        assert_log_near(decode_in_pieces(hmm, example.evidence, joined, found), best);
        assert_memory_equal(joined, whole, sizeof whole);
        for (size_t at = 0; at < (size_t)LONG * hmm->stride; at++)
            assert_near(found[at], expected[at], 1e-7);
        free(expected);
        free(found);
        example_free(example);
    }
}

static void draws_have_the_mean_and_variance_asked_for(void **state)
{
    (void)state;
    enum { DRAWS = 40000 };
    static const double means[] = {0.3, 9.5, 10, 4000};
    struct rng rng = {1};
    for (size_t k = 0; k < 2 * COUNT_OF(means); k++) {
        const struct family *family = family_for(k % 2);
        struct distribution wanted = family->nearest((struct distribution){means[k / 2], 7});
        struct moment found = {0};
        for (int i = 0; i < DRAWS; i++)
            found = moment_sum(found, (struct moment){1, family->draw(wanted, 1, &rng), 0});
        assert_near(found.mean, wanted.mean, 4 * sqrt(wanted.variance / DRAWS));
        assert_near(found.squares / DRAWS, wanted.variance, 0.05 * wanted.variance);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_sequences_match_the_sum_over_all_paths),
        cmocka_unit_test(each_variant_matches_the_reference),
        cmocka_unit_test(pieces_give_the_result_of_the_whole),
        cmocka_unit_test(draws_have_the_mean_and_variance_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
