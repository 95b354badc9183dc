// The online learner as a data structure: repeatable, bounded, and safe to store and to change.
#include "daemon/math/hmm/learner/similarity.h"
#include "tests/unit/check.h"
#include "tests/unit/math/learner_cases.h"

enum { STATES = 4, SYMBOLS = 12 };

struct pupil {
    struct learner *learner;
    struct track *track;
};

static struct pupil pupil_new(void)
{
    return (struct pupil){learner_new(STATES, 7), track_new()};
}

static void pupil_free(struct pupil pupil)
{
    learner_free(pupil.learner);
    track_free(pupil.track);
}

static byte_array pupil_saved(struct pupil pupil)
{
    struct writer writer = {0};
    learner_save(pupil.learner, &writer);
    track_save(pupil.track, &writer);
    return writer.bytes;
}

static struct pupil pupil_load(struct reader *reader)
{
    struct learner *learner = learner_load(reader, STATES, SYMBOLS);
    return (struct pupil){learner, track_load(reader, SYMBOLS)};
}

static struct pupil pupil_reloaded(struct pupil pupil)
{
    byte_array saved = pupil_saved(pupil);
    pupil_free(pupil);
    struct reader reader = {.rest = bytes_span(&saved)};
    pupil = pupil_load(&reader);
    assert_true(!reader.failed && reader.rest.size == 0);
    ARRAY_FREE(saved);
    return pupil;
}

static void assert_same_state(struct pupil a, struct pupil b)
{
    byte_array saved_a = pupil_saved(a), saved_b = pupil_saved(b);
    assert_true(span_equal(bytes_span(&saved_a), bytes_span(&saved_b)));
    ARRAY_FREE(saved_a);
    ARRAY_FREE(saved_b);
}

static id_array lesson_new(size_t count, double end)
{
    struct rng rng = {count};
    struct hmm_table *source = source_new((struct source_shape){STATES, SYMBOLS, 0.8, end}, &rng);
    id_array ids = source_draw(source, count, &rng);
    hmm_table_free(source);
    return ids;
}

static struct pupil pupil_taught(size_t count, double end)
{
    struct pupil pupil = pupil_new();
    id_array ids = lesson_new(count, end);
    learner_observe(pupil.learner, pupil.track, ids.items, ids.count);
    ARRAY_FREE(ids);
    return pupil;
}

static void test_cuts_questions_and_restarts_change_nothing(void **state)
{
    (void)state;
    for (int ends = 0; ends < 2; ends++) {
        enum { COUNT = 150000 };
        struct pupil whole = pupil_taught(COUNT, 0.02 * ends), cut = pupil_new();
        id_array ids = lesson_new(COUNT, 0.02 * ends);
        struct rng rng = {1};
        for (size_t at = 0, size = 0; at < COUNT; at += size) {
            size = 1 + rng_below(&rng, (uint32_t)MIN(at / 8 + 1, COUNT - at));
            learner_observe(cut.learner, cut.track, ids.items + at, size);
            assert_table_proper(learner_table(cut.learner));
            cut = pupil_reloaded(cut);
        }
        assert_same_state(whole, cut);
        pupil_free(whole);
        pupil_free(cut);
        ARRAY_FREE(ids);
    }
}

static void test_it_is_proper_from_the_start_and_knows_symbols_at_once(void **state)
{
    (void)state;
    struct pupil pupil = pupil_new();
    assert_table_proper(learner_table(pupil.learner));
    learner_observe(pupil.learner, pupil.track, &(symbol_id){5}, 1);
    assert_true(learner_knows(pupil.learner, 5) && !learner_knows(pupil.learner, 4));
    assert_table_proper(learner_table(pupil.learner));
    assert_true(learner_predicts(pupil.learner, NULL, 0, 5) > 0.3);
    learner_cut(pupil.learner, pupil.track);
    assert_null(learner_chain(pupil.learner)->end);
    assert_int_equal(learner_evidence(pupil.learner), 1);
    pupil_free(pupil);
}

static void test_memory_is_small_and_levels_off(void **state)
{
    (void)state;
    struct pupil pupil = pupil_new();
    assert_in_range(learner_bytes(pupil.learner), 1, 2000);
    size_t most = learner_bytes(pupil.learner) + learner_growth(pupil.learner, SYMBOLS);
    id_array ids = lesson_new(1000, 0);
    for (int round = 0; round < 300; round++) {
        learner_observe(pupil.learner, pupil.track, ids.items, ids.count);
        assert_in_range(learner_bytes(pupil.learner), 1, round < 50 ? most : 50000);
        assert_in_range(track_bytes(pupil.track), 1, 1300);
    }
    ARRAY_FREE(ids);
    pupil_free(pupil);
}

