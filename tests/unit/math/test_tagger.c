// The labelled HMM.
#include "daemon/math/hmm/tagger.h"
#include "tests/unit/check.h"
#include "tests/unit/math/learner_cases.h"

enum { MOST_STATES = 8 };

// Pairs are written "word/STATE", and a lone "." ends a sequence.
static void teach(struct tagger *tagger, const char *text)
{
    uint32_t previous = TAGGER_START;
    for (size_t size; *text; text += size + (text[size] == ' ')) {
        size = strcspn(text, " ");
        size_t word = strcspn(text, "/ ");
        if (word < size) {
            struct span state = {text + word + 1, size - word - 1};
            previous = tagger_learn(tagger, previous, (struct span){text, word}, state);
        } else {
            tagger_end(tagger, previous);
            previous = TAGGER_START;
        }
    }
}

static struct tagger *taught(bool smooth, const char *text)
{
    struct tagger *tagger = tagger_new(smooth);
    teach(tagger, text);
    return tagger;
}

static double emits(struct tagger *tagger, const char *state, const char *word)
{
    double row[MOST_STATES];
    tagger_emission(tagger, span_of(word), row);
    return row[vocab_find(tagger_states(tagger), span_of(state))];
}

static byte_array saved(const struct tagger *tagger)
{
    struct writer writer = {0};
    tagger_save(tagger, &writer);
    return writer.bytes;
}

static void assert_same_answers(struct tagger *a, struct tagger *b)
{
    struct writer of_a = {0}, of_b = {0};
    hmm_table_save(tagger_table(a), &of_a);
    hmm_table_save(tagger_table(b), &of_b);
    assert_true(span_equal(bytes_span(&of_a.bytes), bytes_span(&of_b.bytes)));
    ARRAY_FREE(of_a.bytes);
    ARRAY_FREE(of_b.bytes);
}

static void test_without_smoothing_it_gives_ratios_of_counts(void **state)
{
    (void)state;
    struct tagger *tagger = taught(false, "H/fair T/fair H/bent H/bent . H/fair . T/bent .");
    const struct hmm *chain = tagger_chain(tagger);
    assert_near(chain->start[0], 2.0 / 3, 1e-15);
    assert_near(chain->transition[1], 1.0 / 3, 1e-15);
    assert_near(chain->transition[chain->stride], 0, 0);
    assert_near(chain->end[1], 2.0 / 3, 1e-15);
    assert_near(emits(tagger, "bent", "H"), 2.0 / 3, 1e-15);
    assert_near(emits(tagger, "bent", "edge"), 0, 0);
    assert_table_proper(tagger_table(tagger));
    tagger_free(tagger);
}

static void test_an_open_sequence_gives_a_proper_chain_without_an_end(void **state)
{
    (void)state;
    for (int smooth = 0; smooth < 2; smooth++) {
        struct tagger *tagger = taught(smooth, "a/X b/Y");
        assert_null(tagger_chain(tagger)->end);
        assert_table_proper(tagger_table(tagger));
        tagger_free(tagger);
    }
}

static void test_unknown_words_are_guessed_from_their_spelling(void **state)
{
    (void)state;
    struct tagger *tagger = taught(true, "читать/V писать/V играть/V книга/N дорога/N нога/N "
                                         "Анна/P Борис/P Émile/P 12/D 345/D ٣٤/D .");
    assert_true(emits(tagger, "V", "думать") > 2 * emits(tagger, "N", "думать"));
    assert_true(emits(tagger, "N", "тревога") > 2 * emits(tagger, "V", "тревога"));
    assert_true(emits(tagger, "P", "Ωμέγα") > 2 * emits(tagger, "N", "Ωμέγα"));
    assert_true(emits(tagger, "D", "९९") > 2 * emits(tagger, "P", "९९"));
    assert_true(emits(tagger, "N", "КНИГА") > emits(tagger, "P", "КНИГА"));
    assert_true(emits(tagger, "D", "\xff\xfe") > 0 && emits(tagger, "D", "") > 0);
    tagger_free(tagger);
}

static void test_smoothing_fades_where_the_alphabet_is_small(void **state)
{
    (void)state;
    struct tagger *tagger = tagger_new(true);
    for (int i = 0; i < 1000; i++)
        teach(tagger, "A/out T/out C/out G/out C/in G/in C/in G/in .");
    assert_near(emits(tagger, "out", "A"), 0.25, 1e-3);
    assert_near(emits(tagger, "in", "C"), 0.5, 1e-3);
    assert_true(emits(tagger, "in", "A") > 0 && emits(tagger, "in", "A") < 1e-4);
    tagger_free(tagger);
}

