// The filter and the online decoder, against inference on the whole sequence.
#include "daemon/math/hmm/decoder.h"
#include "daemon/math/hmm/filter.h"
#include "tests/unit/check.h"
#include "tests/unit/math/hmm_cases.h"

enum { LENGTH = 1500, MOST_STATES = 20 };

struct run {
    struct decoded decoded;
    double probs[LENGTH], belief[MOST_STATES], log_prob;
};

static void save_and_load(struct filter **filter, struct decoder **decoder, uint32_t states,
                          uint32_t max_lag)
{
    struct writer writer = {0};
    filter_save(*filter, &writer);
    decoder_save(*decoder, &writer);
    filter_free(*filter);
    decoder_free(*decoder);
    struct reader reader = {.rest = bytes_span(&writer.bytes)};
    *filter = filter_load(&reader, states);
    *decoder = decoder_load(&reader, states, max_lag);
    assert_true(!reader.failed && reader.rest.size == 0);
    ARRAY_FREE(writer.bytes);
}

static size_t undecided(const struct decoder *decoder)
{
    state_array guesses = {0};
    decoder_tentative(decoder, &guesses);
    free(guesses.items);
    return guesses.count;
}

// Pushes pieces of up to `most` symbols, and restarts from storage after some of them.
static void run_in_pieces(const struct hmm *hmm, struct evidence evidence, uint32_t max_lag,
                          uint32_t most, struct run *run)
{
    struct filter *filter = filter_new(hmm->states);
    struct decoder *decoder = decoder_new(hmm->states, max_lag);
    struct rng rng = {most};
    *run = (struct run){0};
    for (size_t t = 0, count; t < evidence.length; t += count) {
        count = most < LENGTH ? 1 + rng_below(&rng, most) : LENGTH;
        count = MIN(count, evidence.length - t);
        struct evidence piece = evidence_slice(evidence, hmm->stride, t, count);
        run->log_prob += filter_push(filter, hmm, piece, run->probs + t);
        decoder_push(decoder, hmm, piece, &run->decoded);
        assert_int_equal(run->decoded.states.count + undecided(decoder), t + count);
        assert_true(undecided(decoder) <= max_lag);
        if (rng_below(&rng, 50) == 0)
            save_and_load(&filter, &decoder, hmm->states, max_lag);
    }
    assert_true(filter_belief(filter, run->belief));
    run->log_prob += filter_end(filter, hmm);
    decoder_end(decoder, hmm, &run->decoded);
    assert_int_equal(decoder_position(decoder), evidence.length);
    filter_free(filter);
    decoder_free(decoder);
}

static void run_free(struct run *run)
{
    ARRAY_FREE(run->decoded.states);
    ARRAY_FREE(run->decoded.impossible);
}

static void assert_runs_equal(const struct run *a, const struct run *b)
{
    assert_memory_equal(a->decoded.states.items, b->decoded.states.items,
                        LENGTH * sizeof(hmm_state));
    assert_int_equal(a->decoded.forced, b->decoded.forced);
    assert_int_equal(a->decoded.impossible.count, b->decoded.impossible.count);
    assert_log_near(a->log_prob, b->log_prob);
    for (size_t t = 0; t < LENGTH; t++)
        assert_near(a->probs[t], b->probs[t], 1e-9);
    for (size_t i = 0; i < MOST_STATES; i++)
        assert_near(a->belief[i], b->belief[i], 1e-9);
}

static void online_equals_batch_however_it_is_cut(void **unused)
{
    (void)unused;
    static struct run whole, cut;
    hmm_state path[LENGTH];
    for (uint32_t seed = 0; seed < 120; seed++) {
        struct hmm_case example =
            hmm_case_new(NULL, seed / 2 % HMM_KINDS, 1 + seed % 19, LENGTH, seed);
        const struct hmm *hmm = example.table->chain;
        uint32_t max_lag = seed % 3 ? LENGTH : seed % 11;
        run_in_pieces(hmm, example.evidence, max_lag, LENGTH, &whole);
        run_in_pieces(hmm, example.evidence, max_lag, seed % 5 ? 40 : 1, &cut);
        assert_runs_equal(&whole, &cut);
        assert_log_near(whole.log_prob, hmm_likelihood(hmm, example.evidence, true));

        const hmm_state *given = whole.decoded.states.items;
        bool possible = hmm_viterbi(hmm, example.evidence, true, path) > -INFINITY;
        if (!possible && max_lag == LENGTH)
            assert_int_equal(whole.decoded.impossible.items[0],
                             MIN(hmm_first_impossible(hmm, example.evidence), LENGTH - 1));
        if (possible && whole.decoded.forced == 0)
            assert_memory_equal(given, path, sizeof path);
        if (whole.decoded.impossible.count == 0)
            assert_true(path_log_prob(hmm, example.evidence, given, true) > -INFINITY);
        run_free(&whole);
        run_free(&cut);
        hmm_case_free(example);
    }
}

