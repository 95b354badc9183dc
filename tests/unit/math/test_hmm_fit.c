// Baum-Welch, its E-step on stretches, and the storage of tables.
#include "daemon/math/hmm/derived.h"
#include "daemon/math/hmm/expectation.h"
#include "daemon/math/hmm/filter.h"
#include "daemon/math/hmm/fit.h"
#include "daemon/math/hmm/inference.h"
#include "tests/unit/check.h"
#include "tests/unit/math/hmm_cases.h"

static void assert_proper(const struct hmm_table *table)
{
    const struct hmm *hmm = table->chain;
    assert_near(row_sum(hmm->start, hmm->stride), 1, 1e-12);
    for (size_t i = 0; i < hmm->states; i++) {
        double emitted = 0, end = hmm->end ? hmm->end[i] : 0;
        for (size_t k = 0; k <= table->symbols; k++)
            emitted += table->emission[k * hmm->stride + i];
        assert_near(emitted, 1, 1e-12);
        assert_near(row_sum(hmm->transition + i * hmm->stride, hmm->stride) + end, 1, 1e-12);
    }
}

static void a_step_never_lowers_the_likelihood(void **unused)
{
    (void)unused;
    for (uint32_t seed = 0; seed < 40; seed++) {
        struct hmm_case example =
            hmm_case_new(NULL, seed / 2 % HMM_KINDS, 1 + seed % 11, 1700, seed);
        symbol_id *symbols = (symbol_id *)example.evidence.index;
        for (size_t t = seed; seed % 3 == 0 && t < 1700; t += 13)
            symbols[t] = SYMBOL_MISSING;
        struct sequences sequences = {symbols, (size_t[]){1, 9, 1650, 1700}, .count = 4};
        double before = -INFINITY;
        for (size_t step = 0, impossible; step < 12; step++) {
            double log_prob = hmm_fit_step(example.table, sequences, &impossible, NULL);
            assert_true(log_prob >= before * (1 + 1e-12));
            assert_proper(example.table);
            before = log_prob;
        }
        hmm_case_free(example);
    }
}

// With states that can be read off the symbols, the estimates are ratios of counts.
static void visible_states_give_count_ratios(void **unused)
{
    (void)unused;
    struct hmm_table *table = hmm_table_new(3, 3, true);
    struct hmm *hmm = table->chain;
    for (size_t i = 0; i < 3; i++) {
        hmm->start[i] = 1.0 / 3;
        hmm->end[i] = hmm->transition[4 * i] = hmm->transition[4 * i + 1] = 0.25;
        hmm->transition[4 * i + 2] = 0.25;
        table->emission[4 * i + i] = 1;
    }
    hmm_seal(hmm);
    size_t impossible = 9;
    struct sequences sequences = {(symbol_id[]){0, 0, 1, 1, 0, 1, 2}, (size_t[]){4, 6, 7},
                                  .count = 2};
    assert_near(hmm_fit_step(table, sequences, &impossible, NULL), log(1.0 / 9) + 6 * log(0.25),
                1e-12);
    const double expected[] = {1.0 / 3, 2.0 / 3, 0, 0, 0, 1.0 / 3, 0, 0, 0.25, 0.25, 0.25, 0};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(hmm->transition[i], expected[i], 1e-12);
    assert_near(hmm->start[0], 1, 1e-12);
    assert_near(hmm->end[1], 2.0 / 3, 1e-12);
    assert_proper(table);

    sequences.count = 3;
    assert_near(hmm_fit_step(table, sequences, &impossible, NULL), -INFINITY, 0);
    assert_int_equal(impossible, 2);
    assert_near(hmm->start[0], 1, 1e-12);
    hmm_table_free(table);
}

