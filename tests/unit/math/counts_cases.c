#include "tests/unit/math/counts_cases.h"

#include <stdio.h>

#include "tests/unit/check.h"

id_array corpus_random(struct rng *rng, uint32_t alphabet, size_t count, uint32_t mean_length)
{
    id_array corpus = {0};
    for (symbol_id id = SYMBOL_END; corpus.count < count;) {
        if (id != SYMBOL_END && rng_below(rng, mean_length) == 0)
            id = SYMBOL_END;
        else if (id != SYMBOL_END && rng_below(rng, 3) == 0)
            id = (id * 7 + 1) % alphabet;
        else
            id = (symbol_id)pow(alphabet + 1, rng_uniform(rng)) - 1;
        ARRAY_PUSH(corpus, id);
    }
    return corpus;
}

id_array corpus_of_text(const char *text)
{
    id_array corpus = {0};
    for (; *text; text++)
        ARRAY_PUSH(corpus, *text == '\n' ? SYMBOL_END : (uint8_t)*text);
    return corpus;
}

struct vocab *vocab_of_names(uint32_t alphabet)
{
    struct vocab *vocab = vocab_new();
    for (uint32_t id = 0; id < alphabet; id++) {
        char name[40];
        size_t size = 0;
        for (uint32_t rest = id; rest; rest = (rest - 1) / 3)
            name[size++] = "a\0\xff"[(rest - 1) % 3];
        vocab_add(vocab, (struct span){name, size});
    }
    return vocab;
}

struct counts *counts_of_corpus(unsigned order, id_array corpus)
{
    struct counts *counts = counts_new(order);
    counts_learn(counts, &(struct context){0}, corpus.items, corpus.count, NULL);
    return counts;
}

double probability_of(const struct estimator *estimator, struct counts *counts,
                      struct context context, symbol_id id)
{
    double p;
    estimator->score(counts, &context, &id, 1, &p);
    return p;
}

byte_array saved_bytes(const struct counts *counts)
{
    struct writer writer = {0};
    counts_save(counts, &writer);
    return writer.bytes;
}

static void assert_distribution(const struct estimator *estimator, struct counts *counts,
                                struct context context)
{
    struct ranking all = {.k = SIZE_MAX};
    estimator->predict(counts, &(struct query){.context = &context}, &all);
    double sum = all.end + all.unknown;
    ARRAY_EACH (item, all.best) {
        assert_true(counts_of(counts, item->id) > 0);
        assert_near(item->p, probability_of(estimator, counts, context, item->id), 1e-12);
        sum += item->p;
    }
    assert_near(sum, 1, 1e-9);
    if (estimator == &ngram_estimator) {
        assert_int_equal(all.best.count, counts_vocabulary(counts));
        assert_near(all.end, probability_of(estimator, counts, context, SYMBOL_END), 1e-12);
        assert_near(all.unknown, probability_of(estimator, counts, context, SYMBOL_UNKNOWN), 1e-12);
    }
    ARRAY_FREE(all.best);
}

static void assert_reloads(struct counts *counts, id_array corpus, uint32_t alphabet)
{
    byte_array saved = saved_bytes(counts);
    struct reader reader = {.rest = bytes_span(&saved)};
    struct counts *loaded = counts_load(&reader, alphabet);
    assert_true(!reader.failed && reader.rest.size == 0);
    assert_int_equal(counts_ngrams(loaded), counts_ngrams(counts));
    assert_same_scores(counts, loaded, corpus);
    byte_array again = saved_bytes(loaded);
    assert_true(span_equal(bytes_span(&saved), bytes_span(&again)));
    counts_free(loaded);
    ARRAY_FREE(saved);
    ARRAY_FREE(again);
}

void assert_sound(struct counts *counts, id_array corpus, uint32_t alphabet)
{
    struct rng rng = {corpus.count};
    for (int trial = 0; trial < 12; trial++) {
        struct context context = {0};
        context_push(&context, corpus.items, rng_below(&rng, (uint32_t)corpus.count + 1));
        if (trial % 3 == 0 && context.length)
            context.ids[rng_below(&rng, context.length)] = UINT32_MAX - rng_below(&rng, 6);
        assert_distribution(&ngram_estimator, counts, context);
        assert_distribution(&bigram_estimator, counts, context);
    }
    assert_reloads(counts, corpus, alphabet);
}

void assert_same_scores(struct counts *a, struct counts *b, id_array corpus)
{
    double *probs = mem_new(2 * corpus.count, sizeof *probs);
    const struct estimator *estimators[] = {&ngram_estimator, &bigram_estimator};
    for (size_t e = 0; e < COUNT_OF(estimators); e++) {
        estimators[e]->score(a, &(struct context){0}, corpus.items, corpus.count, probs);
        estimators[e]->score(b, &(struct context){0}, corpus.items, corpus.count,
                             probs + corpus.count);
        for (size_t i = 0; i < corpus.count; i++)
            assert_near(probs[i], probs[corpus.count + i], 1e-14);
    }
    free(probs);
}