static void a_state_that_underflows_comes_back(void **unused)
{
    (void)unused;
    static struct run run;
    uint32_t symbols[1200];
    double posterior[1200][2];
    for (size_t t = 0; t < 1200; t++)
        symbols[t] = t >= 400;
    struct hmm_table *coins = two_coins_new();
    struct evidence evidence = {coins->emission, 3, symbols, 1200, NULL};
    double expected = log(0.5) + 400 * log(0.1) + 800 * log(0.9);

    run_in_pieces(coins->chain, evidence, LENGTH, 1, &run);
    assert_log_near(run.log_prob, expected);
    assert_near(run.belief[1], 1, 1e-12);
    assert_int_equal(run.decoded.states.items[0], 1);
    assert_log_near(hmm_posterior(coins->chain, evidence, true, *posterior), expected);
    assert_near(posterior[0][1], 1, 1e-12);
    run_free(&run);

    run_in_pieces(coins->chain, evidence, 64, 30, &run);
    assert_true(run.decoded.forced > 0);
    assert_int_equal(run.decoded.states.items[1199], 0); // it keeps to the path it was forced onto
    run_free(&run);
    hmm_table_free(coins);
}

static void a_stream_goes_on_after_impossible_symbols(void **unused)
{
    (void)unused;
    static struct run run;
    struct hmm_table *coins = two_coins_new();
    memcpy(coins->emission, (double[]){1, 0, 0, 1}, 4 * sizeof(double));
    struct evidence evidence = {coins->emission, 3, (uint32_t[]){0, 2, 0, 1, 1}, 5, NULL};
    run_in_pieces(coins->chain, evidence, LENGTH, LENGTH, &run);
    assert_memory_equal(run.probs, ((double[]){0.5, 0, 1, 0, 1}), 5 * sizeof(double));
    assert_memory_equal(run.decoded.states.items, ((hmm_state[]){0, 0, 0, 1, 1}),
                        5 * sizeof(hmm_state));
    assert_int_equal(run.decoded.impossible.count, 2);
    assert_memory_equal(run.decoded.impossible.items, ((uint64_t[]){1, 3}), 2 * sizeof(uint64_t));
    run_free(&run);
    hmm_table_free(coins);
}

static void a_decoder_gives_states_early_and_stays_small(void **unused)
{
    (void)unused;
    struct hmm_case example = hmm_case_new(NULL, HMM_DENSE, 8, 100000, 2);
    struct decoder *decoder = decoder_new(8, 4096);
    struct decoded decoded = {0};
    decoder_push(decoder, example.table->chain, example.evidence, &decoded);
    assert_true(undecided(decoder) < 50 && decoded.forced == 0);
    assert_true(decoder_bytes(decoder) < 2000);
    ARRAY_FREE(decoded.states);
    decoder_free(decoder);
    hmm_case_free(example);
}

static size_t lag_after(const struct hmm *hmm, struct evidence evidence)
{
    struct decoder *decoder = decoder_new(hmm->states, LENGTH);
    struct run run = {0};
    decoder_push(decoder, hmm, evidence, &run.decoded);
    size_t lag = undecided(decoder);
    run_free(&run);
    decoder_free(decoder);
    return lag;
}

static void make_sticky(struct hmm *hmm)
{
    for (size_t i = 0; i < hmm->states; i++)
        for (size_t j = 0; j < hmm->states; j++) {
            double *p = &hmm->transition[i * hmm->stride + j];
            *p = 0.001 * *p + (i == j ? 0.999 * (1 - (hmm->end ? hmm->end[i] : 0)) : 0);
        }
    hmm_seal(hmm);
}

static void paths_long_apart_are_given_as_soon_as_they_merge(void **unused)
{
    (void)unused;
    size_t late_merges = 0;
    for (uint32_t seed = 0; seed < 100; seed++) {
        struct hmm_case example = hmm_case_new(NULL, seed % HMM_KINDS, 2 + seed % 7, 200, seed);
        struct hmm *hmm = example.table->chain;
        make_sticky(hmm);
        struct decoder *decoder = decoder_new(hmm->states, LENGTH);
        struct run run = {0};
        for (size_t t = 0; t < 200; t++) {
            size_t before = undecided(decoder);
            decoder_push(decoder, hmm, evidence_slice(example.evidence, hmm->stride, t, 1),
                         &run.decoded);
            assert_int_equal(
                undecided(decoder),
                lag_after(hmm, evidence_slice(example.evidence, hmm->stride, 0, t + 1)));
            late_merges += before > 20 && undecided(decoder) <= before;
        }
        run_free(&run);
        decoder_free(decoder);
        hmm_case_free(example);
    }
    assert_true(late_merges > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(online_equals_batch_however_it_is_cut),
        cmocka_unit_test(a_state_that_underflows_comes_back),
        cmocka_unit_test(a_stream_goes_on_after_impossible_symbols),
        cmocka_unit_test(a_decoder_gives_states_early_and_stays_small),
        cmocka_unit_test(paths_long_apart_are_given_as_soon_as_they_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
