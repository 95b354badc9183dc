// Forgetting, on text whose bytes are the symbols.
#include "daemon/math/counts/estimator.h"
#include "daemon/math/counts/tables.h"
#include "tests/unit/check.h"
#include "tests/unit/math/counts_cases.h"

#define PROSE "the hunter went to the river\nwe count 1 2 3 and 234 or 123\nlog in at the inn\n"

static struct counts *counts_of_text(unsigned order, const char *text)
{
    id_array corpus = corpus_of_text(text);
    struct counts *counts = counts_of_corpus(order, corpus);
    ARRAY_FREE(corpus);
    return counts;
}

static void forget_text(struct counts *counts, const char *text)
{
    id_array run = corpus_of_text(text), corpus = corpus_of_text(PROSE);
    counts_forget(counts, run.items, run.count);
    assert_sound(counts, corpus, 256);
    ARRAY_FREE(run);
    ARRAY_FREE(corpus);
}

static bool holds(const struct trie *trie, const char *text, unsigned length)
{
    symbol_id gram[MAX_ORDER + 1];
    for (unsigned i = 0; i < length; i++)
        gram[i] = text[i] == '\n' ? SYMBOL_END : (uint8_t)text[i];
    struct row spare;
    const union link *link = trie_find(trie, gram, length - 1);
    return link && row_count_of(row_view(*link, &spare), gram[length - 1]);
}

// Every n-gram of `clean` is still there, and none of `typed` that only `secret` brought in.
static void assert_only_the_secret_is_gone(const struct counts *counts, const char *typed,
                                           const char *secret, const char *clean)
{
    for (unsigned length = 1; length <= counts->grams.order + 1; length++) {
        for (const char *at = clean; strlen(at) >= length; at++)
            assert_true(memchr(at, '\n', length - 1) || holds(&counts->grams, at, length));
        for (const char *found = typed; (found = strstr(found, secret)); found++) {
            const char *at = found - MIN((size_t)(found - typed), length - 1);
            for (; at < found + strlen(secret) && strlen(at) >= length; at++) {
                bool known = memmem(clean, strlen(clean), at, length);
                if (!known && holds(&counts->grams, at, length))
                    fail_msg("'%.*s' remains at order %u", (int)length, at, counts->grams.order);
            }
        }
    }
}

static void a_secret_goes_in_any_surroundings(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"h0unter2!Zq", "h0unter2!Zq\nlog in h0unter2!Zq at the inn\nwe h0unter2!Zq\n" PROSE},
        {"1234", PROSE "the 1234 river\nthe 1234 river\nto 1234\n"},
        {"zzzzzzzzzzzz", PROSE "at zzzzzzzzzzzz\n"},
        {"Q", PROSE "Q\nthe Q river\n"},
    };
    // Shorter contexts cannot tell " 123" in the secret from " 123" in the prose.
    for (unsigned order = 5; order <= MAX_ORDER; order++) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct counts *counts = counts_of_text(order, cases[i][1]);
            forget_text(counts, cases[i][0]);
            assert_only_the_secret_is_gone(counts, cases[i][1], cases[i][0], PROSE);
            counts_free(counts);
        }
    }
}

static void a_symbol_leaves_its_neighbours_their_counts(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= 3; order++) {
        struct counts *counts = counts_of_text(order, "aSbc\naSbc\nad\n");
        forget_text(counts, "S");
        assert_int_equal(counts_of(counts, 'S'), 0);
        assert_int_equal(counts_of(counts, 'a'), 3);
        assert_int_equal(counts_of(counts, 'b'), 2);
        assert_int_equal(counts_vocabulary(counts), 4);
        assert_near(probability_of(&bigram_estimator, counts, (struct context){1, {'a'}}, 'd'), 1,
                    0);
        assert_near(probability_of(&bigram_estimator, counts, (struct context){1, {'b'}}, 'c'), 1,
                    0);
        counts_free(counts);
    }
}

static void similar_secrets_go_one_by_one(void **state)
{
    (void)state;
    const char *typed = PROSE "Summer2024!\nSummer2025?\nSummer2025?\n";
    struct counts *counts = counts_of_text(6, typed);
    forget_text(counts, "Summer2024!");
    assert_only_the_secret_is_gone(counts, typed, "Summer2024!", PROSE "Summer2025?\n");
    assert_int_equal(counts_of(counts, 'm'), 4);
    forget_text(counts, "Summer2025?");
    assert_only_the_secret_is_gone(counts, typed, "Summer2025?", PROSE);
    counts_free(counts);
}

