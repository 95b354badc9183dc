// Merging, fading, saving, and the counts' use of memory.
#include "tests/unit/check.h"
#include "tests/unit/math/counts_cases.h"

enum { ALPHABET = 200 };

struct renumbering {
    symbol_id to[ALPHABET];
};

static struct symbol_map shifted(struct renumbering *numbers, uint32_t shift)
{
    for (symbol_id id = 0; id < ALPHABET; id++)
        numbers->to[id] = (id + shift) % ALPHABET;
    return (struct symbol_map){numbers->to, ALPHABET};
}

static void learn_mapped(struct counts *counts, id_array corpus, struct symbol_map map)
{
    struct context context = {0};
    ARRAY_EACH (id, corpus)
        counts_learn(counts, &context,
                     &(symbol_id){*id == SYMBOL_END ? *id : symbol_mapped(map, *id)}, 1, NULL);
}

static void merged_counts_equal_one_model(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= MAX_ORDER; order++) {
        struct rng rng = {order};
        id_array left = corpus_random(&rng, ALPHABET, 3000, 15);
        id_array right = corpus_random(&rng, ALPHABET, 3000, 15);
        struct renumbering numbers;
        struct symbol_map map = shifted(&numbers, order % 3);
        numbers.to[2] = order % 2 ? numbers.to[2] : numbers.to[0]; // two symbols become one
        struct counts *merged = counts_of_corpus(order, left),
                      *whole = counts_of_corpus(order, left);
        struct counts *other = counts_of_corpus(order, right);
        counts_merge(merged, other, map);
        learn_mapped(whole, right, map);
        assert_int_equal(counts_ngrams(merged), counts_ngrams(whole));
        assert_same_scores(merged, whole, left);
        assert_same_scores(merged, whole, right);
        numbers.to[1] = SYMBOL_UNKNOWN;
        counts_merge(merged, other, map);
        assert_sound(merged, left, ALPHABET);
        counts_free(merged);
        counts_free(whole);
        counts_free(other);
        ARRAY_FREE(left);
        ARRAY_FREE(right);
    }
}

static struct counts *reloaded(const struct counts *counts)
{
    byte_array saved = saved_bytes(counts);
    struct counts *loaded = counts_load(&(struct reader){.rest = bytes_span(&saved)}, ALPHABET);
    ARRAY_FREE(saved);
    return loaded;
}

static void counts_pass_32_bits(void **state)
{
    (void)state;
    id_array corpus = corpus_of_text("aab\n");
    struct renumbering numbers;
    struct counts *counts = counts_of_corpus(2, corpus), *once = counts_of_corpus(2, corpus);
    for (int bits = 2; bits <= 32; bits++) {
        struct counts *copy = reloaded(counts);
        counts_merge(counts, copy, shifted(&numbers, 0));
        counts_merge(counts, once, shifted(&numbers, 0));
        counts_free(copy);
    }
    assert_int_equal(counts_of(counts, 'b'), UINT32_MAX);
    for (int i = 0; i < 3; i++)
        counts_learn(counts, &(struct context){0}, corpus.items, corpus.count, NULL);
    struct ranking row = {.k = 1};
    bigram_row(counts, 'a', &row);
    assert_near(row.best.items[0].p, UINT32_MAX + 3.0, 0);
    assert_int_equal(counts_total(counts), 3 * (UINT32_MAX + UINT64_C(3)));
    assert_near(probability_of(&ngram_estimator, counts, (struct context){1, {'a'}}, 'a'), 1, 1e-9);
    assert_sound(counts, corpus, ALPHABET);
    counts_fade(counts, &(struct rng){0});
    assert_int_equal(counts_of(counts, 'a'), UINT32_MAX + UINT64_C(3));
    ARRAY_FREE(row.best);
    counts_free(counts);
    counts_free(once);
    ARRAY_FREE(corpus);
}

static void fading_halves_and_frees(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= 7; order += 3) {
        struct rng rng = {order};
        id_array corpus = corpus_random(&rng, ALPHABET, 20000, 15);
        struct counts *counts = counts_new(order);
        size_t empty = counts_bytes(counts);
        struct context context = {0};
        counts_learn(counts, &context, corpus.items, corpus.count, NULL);
        double frequency = (double)counts_of(counts, 0), bytes = (double)counts_bytes(counts);
        double p = probability_of(&bigram_estimator, counts, (struct context){1, {0}}, 1);
        counts_fade(counts, &rng);
        assert_near((double)counts_of(counts, 0), frequency / 2, 0.5);
        assert_near(probability_of(&bigram_estimator, counts, (struct context){1, {0}}, 1), p,
                    0.01);
        counts_fade(counts, &rng);
        assert_true((double)counts_bytes(counts) < 0.75 * bytes);
        counts_learn(counts, &context, (symbol_id[]){5, 6, 7}, 3, NULL);
        for (int round = 0; round < 40; round++) {
            assert_sound(counts, (id_array){corpus.items, 300, 0}, ALPHABET);
            counts_fade(counts, &rng);
        }
        assert_int_equal(counts_ngrams(counts), 0);
        assert_int_equal(counts_bytes(counts), empty);
        counts_free(counts);
        ARRAY_FREE(corpus);
    }
}

