// The top k and the draws, against scoring every symbol.
#include "tests/unit/check.h"
#include "tests/unit/math/counts_cases.h"

enum { ALPHABET = 700 };

static int descending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

// What the recency adds is read from a prediction that has nothing else.
static void add_recency(const struct query *query, struct counts *counts, double *probs)
{
    struct query alone = {query->context, .recency = query->recency, .recency_weight = 1};
    struct ranking all = {.k = SIZE_MAX};
    ngram_estimator.predict(counts, &alone, &all);
    for (symbol_id id = 0; id < ALPHABET; id++)
        probs[id] *= 1 - query->recency_weight;
    double sum = 0;
    ARRAY_EACH (item, all.best) {
        probs[item->id] += query->recency_weight * item->p;
        sum += item->p;
    }
    assert_near(sum, 1, 1e-9);
    ARRAY_FREE(all.best);
}

static void assert_exact(const struct estimator *estimator, struct counts *counts,
                         const struct query *query, size_t k)
{
    double probs[ALPHABET];
    for (symbol_id id = 0; id < ALPHABET; id++)
        probs[id] =
            counts_of(counts, id) ? probability_of(estimator, counts, *query->context, id) : 0;
    if (query->recency)
        add_recency(query, counts, probs);
    for (symbol_id id = 0; id < ALPHABET; id++)
        probs[id] *= span_starts_with(vocab_text(query->vocab, id), query->prefix);
    struct ranking top = {.k = k};
    estimator->predict(counts, query, &top);
    ranking_sort(&top);
    ARRAY_EACH (item, top.best)
        assert_near(item->p, probs[item->id], 1e-12);
    qsort(probs, ALPHABET, sizeof *probs, descending);
    for (size_t i = 0; i < k; i++)
        assert_near(i < top.best.count ? top.best.items[i].p : 0, probs[i], 1e-12);
    ARRAY_FREE(top.best);
}

static void the_top_k_is_exact_while_learning(void **state)
{
    (void)state;
    struct vocab *vocab = vocab_of_names(ALPHABET);
    for (unsigned order = 1; order <= 4; order++) {
        struct rng rng = {order};
        id_array corpus = corpus_random(&rng, ALPHABET, 30000, 12);
        struct counts *counts = counts_new(order);
        struct recency *recency = recency_new();
        struct context context = {0};
        for (size_t done = 0, step = 1; done + step < corpus.count; done += step++) {
            counts_learn(counts, &context, corpus.items + done, step, NULL);
            recency_push(recency, corpus.items + done, step);
            if (step % 100 == 0)
                counts_fade(counts, &rng);
            struct span name = vocab_text(vocab, rng_below(&rng, ALPHABET));
            struct query query = {&context, vocab, span_slice(name, 0, rng_below(&rng, 7)),
                                  .recency_weight = 0.3};
            size_t k = 1 + rng_below(&rng, step % 2 ? 6 : 100);
            assert_exact(&bigram_estimator, counts, &query, k);
            assert_exact(&ngram_estimator, counts, &query, k);
            query.recency = recency;
            assert_exact(&ngram_estimator, counts, &query, k);
        }
        counts_free(counts);
        recency_free(recency);
        ARRAY_FREE(corpus);
    }
    vocab_free(vocab);
}

static double recent_p(const struct recency *recency, symbol_id id)
{
    struct counts *counts = counts_new(1);
    double probs[ALPHABET] = {0};
    add_recency(&(struct query){&(struct context){0}, .recency = recency, .recency_weight = 1},
                counts, probs);
    counts_free(counts);
    return probs[id];
}

