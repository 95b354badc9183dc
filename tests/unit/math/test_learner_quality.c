// What the online learner learns, judged against the HMMs that made the data.
#include "common/base/bounds.h"
#include "tests/unit/check.h"
#include "tests/unit/math/learner_cases.h"

static const struct source_shape STICKY = {.states = 8, .symbols = 32, .stay = 0.9};

static double gap_after(struct source_shape shape, size_t count, uint64_t seed)
{
    struct rng rng = {seed};
    struct hmm_table *source = source_new(shape, &rng);
    struct learner *learner = learner_new(shape.states, seed);
    source_teach(source, learner, count, &rng);
    assert_table_proper(learner_table(learner));
    double gap = source_gap(source, learner, &rng);
    learner_free(learner);
    hmm_table_free(source);
    return gap;
}

static void test_it_comes_close_to_the_source(void **state)
{
    (void)state;
    const struct source_shape shapes[] = {
        STICKY,
        {.states = 8, .symbols = 32},
        {.states = 5, .symbols = 100, .stay = 0.99},
        {.states = 2, .symbols = 6, .stay = 0.9},
        {.states = 1, .symbols = 20},
        {.states = 6, .symbols = 20, .stay = 0.5, .end = 0.2},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_near(gap_after(shapes[i], 1000000, i), 0, 0.02);
}

static void test_a_few_hundred_symbols_are_useful(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 10; seed++)
        assert_near(gap_after((struct source_shape){3, 6, 0.9, 0}, 600, seed), 0, 0.15);
}

static double cycle_learned(uint32_t states, size_t length, uint64_t seed)
{
    struct learner *learner = learner_new(states, seed);
    struct track *track = track_new();
    for (size_t t = 0; t < length; t++)
        learner_observe(learner, track, &(symbol_id){(symbol_id)(t % 3)}, 1);
    double p = learner_predicts(learner, (const symbol_id[]){0, 1, 2}, 3, 0);
    track_free(track);
    learner_free(learner);
    return p;
}

static void test_an_open_track_teaches_a_cycle(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        assert_near(cycle_learned(3, 300, seed), 1, 0.05);
        assert_near(cycle_learned(8, 300, seed), 1, 0.05);
        assert_true(cycle_learned(8, 12, seed) > 0.4);
    }
}

static void test_starts_and_ends_come_from_short_sequences(void **state)
{
    (void)state;
    struct learner *learner = learner_new(3, 0);
    struct track *track = track_new();
    assert_null(learner_chain(learner)->end);
    for (int i = 0; i < 500; i++) {
        learner_observe(learner, track, (const symbol_id[]){0, 1, SYMBOL_END}, 3);
        learner_observe(learner, track, (const symbol_id[]){0, 1, 2, SYMBOL_END}, 4);
    }
    assert_near(learner_predicts(learner, NULL, 0, 0), 1, 0.01);
    assert_near(learner_predicts(learner, (const symbol_id[]){0, 1}, 2, SYMBOL_END), 0.5, 0.02);
    assert_near(learner_predicts(learner, (const symbol_id[]){0, 1, 2}, 3, SYMBOL_END), 1, 0.01);
    track_free(track);
    learner_free(learner);
}

static void test_many_short_open_tracks_teach_it(void **state)
{
    (void)state;
    enum { TRACKS = 10000, EACH = 12 };
    struct rng rng = {1};
    struct hmm_table *source = source_new((struct source_shape){4, 12, 0.8, 0}, &rng);
    struct learner *learner = learner_new(4, 0);
    for (int i = 0; i < TRACKS; i++)
        source_teach(source, learner, EACH, &rng);
    assert_int_equal(learner_evidence(learner), TRACKS * EACH);
    assert_near(source_gap(source, learner, &rng), 0, 0.03);
    learner_free(learner);
    hmm_table_free(source);
}

static void test_it_follows_a_change_and_says_so(void **state)
{
    (void)state;
    struct rng rng = {2};
    struct hmm_table *old = source_new(STICKY, &rng), *new = source_new(STICKY, &rng);
    struct learner *learner = learner_new(STICKY.states, 0);
    source_teach(old, learner, 400000, &rng);
    uint64_t epoch = learner_epoch(learner);
    source_teach(old, learner, 100000, &rng);
    assert_int_equal(learner_epoch(learner), epoch);
    source_teach(new, learner, 5000, &rng);
    assert_true(learner_epoch(learner) > epoch);
    source_teach(new, learner, 200000, &rng);
    assert_near(source_gap(new, learner, &rng), 0, 0.02);
    learner_free(learner);
    hmm_table_free(old);
    hmm_table_free(new);
}

static void test_sticky_states_give_way_to_an_alternation(void **state)
{
    (void)state;
    const symbol_id pair[] = {0, 1};
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct rng rng = {seed};
        struct hmm_table *old = source_new((struct source_shape){2, 6, 0.95, 0}, &rng);
        struct learner *learner = learner_new(2, seed);
        struct track *track = track_new();
        source_teach(old, learner, 50000 + 2000 * seed, &rng);
        for (int i = 0; i < 20000; i++)
            learner_observe(learner, track, pair, 2);
        assert_near(learner_predicts(learner, pair, 2, 0), 1, 0.05);
        track_free(track);
        learner_free(learner);
        hmm_table_free(old);
    }
}

// Runs of 20 symbols from one of four topics, each with its own words in Zipf's proportions.
enum { TOPICS = 4, TOPIC_WORDS = 12500 };

static uint32_t likeliest_state(struct learner *learner, symbol_id id)
{
    double row[TOPICS];
    learner_emission(learner, id, row);
    uint32_t best = 0;
    for (uint32_t i = 1; i < TOPICS; i++)
        best = row[i] > row[best] ? i : best;
    return best;
}

static void test_rare_symbols_of_a_large_alphabet_find_their_states(void **state)
{
    (void)state;
    struct rng rng = {3};
    struct learner *learner = learner_new(TOPICS, 0);
    struct track *track = track_new();
    for (uint32_t t = 0, topic = 0; t < 600000; t++) {
        topic = t % 20 ? topic : rng_below(&rng, TOPICS);
        symbol_id id = (uint32_t)(pow(TOPIC_WORDS + 1, rng_uniform(&rng)) - 1) * TOPICS + topic;
        learner_observe(learner, track, &id, 1);
    }
    assert_table_proper(learner_table(learner));
    size_t known = 0, placed = 0;
    for (symbol_id id = 0; id < TOPICS * TOPIC_WORDS; id++) {
        known += learner_knows(learner, id);
        placed += learner_knows(learner, id) &&
                  likeliest_state(learner, id) == likeliest_state(learner, id % TOPICS);
    }
    assert_true(known > 40000);
    assert_near((double)placed / (double)known, 1, 0.05);
    track_free(track);
    learner_free(learner);
}

static void test_the_most_states_work(void **state)
{
    (void)state;
    assert_true(cycle_learned(MAX_LEARNED_STATES, 600, 0) > 0.8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_comes_close_to_the_source),
        cmocka_unit_test(test_a_few_hundred_symbols_are_useful),
        cmocka_unit_test(test_an_open_track_teaches_a_cycle),
        cmocka_unit_test(test_starts_and_ends_come_from_short_sequences),
        cmocka_unit_test(test_many_short_open_tracks_teach_it),
        cmocka_unit_test(test_it_follows_a_change_and_says_so),
        cmocka_unit_test(test_sticky_states_give_way_to_an_alternation),
        cmocka_unit_test(test_rare_symbols_of_a_large_alphabet_find_their_states),
        cmocka_unit_test(test_the_most_states_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