// Halving is exact when every sequence was learned an even number of times.
static void fading_undoes_doubling(void **state)
{
    (void)state;
    id_array corpus = corpus_random(&(struct rng){4}, ALPHABET, 5000, 10);
    struct counts *once = counts_of_corpus(3, corpus), *twice = counts_of_corpus(3, corpus);
    counts_learn(twice, &(struct context){0}, corpus.items, corpus.count, NULL);
    counts_fade(twice, &(struct rng){0});
    assert_same_scores(once, twice, corpus);
    counts_free(once);
    counts_free(twice);
    ARRAY_FREE(corpus);
}

static void assert_same_bytes(const struct counts *a, const struct counts *b)
{
    byte_array saved_a = saved_bytes(a), saved_b = saved_bytes(b);
    assert_true(span_equal(bytes_span(&saved_a), bytes_span(&saved_b)));
    ARRAY_FREE(saved_a);
    ARRAY_FREE(saved_b);
}

// Draws depend on the rows' order, and on digests that one side has kept up and the other has not.
static void assert_same_draws(struct counts *a, struct counts *b, struct context context)
{
    struct rng rng_a = {1}, rng_b = {1};
    for (int i = 0; i < 200; i++) {
        const struct estimator *estimator = i % 2 ? &ngram_estimator : &bigram_estimator;
        double temperature = i % 5 * 0.5;
        symbol_id id = estimator->draw(a, &context, temperature, &rng_a);
        assert_int_equal(id, estimator->draw(b, &context, temperature, &rng_b));
        context_push(&context, &id, 1);
    }
}

static void cuts_queries_and_reloading_change_nothing(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= 4; order++) {
        struct rng rng = {order};
        id_array corpus = corpus_random(&rng, ALPHABET, 40000, order == 1 ? 5000 : 15);
        struct counts *chunked = counts_new(order), *stepped = counts_new(order);
        struct context context = {0}, stepped_context = {0};
        for (size_t done = 0, step; done < corpus.count; done += step) {
            step = rng_below(&rng, 5000);
            step = MIN(step, corpus.count - done);
            counts_learn(chunked, &context, corpus.items + done, step, NULL);
            for (size_t i = done; i < done + step; i++)
                counts_learn(stepped, &stepped_context, corpus.items + i, 1, NULL);
            struct counts *loaded = reloaded(stepped);
            counts_free(stepped);
            stepped = loaded;
            assert_same_draws(chunked, stepped, context);
        }
        assert_same_bytes(chunked, stepped);
        assert_same_scores(chunked, stepped, corpus);
        counts_free(chunked);
        counts_free(stepped);
        ARRAY_FREE(corpus);
    }
}

static void growth_is_a_bound(void **state)
{
    (void)state;
    struct vocab *vocab = vocab_of_names(30000);
    for (unsigned order = 1; order <= 6; order++) {
        struct rng rng = {order};
        id_array corpus = corpus_random(&rng, order % 2 ? 30000 : 50, 20000, 100);
        struct counts *counts = counts_new(order);
        counts_spell(counts, vocab);
        struct context context = {0};
        for (size_t done = 0, step = 1; done + step < corpus.count; done += step) {
            step = rng_below(&rng, 500) ? 1 : 500;
            step = MIN(step, corpus.count - done);
            size_t bound = counts_bytes(counts) + counts_growth(counts, step, step);
            counts_learn(counts, &context, corpus.items + done, step, NULL);
            assert_true(counts_bytes(counts) <= bound);
        }
        assert_true(counts_growth(counts, 10000, 10000) < 12 << 20);
        counts_free(counts);
        ARRAY_FREE(corpus);
    }
    vocab_free(vocab);
}

// Whatever still loads must work.
static void damaged_input_is_refused_or_safe(void **state)
{
    (void)state;
    struct rng rng = {6};
    id_array corpus = corpus_random(&rng, 12, 60, 6);
    struct counts *counts = counts_of_corpus(2, corpus);
    int refused = 0;
    for (int trial = 0; trial < 2000; trial++) {
        byte_array saved = saved_bytes(counts);
        saved.items[rng_below(&rng, (uint32_t)saved.count)] = (char)rng_below(&rng, 14);
        struct reader reader = {.rest = bytes_span(&saved)};
        struct counts *loaded = counts_load(&reader, 12);
        refused += reader.failed;
        if (!reader.failed) {
            counts_forget(loaded, (symbol_id[]){0, 1, 0, 1}, 1 + rng_below(&rng, 4));
            counts_learn(loaded, &(struct context){0}, corpus.items, 20, NULL);
            counts_fade(loaded, &rng);
            assert_sound(loaded, corpus, 12);
        }
        counts_free(loaded);
        ARRAY_FREE(saved);
    }
    assert_in_range(refused, 500, 1900);
    counts_free(counts);
    ARRAY_FREE(corpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_counts_equal_one_model),
        cmocka_unit_test(counts_pass_32_bits),
        cmocka_unit_test(fading_halves_and_frees),
        cmocka_unit_test(fading_undoes_doubling),
        cmocka_unit_test(cuts_queries_and_reloading_change_nothing),
        cmocka_unit_test(growth_is_a_bound),
        cmocka_unit_test(damaged_input_is_refused_or_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
