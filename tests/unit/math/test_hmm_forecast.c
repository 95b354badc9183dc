// Prediction against ratios of likelihoods, and sampling against prediction.
#include "daemon/math/hmm/filter.h"
#include "daemon/math/hmm/forecast.h"
#include "tests/unit/check.h"
#include "tests/unit/math/hmm_cases.h"

enum { STATES = 3, STRIDE = 4, MISSING_ROW = CASE_SYMBOLS };

// Returns the probability of having ended.
static double predict(const struct hmm_table *table, const double *belief, uint64_t steps,
                      const char *prefix, double *probs)
{
    struct vocab *names = vocab_new();
    for (const char *name = "abcde"; *name; name++)
        vocab_add(names, (struct span){name, 1});
    struct ranking ranking = {.k = CASE_SYMBOLS};
    hmm_predict(table, belief, steps, names, span_of(prefix), &ranking);
    memset(probs, 0, CASE_SYMBOLS * sizeof *probs);
    ARRAY_EACH (best, ranking.best)
        probs[best->id] = best->p;
    ARRAY_FREE(ranking.best);
    vocab_free(names);
    return ranking.end;
}

// The probability of the context, `steps` - 1 missing observations and the symbol.
static double joint(const struct hmm_table *table, size_t context, size_t steps, uint32_t symbol)
{
    double rows[(CASE_SYMBOLS + 1) * STRIDE] = {[MISSING_ROW * STRIDE] = 1, 1, 1};
    uint32_t symbols[64] = {0};
    memcpy(rows, table->emission, sizeof(double[CASE_SYMBOLS][STRIDE]));
    for (size_t t = 0; t < steps; t++)
        symbols[context + t] = t + 1 < steps ? MISSING_ROW : symbol;
    struct evidence evidence = {rows, CASE_SYMBOLS + 1, symbols, context + steps, NULL};
    return exp(hmm_likelihood(table->chain, evidence, false));
}

static void prediction_is_a_ratio_of_likelihoods(void **unused)
{
    (void)unused;
    for (uint32_t seed = 0; seed < 60; seed++) {
        struct hmm_case example = hmm_case_new(NULL, HMM_DENSE, STATES, 1, seed);
        struct hmm_table *table = example.table;
        size_t context = seed % 3, steps = 1 + seed * seed % 50;
        double belief[STATES], probs[CASE_SYMBOLS], filtered[CASE_SYMBOLS];
        struct filter *filter = filter_new(STATES);
        filter_push(filter, table->chain,
                    (struct evidence){table->emission, 1, (uint32_t[]){0, 0}, context, NULL}, NULL);
        const double *given = filter_belief(filter, belief) ? belief : NULL;
        double total = predict(table, given, steps, "", probs);
        predict(table, given, steps, "c", filtered);
        for (uint32_t k = 0; k < CASE_SYMBOLS; k++) {
            assert_near(probs[k], joint(table, context, steps, k) / joint(table, context, 0, 0),
                        1e-12);
            assert_near(filtered[k], k == 2 ? probs[k] : 0, 0);
            total += probs[k];
        }
        assert_near(total, 1, 1e-12);
        filter_free(filter);
        hmm_case_free(example);
    }
}

static void samples_follow_the_prediction(void **unused)
{
    (void)unused;
    enum { DRAWS = 40000 };
    struct hmm_case example = hmm_case_new(NULL, HMM_DENSE, STATES, 1, 1);
    double belief[STATES] = {0.2, 0, 0.8}, probs[CASE_SYMBOLS], shares[CASE_SYMBOLS + 1] = {0};
    struct rng rng = {0};
    for (size_t draw = 0; draw < DRAWS; draw++) {
        symbol_id symbols[2];
        hmm_state states[2];
        size_t count = hmm_sample(example.table, belief, 1, &rng, 2, symbols, states);
        shares[count == 2 ? symbols[1] : CASE_SYMBOLS] += 1.0 / DRAWS;
    }
    assert_near(shares[CASE_SYMBOLS], predict(example.table, belief, 2, "", probs), 0.01);
    for (size_t k = 0; k < CASE_SYMBOLS; k++)
        assert_near(shares[k], probs[k], 0.01);
    hmm_case_free(example);
}

static void a_cold_sample_takes_the_likeliest_symbols(void **unused)
{
    (void)unused;
    struct hmm_table *coins = two_coins_new();
    symbol_id symbols[100];
    hmm_state states[100];
    assert_int_equal(hmm_sample(coins, (double[]){0, 1}, 0, &(struct rng){1}, 100, symbols, states),
                     100);
    for (size_t t = 0; t < 100; t++)
        assert_true(symbols[t] == 1 && states[t] == 1);
    hmm_table_free(coins);
}

static void an_ending_leads_back_to_the_start(void **unused)
{
    (void)unused;
    struct hmm *hmm = hmm_new(2, true);
    hmm->start[0] = hmm->transition[1] = 1;
    hmm->transition[3] = 0.75;
    hmm->end[1] = 0.25;
    hmm_seal(hmm);
    struct matrix *matrix = hmm_matrix(hmm);
    matrix_restart(matrix, hmm->start, hmm->end);
    double rows[4];
    matrix_step(matrix, (double[]){1, 0}, rows);
    matrix_step(matrix, (double[]){0, 1}, rows + 2);
    assert_memory_equal(rows, ((double[]){0, 1, 0.25, 0.75}), sizeof rows);
    matrix_free(matrix);
    hmm_free(hmm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prediction_is_a_ratio_of_likelihoods),
        cmocka_unit_test(samples_follow_the_prediction),
        cmocka_unit_test(a_cold_sample_takes_the_likeliest_symbols),
        cmocka_unit_test(an_ending_leads_back_to_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