static void test_renumbering_moves_symbols_and_drops_them_without_trace(void **state)
{
    (void)state;
    struct pupil pupil = pupil_taught(5000, 0);
    double before[STATES], after[STATES], second_before[STATES], second_after[STATES];
    learner_emission(pupil.learner, 1, before);
    learner_emission(pupil.learner, 2, second_before);
    const symbol_id to[] = {SYMBOL_UNKNOWN, 2, 1};
    struct symbol_map map = {to, COUNT_OF(to)};
    learner_renumber(pupil.learner, map);
    track_renumber(pupil.track, map);
    learner_emission(pupil.learner, 2, after);
    learner_emission(pupil.learner, 1, second_after);
    for (int i = 0; i < STATES; i++)
        assert_near(after[i] / second_after[i] / (before[i] / second_before[i]), 1, 1e-9);

    // Were a dropped symbol still buffered, it would come back when the buffers are learned.
    for (int i = 0; i < 1000; i++)
        learner_observe(pupil.learner, pupil.track, to + 1, 2);
    assert_false(learner_knows(pupil.learner, 0));
    assert_int_equal(learner_table(pupil.learner)->symbols, 3);
    assert_table_proper(learner_table(pupil.learner));
    pupil_free(pupil_reloaded(pupil));
}

static void test_a_purge_drops_the_order_and_keeps_the_answer(void **state)
{
    (void)state;
    struct pupil pupil = pupil_taught(20000, 0);
    const symbol_id context[] = {1, 2, 3};
    learner_cut(pupil.learner, pupil.track);
    double before = learner_predicts(pupil.learner, context, 3, 4);
    learner_purge(pupil.learner);
    byte_array saved = pupil_saved(pupil);
    assert_in_range(saved.count, 1, 2500);
    pupil = pupil_reloaded(pupil);
    assert_near(learner_predicts(pupil.learner, context, 3, 4), before, 0);
    ARRAY_FREE(saved);
    pupil_free(pupil);
}

static void test_it_goes_on_from_an_adopted_table(void **state)
{
    (void)state;
    struct rng rng = {4};
    struct hmm_table *source = source_new((struct source_shape){STATES, SYMBOLS, 0.5, 0.1}, &rng);
    symbol_id same[SYMBOLS];
    for (symbol_id id = 0; id < SYMBOLS; id++)
        same[id] = id;
    struct pupil pupil = pupil_taught(100, 0);
    uint64_t epoch = learner_epoch(pupil.learner);
    learner_adopt(pupil.learner, source, (struct symbol_map){same, SYMBOLS}, 100000, NULL);
    assert_true(learner_epoch(pupil.learner) > epoch);
    assert_table_proper(learner_table(pupil.learner));
    assert_near(source_gap(source, pupil.learner, &rng), 0, 0.001);
    source_teach(source, pupil.learner, 5000, &rng);
    assert_near(source_gap(source, pupil.learner, &rng), 0, 0.003);
    pupil_free(pupil);
    hmm_table_free(source);
}

static void test_a_winner_takes_the_names_of_the_states_most_like_its_own(void **state)
{
    (void)state;
    struct sums leader, rival;
    sums_init(&leader, 3);
    sums_init(&rival, 3);
    const double counts[3][3] = {{90, 5, 5}, {20, 70, 10}, {0, 30, 70}};
    for (symbol_id id = 0; id < 3; id++) {
        sums_add_symbol(&leader, id, counts[id]);
        sums_add_symbol(&rival, id, counts[id]);
    }
    sums_permute(&rival, (const uint32_t[]){2, 0, 1});
    struct minibatch sample = {
        .length = 3, .distinct = 3, .symbols = {0, 1, 2}, .index = {0, 1, 2}};
    uint32_t sources[3];
    similarity_match(&(struct emitter){.ops = &symbol_emitter}, &leader, &rival, &sample, sources);
    sums_permute(&rival, sources);
    assert_memory_equal(rival.emitted.items, leader.emitted.items, 9 * sizeof(float));
    sums_release(&leader);
    sums_release(&rival);
}

static void test_damage_is_refused_or_harmless(void **state)
{
    (void)state;
    struct pupil original = pupil_taught(200, 0.1);
    byte_array saved = pupil_saved(original);
    id_array ids = lesson_new(20, 0.1);
    struct rng rng = {5};
    for (size_t at = 0; at < saved.count; at++) {
        char intact = saved.items[at];
        saved.items[at] = (char)rng_next(&rng);
        struct reader reader = {.rest = bytes_span(&saved)};
        struct pupil pupil = pupil_load(&reader);
        if (!reader.failed) {
            learner_observe(pupil.learner, pupil.track, ids.items, ids.count);
            assert_true(isfinite(learner_predicts(pupil.learner, ids.items, 1, ids.items[0])));
        }
        pupil_free(pupil);
        saved.items[at] = intact;

        reader = (struct reader){.rest = {saved.items, at}};
        pupil_free(pupil_load(&reader));
        assert_true(reader.failed);
    }
    ARRAY_FREE(ids);
    ARRAY_FREE(saved);
    pupil_free(original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cuts_questions_and_restarts_change_nothing),
        cmocka_unit_test(test_it_is_proper_from_the_start_and_knows_symbols_at_once),
        cmocka_unit_test(test_memory_is_small_and_levels_off),
        cmocka_unit_test(test_renumbering_moves_symbols_and_drops_them_without_trace),
        cmocka_unit_test(test_a_purge_drops_the_order_and_keeps_the_answer),
        cmocka_unit_test(test_it_goes_on_from_an_adopted_table),
        cmocka_unit_test(test_a_winner_takes_the_names_of_the_states_most_like_its_own),
        cmocka_unit_test(test_damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
