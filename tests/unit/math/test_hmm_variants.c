// Each vector variant against the scalar reference, on sizes that reach every tile and on
// sequences of several blocks.
#include "daemon/math/hmm/belief.h"
#include "daemon/math/hmm/expectation.h"
#include "daemon/math/hmm/filter.h"
#include "daemon/math/hmm/inference.h"
#include "tests/unit/check.h"
#include "tests/unit/math/hmm_cases.h"

static const uint32_t SIZES[] = {1, 2, 3, 4, 5, 8, 9, 16, 17, 25, 32, 33, 47, 56, 64, 67, 131};

// All that inference gives on one case, as numbers to compare.
static double_array results_of(struct hmm_case example)
{
    const struct hmm *hmm = example.table->chain;
    struct evidence evidence = example.evidence;
    size_t length = evidence.length, stride = hmm->stride;
    size_t count = 5 + length + (length + hmm->states + CASE_SYMBOLS + 1) * stride;
    double_array all = {mem_new(count, sizeof(double)), count, count};
    double *probs = all.items + 5, *posterior = probs + length,
           *moves = posterior + length * stride;
    struct expectation sums = {.transition = moves, .emission = moves + hmm->states * stride};

    hmm_state *path = mem_new(length, sizeof *path);
    struct filter *filter = filter_new(hmm->states);
    struct smoother *smoother = smoother_new(hmm->states);
    all.items[0] = hmm_likelihood(hmm, evidence, true);
    all.items[1] = hmm_viterbi(hmm, evidence, true, path);
    all.items[2] = hmm_posterior(hmm, evidence, true, posterior);
    all.items[3] = filter_push(filter, hmm, evidence, probs);
    all.items[4] =
        smoother_expect(smoother, hmm, (struct stretch){evidence, hmm->start, true}, sums);
    if (all.items[1] > -INFINITY)
        assert_log_near(path_log_prob(hmm, evidence, path, true), all.items[1]);
    assert_true(all.items[1] <= all.items[0] * (1 - 1e-12));
    smoother_free(smoother);
    filter_free(filter);
    free(path);
    return all;
}

static void check_case(enum hmm_kind kind, uint32_t states, size_t length, uint64_t seed)
{
    double_array reference = {0};
    for (size_t v = 0; kernel_variant(v); v++) {
        struct hmm_case example = hmm_case_new(kernel_variant(v)->name, kind, states, length, seed);
        if (kernel_variant(v)->lanes <= hmm_stride(states))
            assert_ptr_equal(example.table->chain->derived->kernel, kernel_variant(v));
        double_array results = results_of(example);
        for (size_t i = 0; i < reference.count; i++)
            assert_near(results.items[i], reference.items[i],
                        isinf(reference.items[i]) ? 0 : 1e-9 * (1 + fabs(reference.items[i])));
        if (v == 0)
            reference = results;
        else
            ARRAY_FREE(results);
        hmm_case_free(example);
    }
    ARRAY_FREE(reference);
}

static void variants_equal_the_reference(void **unused)
{
    (void)unused;
    for (size_t s = 0; s < COUNT_OF(SIZES); s++)
        for (unsigned kind = 0; kind < HMM_KINDS; kind++)
            check_case(kind, SIZES[s], SIZES[s] <= 17 ? 1700 : 40, s + kind);
}

static void variants_equal_the_reference_near_underflow(void **unused)
{
    (void)unused;
    for (uint32_t seed = 0; seed < 200; seed++)
        check_case(HMM_TINY, 2 + seed % 7, seed < 20 ? 1100 : 8 + seed % 30, seed);
}

// Otherwise the comparisons above would pass on the reference alone.
static void variants_do_not_decline_ordinary_models(void **unused)
{
    (void)unused;
    for (size_t v = 1; kernel_variant(v); v++)
        for (size_t s = 8; s < COUNT_OF(SIZES); s++)
            for (unsigned kind = HMM_DENSE; kind <= HMM_SPARSE; kind++) {
                struct hmm_case example =
                    hmm_case_new(kernel_variant(v)->name, kind, SIZES[s], KERNEL_BLOCK, s);
                HMM_ROW(row);
                HMM_ROW(prior);
                assert_true(belief_sweep(&(struct belief){BELIEF_START, row}, example.table->chain,
                                         &(struct sweep){example.evidence, .prior = prior}, NULL));
                hmm_case_free(example);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_equal_the_reference),
        cmocka_unit_test(variants_equal_the_reference_near_underflow),
        cmocka_unit_test(variants_do_not_decline_ordinary_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