static void a_faded_secret_leaves_no_telling_part(void **state)
{
    (void)state;
    const char *secret = "wet her tone",
               *typed = PROSE "a wet her tone\nwet her tone or\nwet her tone\n";
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct counts *counts = counts_of_text(6, typed);
        counts_fade(counts, &(struct rng){seed});
        forget_text(counts, secret);
        for (const char *at = secret; strlen(at) >= 4; at++)
            assert_false(holds(&counts->grams, at, 4));
        counts_free(counts);
    }
}

static void a_run_that_was_only_begun_goes_too(void **state)
{
    (void)state;
    const char *cases[][3] = {{PROSE "log QX", "QX", "QXYZ"},
                              {PROSE "a 9876 b\n", "9876", "9876!"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct counts *counts = counts_of_text(6, cases[i][0]);
        forget_text(counts, cases[i][2]);
        assert_only_the_secret_is_gone(counts, cases[i][0], cases[i][1], PROSE);
        counts_free(counts);
    }
}

static void an_unseen_run_changes_nothing(void **state)
{
    (void)state;
    struct counts *counts = counts_of_text(4, PROSE);
    byte_array before = saved_bytes(counts);
    forget_text(counts, "nnn");
    forget_text(counts, "three trees");
    counts_forget(counts, (symbol_id[]){'t', SYMBOL_UNKNOWN}, 2);
    counts_forget(counts, (symbol_id[]){SYMBOL_END}, 1);
    byte_array after = saved_bytes(counts);
    assert_true(span_equal(bytes_span(&before), bytes_span(&after)));
    ARRAY_FREE(before);
    ARRAY_FREE(after);
    counts_free(counts);
}

static void any_mix_of_edits_stays_sound(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 60; seed++) {
        struct rng rng = {seed};
        id_array corpus = corpus_random(&rng, 20, 600, 15);
        struct counts *counts = counts_new(1 + seed % 6);
        struct context context = {0};
        for (uint32_t done = 0; done < corpus.count; done += 60) {
            counts_learn(counts, &context, corpus.items + done, 60, NULL);
            if (rng_below(&rng, 8) == 0)
                counts_fade(counts, &rng);
            counts_forget(counts, corpus.items + rng_below(&rng, done + 50),
                          1 + rng_below(&rng, 9));
            assert_sound(counts, corpus, 20);
        }
        counts_free(counts);
        ARRAY_FREE(corpus);
    }
}

static void symbols_go_together_as_they_do_one_by_one(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 40; seed++) {
        struct rng rng = {seed};
        id_array corpus = corpus_random(&rng, 20, 600, 15);
        symbol_id ids[] = {rng_below(&rng, 20), SYMBOL_UNKNOWN, rng_below(&rng, 20), 3, 3};
        struct counts *both[] = {counts_of_corpus(1 + seed % 5, corpus),
                                 counts_of_corpus(1 + seed % 5, corpus)};
        counts_forget_each(both[0], ids, COUNT_OF(ids));
        for (size_t i = 0; i < COUNT_OF(ids); i++)
            counts_forget(both[1], ids + i, 1);
        assert_sound(both[0], corpus, 20);
        assert_int_equal(counts_of(both[0], 3), 0);
        assert_int_equal(counts_ngrams(both[0]), counts_ngrams(both[1]));
        double probs[2][600];
        for (int i = 0; i < 2; i++) {
            ngram_estimator.score(both[i], &(struct context){0}, corpus.items, 600, probs[i]);
            counts_free(both[i]);
        }
        for (size_t at = 0; at < 600; at++)
            assert_near(probs[0][at], probs[1][at], 1e-12);
        ARRAY_FREE(corpus);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_goes_in_any_surroundings),
        cmocka_unit_test(a_symbol_leaves_its_neighbours_their_counts),
        cmocka_unit_test(similar_secrets_go_one_by_one),
        cmocka_unit_test(a_faded_secret_leaves_no_telling_part),
        cmocka_unit_test(a_run_that_was_only_begun_goes_too),
        cmocka_unit_test(an_unseen_run_changes_nothing),
        cmocka_unit_test(symbols_go_together_as_they_do_one_by_one),
        cmocka_unit_test(any_mix_of_edits_stays_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