static void a_stretch_goes_on_from_a_belief(void **unused)
{
    (void)unused;
    enum { STATES = 8, LENGTH = 1500, CUT = 700 };
    static double whole[LENGTH][STATES], rest[LENGTH - CUT][STATES];
    struct hmm_case example = hmm_case_new(NULL, HMM_DENSE, STATES, LENGTH, 1);
    const struct hmm *hmm = example.table->chain;
    double belief[STATES], moves[STATES][STATES] = {0};
    struct filter *filter = filter_new(STATES);
    double head = filter_push(filter, hmm, evidence_slice(example.evidence, STATES, 0, CUT), NULL);
    filter_belief(filter, belief);

    struct smoother *smoother = smoother_new(STATES);
    struct stretch stretch = {evidence_slice(example.evidence, STATES, CUT, LENGTH - CUT), belief,
                              true};
    struct expectation sums = {.transition = *moves, .emission = *rest, .by_position = true};
    double tail = smoother_expect(smoother, hmm, stretch, sums);
    assert_log_near(head + tail, hmm_posterior(hmm, example.evidence, true, *whole));
    for (size_t i = 0; i < STATES; i++) {
        double visits = 0;
        for (size_t t = CUT; t < LENGTH; t++) {
            assert_near(rest[t - CUT][i], whole[t][i], 1e-11);
            visits += whole[t - 1][i];
        }
        assert_near(row_sum(moves[i], STATES), visits, 1e-9);
    }
    smoother_free(smoother);
    filter_free(filter);
    hmm_case_free(example);
}

// Most of its blocks are worked out twice, some of them in logarithms.
static void a_sequence_too_long_to_keep_gives_the_same_sums(void **unused)
{
    (void)unused;
    enum { STATES = 16, LENGTH = 400000, RUN = 100 };
    struct hmm_case example = hmm_case_new(NULL, HMM_DENSE, STATES, LENGTH, 2);
    double *unknown = example.table->emission + (size_t)CASE_SYMBOLS * STATES;
    for (size_t i = 0; i < STATES; i++)
        unknown[i] = 1e-100;
    for (size_t t = 0; t < RUN; t++)
        ((uint32_t *)example.evidence.index)[1000 + t] = CASE_SYMBOLS;

    struct smoother *smoother = smoother_new(STATES);
    struct stretch stretch = {example.evidence, NULL, true};
    double start[STATES] = {0}, early[STATES] = {0}, emitted[CASE_SYMBOLS + 1][STATES] = {0};
    assert_log_near(smoother_expect(smoother, example.table->chain, stretch,
                                    (struct expectation){start, .emission = *emitted}),
                    hmm_likelihood(example.table->chain, example.evidence, true));
    assert_near(row_sum(emitted[CASE_SYMBOLS], STATES), RUN, 1e-9);

    stretch.evidence.length = 2000; // by then the chain has forgotten its start
    smoother_expect(smoother, example.table->chain, stretch, (struct expectation){.start = early});
    for (size_t i = 0; i < STATES; i++)
        assert_near(start[i], early[i], 1e-9);
    smoother_free(smoother);
    hmm_case_free(example);
}

static void a_table_loads_as_saved_or_not_at_all(void **unused)
{
    (void)unused;
    struct hmm_case example = hmm_case_new(NULL, HMM_DENSE, 3, 50, 1);
    struct writer writer = {0};
    hmm_table_save(example.table, &writer);
    struct hmm_table *loaded = hmm_table_load(&(struct reader){.rest = bytes_span(&writer.bytes)});
    struct hmm_table *copy = hmm_table_copy(loaded);
    struct evidence evidence = example.evidence;
    evidence.rows = copy->emission;
    assert_near(hmm_likelihood(copy->chain, evidence, true),
                hmm_likelihood(example.table->chain, example.evidence, true), 0);

    for (size_t size = 0; size < writer.bytes.count; size++)
        assert_null(hmm_table_load(&(struct reader){.rest = {writer.bytes.items, size}}));
    writer.bytes.items[writer.bytes.count - 1] = 0x40; // the last probability becomes 2
    assert_null(hmm_table_load(&(struct reader){.rest = bytes_span(&writer.bytes)}));
    writer.bytes.count = 0;
    copy->chain->transition[0] /= 2; // its row no longer sums to 1
    hmm_table_save(copy, &writer);
    assert_null(hmm_table_load(&(struct reader){.rest = bytes_span(&writer.bytes)}));
    ARRAY_FREE(writer.bytes);
    hmm_table_free(loaded);
    hmm_table_free(copy);
    hmm_case_free(example);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_never_lowers_the_likelihood),
        cmocka_unit_test(visible_states_give_count_ratios),
        cmocka_unit_test(a_stretch_goes_on_from_a_belief),
        cmocka_unit_test(a_sequence_too_long_to_keep_gives_the_same_sums),
        cmocka_unit_test(a_table_loads_as_saved_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
