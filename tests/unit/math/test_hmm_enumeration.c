// Every variant, the scalar reference first, against the enumeration of all paths.
#include "daemon/math/hmm/expectation.h"
#include "daemon/math/hmm/inference.h"
#include "tests/unit/check.h"
#include "tests/unit/math/hmm_cases.h"

enum { MOST_STATES = 5, STRIDE = 8, LENGTH = 5, MOST_PATHS = 3125, BEST = 40 };

struct truth {
    size_t paths, possible;
    double log_probs[MOST_PATHS]; // best first
    double likelihood;
    double posterior[LENGTH][STRIDE], moves[MOST_STATES][STRIDE];
};

static void path_of(size_t number, size_t states, hmm_state *path)
{
    for (size_t t = 0; t < LENGTH; t++, number /= states)
        path[t] = (hmm_state)(number % states);
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static void enumerate(const struct hmm *hmm, struct evidence evidence, struct truth *truth)
{
    hmm_state path[LENGTH];
    double top = -INFINITY, sum = 0;
    *truth = (struct truth){.paths = (size_t)pow(hmm->states, LENGTH), .likelihood = -INFINITY};
    for (size_t k = 0; k < truth->paths; k++) {
        path_of(k, hmm->states, path);
        top = fmax(top, truth->log_probs[k] = path_log_prob(hmm, evidence, path, true));
        truth->possible += truth->log_probs[k] > -INFINITY;
    }
    if (!truth->possible)
        return;
    for (size_t k = 0; k < truth->paths; k++)
        sum += exp(truth->log_probs[k] - top);
    truth->likelihood = top + log(sum);
    for (size_t k = 0; k < truth->paths; k++) {
        double share = exp(truth->log_probs[k] - truth->likelihood);
        path_of(k, hmm->states, path);
        for (size_t t = 0; t < LENGTH; t++)
            truth->posterior[t][path[t]] += share;
        for (size_t t = 1; t < LENGTH; t++)
            truth->moves[path[t - 1]][path[t]] += share;
    }
    qsort(truth->log_probs, truth->paths, sizeof(double), descending);
}

static void check_paths(const struct hmm *hmm, struct evidence evidence, const struct truth *truth)
{
    hmm_state best[LENGTH], paths[BEST][LENGTH];
    double log_probs[BEST];
    assert_log_near(hmm_viterbi(hmm, evidence, true, best), truth->log_probs[0]);
    size_t found = hmm_best_paths(hmm, evidence, true, BEST, *paths, log_probs);
    assert_int_equal(found, MIN(truth->possible, BEST));
    if (found)
        assert_memory_equal(best, paths[0], sizeof best);
    for (size_t k = 0; k < found; k++) {
        assert_log_near(log_probs[k], truth->log_probs[k]);
        assert_log_near(path_log_prob(hmm, evidence, paths[k], true), truth->log_probs[k]);
        for (size_t other = 0; other < k; other++)
            assert_memory_not_equal(paths[other], paths[k], sizeof best);
    }
}

static void check_expectations(const struct hmm *hmm, struct evidence evidence,
                               const struct truth *truth)
{
    double posterior[LENGTH * STRIDE], moves[MOST_STATES * STRIDE] = {0};
    double start[STRIDE] = {0}, end[STRIDE] = {0};
    struct smoother *smoother = smoother_new(hmm->states);
    double likelihood =
        smoother_expect(smoother, hmm, (struct stretch){evidence, NULL, true},
                        (struct expectation){.start = start, .transition = moves, .end = end});
    smoother_free(smoother);
    assert_log_near(likelihood, truth->likelihood);
    assert_log_near(hmm_posterior(hmm, evidence, true, posterior), truth->likelihood);
    for (size_t i = 0; i < hmm->states; i++) {
        assert_near(start[i], truth->posterior[0][i], 1e-11);
        assert_near(end[i], hmm->end ? truth->posterior[LENGTH - 1][i] : 0, 1e-11);
        for (size_t t = 0; t < LENGTH; t++)
            assert_near(posterior[t * hmm->stride + i], truth->posterior[t][i], 1e-11);
        for (size_t j = 0; j < hmm->states; j++)
            assert_near(moves[i * hmm->stride + j], truth->moves[i][j], 1e-11);
    }
}

static void inference_equals_enumeration(void **unused)
{
    (void)unused;
    static struct truth truth;
    size_t impossible = 0;
    for (uint32_t seed = 0; seed < 600; seed++)
        for (size_t v = 0; kernel_variant(v); v++) {
            struct hmm_case example = hmm_case_new(kernel_variant(v)->name, seed / 2 % HMM_KINDS,
                                                   1 + seed % MOST_STATES, LENGTH, seed);
            const struct hmm *hmm = example.table->chain;
            if (v == 0)
                enumerate(hmm, example.evidence, &truth);
            impossible += !truth.possible;
            assert_log_near(hmm_likelihood(hmm, example.evidence, true), truth.likelihood);
            check_paths(hmm, example.evidence, &truth);
            check_expectations(hmm, example.evidence, &truth);
            hmm_case_free(example);
        }
    assert_true(impossible > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(inference_equals_enumeration)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