// Short words over few letters, which share many clues.
static void teach_at_random(struct tagger *tagger, size_t pairs, struct rng *rng)
{
    uint32_t previous = TAGGER_START;
    while (pairs--) {
        char word[6], state = (char)('A' + rng_below(rng, 1 + rng_below(rng, MOST_STATES)));
        size_t length = 1 + rng_below(rng, sizeof word);
        for (size_t i = 0; i < length; i++)
            word[i] = "aAb1"[rng_below(rng, 4)];
        previous =
            tagger_learn(tagger, previous, (struct span){word, length}, (struct span){&state, 1});
    }
    tagger_end(tagger, previous);
}

static void test_it_stays_proper_and_within_its_bound_as_it_learns_and_fades(void **state)
{
    (void)state;
    struct rng rng = {1};
    for (int smooth = 0; smooth < 2; smooth++) {
        struct tagger *tagger = tagger_new(smooth);
        for (size_t pairs = 1; pairs < 10000; pairs *= 2) {
            size_t most = tagger_bytes(tagger) + tagger_growth(tagger, pairs, 7 * pairs);
            teach_at_random(tagger, pairs, &rng);
            assert_in_range(tagger_bytes(tagger), 1, most);
            assert_table_proper(tagger_table(tagger));
        }
        for (int round = 0; round < 30; round++) {
            tagger_fade(tagger, &rng);
            assert_table_proper(tagger_table(tagger));
        }
        assert_int_equal(vocab_count(tagger_symbols(tagger)), 0);
        tagger_free(tagger);
    }
}

static void test_merging_equals_seeing_both(void **state)
{
    (void)state;
    const char *first = "the/D dog/N barks/V .", *second = "loudly/A barks/N the/D dogs/N .";
    struct tagger *merged = taught(true, first), *other = taught(true, second);
    struct tagger *both = taught(true, first);
    teach(both, second);
    tagger_merge(merged, other);
    assert_same_answers(merged, both);
    tagger_free(merged);
    tagger_free(other);
    tagger_free(both);
}

static void test_a_forgotten_word_leaves_no_clue(void **state)
{
    (void)state;
    struct tagger *tagger = taught(true, "pin/N hunter2/S key/S .");
    struct tagger *innocent = taught(true, "pin/N . key/S .");
    tagger_forget(tagger, span_of("hunter2"));
    assert_near(emits(tagger, "S", "HUNTER2"), emits(innocent, "S", "HUNTER2"), 0);
    assert_near(emits(tagger, "S", "hunter2"), emits(innocent, "S", "hunter2"), 0);
    byte_array bytes = saved(tagger);
    assert_null(memmem(bytes.items, bytes.count, "ter2", 4));
    ARRAY_FREE(bytes);
    tagger_free(tagger);
    tagger_free(innocent);
}

static void test_it_survives_saving_and_damage(void **state)
{
    (void)state;
    struct rng rng = {2};
    struct tagger *tagger = tagger_new(true);
    teach_at_random(tagger, 100, &rng);
    byte_array bytes = saved(tagger);
    for (size_t at = 0; at <= bytes.count; at++) {
        char *damaged = mem_copy(bytes.items, bytes.count, 1);
        if (at < bytes.count)
            damaged[at] = (char)rng_next(&rng);
        struct reader reader = {.rest = {damaged, bytes.count}};
        struct tagger *loaded = tagger_load(&reader);
        if (at == bytes.count)
            assert_same_answers(loaded, tagger);
        else if (!reader.failed && vocab_count(tagger_states(loaded)))
            assert_table_proper(tagger_table(loaded));
        tagger_free(loaded);
        free(damaged);
    }
    ARRAY_FREE(bytes);
    tagger_free(tagger);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_without_smoothing_it_gives_ratios_of_counts),
        cmocka_unit_test(test_an_open_sequence_gives_a_proper_chain_without_an_end),
        cmocka_unit_test(test_unknown_words_are_guessed_from_their_spelling),
        cmocka_unit_test(test_smoothing_fades_where_the_alphabet_is_small),
        cmocka_unit_test(test_it_stays_proper_and_within_its_bound_as_it_learns_and_fades),
        cmocka_unit_test(test_merging_equals_seeing_both),
        cmocka_unit_test(test_a_forgotten_word_leaves_no_clue),
        cmocka_unit_test(test_it_survives_saving_and_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