static void recency_fades_and_is_bounded(void **state)
{
    (void)state;
    struct recency *recency = recency_new();
    for (symbol_id id = 0; id < ALPHABET; id++)
        recency_push(recency, (symbol_id[]){id, SYMBOL_END}, 2);
    assert_true(recent_p(recency, 690) > recent_p(recency, 600));
    assert_true(recent_p(recency, 600) > recent_p(recency, 500));
    assert_true(recent_p(recency, 0) == 0 && recency_bytes(recency) < 1500);

    recency_push(recency, &(symbol_id){500}, 1);
    assert_true(recent_p(recency, 501) > recent_p(recency, 699));

    symbol_id to[ALPHABET];
    for (symbol_id id = 0; id < ALPHABET; id++)
        to[id] = id == 690 ? SYMBOL_UNKNOWN : id;
    recency_prune(recency, (struct symbol_map){to, ALPHABET});
    assert_true(recent_p(recency, 690) == 0 && recent_p(recency, 691) > 0);

    struct writer writer = {0};
    recency_save(recency, &writer);
    struct reader reader = {.rest = bytes_span(&writer.bytes)};
    struct recency *loaded = recency_load(&reader, ALPHABET);
    assert_false(reader.failed);
    assert_near(recent_p(loaded, 600), recent_p(recency, 600), 0);
    recency_free(loaded);
    recency_free(recency);
    ARRAY_FREE(writer.bytes);
}

// The last outcome is the end.
enum { OUTCOMES = 41, DRAWS = 20000 };

static void assert_draws(const struct estimator *estimator, struct counts *counts,
                         struct context context, double temperature)
{
    double weights[OUTCOMES], drawn[OUTCOMES] = {0}, sum = 0;
    for (symbol_id id = 0; id < OUTCOMES; id++) {
        bool end = id == OUTCOMES - 1;
        bool possible =
            end ? estimator == &ngram_estimator && context.length : counts_of(counts, id);
        double p = probability_of(estimator, counts, context, end ? SYMBOL_END : id);
        sum += weights[id] = possible ? pow(p, 1 / temperature) : 0;
    }
    struct rng rng = {7};
    for (int i = 0; i < DRAWS; i++) {
        symbol_id id = estimator->draw(counts, &context, temperature, &rng);
        drawn[MIN(id, OUTCOMES - 1)]++;
    }
    for (symbol_id id = 0; id < OUTCOMES; id++) {
        double expected = DRAWS * weights[id] / sum;
        assert_near(drawn[id], expected, expected > 0 ? 4.5 * sqrt(expected) + 2 : 0);
    }
}

static void draws_follow_the_raised_probabilities(void **state)
{
    (void)state;
    const double temperatures[] = {0.2, 0.8, 1, 3};
    for (unsigned order = 1; order <= 3; order += 2) {
        id_array corpus =
            corpus_random(&(struct rng){order}, OUTCOMES - 1, 900, order == 1 ? 2 : 9999);
        struct counts *counts = counts_of_corpus(order, corpus);
        const struct context contexts[] = {{0}, {2, {1, 0}}, {1, {SYMBOL_UNKNOWN}}};
        for (size_t c = 0; c < COUNT_OF(contexts); c++) {
            for (size_t t = 0; t < COUNT_OF(temperatures); t++) {
                assert_draws(&ngram_estimator, counts, contexts[c], temperatures[t]);
                assert_draws(&bigram_estimator, counts, contexts[c], temperatures[t]);
            }
        }
        counts_free(counts);
        ARRAY_FREE(corpus);
    }
}

static void extreme_temperatures_are_safe(void **state)
{
    (void)state;
    id_array corpus = corpus_of_text("ab\nab\nac\n");
    struct counts *counts = counts_of_corpus(2, corpus), *empty = counts_new(2);
    struct rng rng = {0};
    const double cold[] = {0, 5e-324, 1e-9};
    for (size_t t = 0; t < COUNT_OF(cold); t++) {
        assert_int_equal(ngram_estimator.draw(counts, &(struct context){1, {'a'}}, cold[t], &rng),
                         'b');
        assert_int_equal(
            ngram_estimator.draw(counts, &(struct context){2, {'a', 'b'}}, cold[t], &rng),
            SYMBOL_END);
    }
    assert_in_range(ngram_estimator.draw(counts, &(struct context){0}, INFINITY, &rng), 'a', 'c');
    assert_int_equal(ngram_estimator.draw(empty, &(struct context){0}, 1, &rng), SYMBOL_END);
    assert_int_equal(bigram_estimator.draw(empty, &(struct context){0}, 1, &rng), SYMBOL_END);
    counts_free(counts);
    counts_free(empty);
    ARRAY_FREE(corpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_top_k_is_exact_while_learning),
        cmocka_unit_test(recency_fades_and_is_bounded),
        cmocka_unit_test(draws_follow_the_raised_probabilities),
        cmocka_unit_test(extreme_temperatures_are_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
