// Online Kneser-Ney against the textbook's definition, computed from scratch.
#include "tests/unit/check.h"
#include "tests/unit/math/counts_cases.h"

enum { START = 1000000 };

// A symbol with all of its context that the order allows, the latest symbol first.
struct event {
    symbol_id ids[MAX_ORDER + 1];
    unsigned length;
};

struct reference {
    unsigned order;
    ARRAY(struct event) events;
    double discounts[MAX_ORDER + 2][4]; // by n-gram length
};

static struct event event_of(struct context context, symbol_id id, unsigned order)
{
    struct event event = {{id}, 1};
    while (event.length <= order && context.length)
        event.ids[event.length++] = context.ids[--context.length];
    if (event.length <= order)
        event.ids[event.length++] = START;
    return event;
}

static bool share(const struct event *a, const struct event *b, unsigned from, unsigned to)
{
    return a->length >= to && b->length >= to &&
           span_equal(
               (struct span){(const char *)(a->ids + from), (to - from) * sizeof(symbol_id)},
               (struct span){(const char *)(b->ids + from), (to - from) * sizeof(symbol_id)});
}

static bool is_first(const struct reference *reference, const struct event *event, unsigned length)
{
    for (const struct event *other = reference->events.items; other < event; other++)
        if (share(other, event, 0, length))
            return false;
    return event->length >= length;
}

// Occurrences if nothing can come before the n-gram, else the symbols that did.
static unsigned adjusted_count(const struct reference *reference, const struct event *gram,
                               unsigned length)
{
    unsigned count = 0;
    ARRAY_EACH (event, reference->events)
        count += share(event, gram, 0, length) &&
                 (event->length == length || is_first(reference, event, length + 1));
    return count;
}

static void estimate_discounts(struct reference *reference, unsigned length)
{
    double n[6] = {0}, *d = reference->discounts[length];
    ARRAY_EACH (event, reference->events) {
        unsigned count =
            is_first(reference, event, length) ? adjusted_count(reference, event, length) : 0;
        n[MIN(count, 5)]++;
    }
    bool scarce = n[1] * n[2] * n[3] * n[4] == 0;
    for (int k = 1; k <= 3; k++) {
        double estimate =
            scarce ? k / 2.0 : k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k];
        d[k] = fmin(fmax(estimate, 0.05), d[k - 1] + 0.999);
    }
}

static double reference_p(const struct reference *reference, const struct event *gram)
{
    double symbols = 2;
    ARRAY_EACH (event, reference->events)
        symbols += event->ids[0] != SYMBOL_END && is_first(reference, event, 1);
    double p = 1 / symbols;
    for (unsigned length = 1; length <= gram->length; length++) {
        double total = 0, kept = 0, own = 0;
        ARRAY_EACH (event, reference->events) {
            if (!share(event, gram, 1, length) || !is_first(reference, event, length))
                continue;
            unsigned count = adjusted_count(reference, event, length);
            double left = count - reference->discounts[length][MIN(count, 3)];
            total += count;
            kept += left;
            own += event->ids[0] == gram->ids[0] ? left : 0;
        }
        p = total > 0 ? (own + (total - kept) * p) / total : p;
    }
    return p;
}

static void assert_matches(struct reference *reference, struct counts *counts, id_array text)
{
    for (unsigned length = 1; length <= reference->order + 1; length++)
        estimate_discounts(reference, length);
    double *probs = mem_new(text.count, sizeof *probs);
    ngram_estimator.score(counts, &(struct context){0}, text.items, text.count, probs);
    struct context context = {0};
    for (size_t i = 0; i < text.count; i++) {
        struct event gram = event_of(context, text.items[i], reference->order);
        assert_near(probs[i], reference_p(reference, &gram), 1e-12);
        context_push(&context, &text.items[i], 1);
    }
    free(probs);
}

// Two streams take turns, and are now and then cut off without an end.
static void equals_the_definition(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= MAX_ORDER; order++) {
        struct rng rng = {order};
        uint32_t alphabet = order % 2 ? 30 : 3;
        id_array corpus = corpus_random(&rng, alphabet, 400, 4 * order);
        struct reference reference = {.order = order};
        struct counts *counts = counts_new(order);
        struct context contexts[2] = {0};
        ARRAY_EACH (id, corpus) {
            struct context *context = &contexts[rng_below(&rng, 2)];
            if (rng_below(&rng, 50) == 0)
                *context = (struct context){0};
            if (*id == SYMBOL_END && !context->length)
                continue;
            ARRAY_PUSH(reference.events, event_of(*context, *id, order));
            counts_learn(counts, context, id, 1, NULL);
        }
        id_array text = corpus_random(&rng, alphabet + 2, 140, 4 * order);
        assert_matches(&reference, counts, text);
        assert_sound(counts, corpus, alphabet);
        counts_free(counts);
        ARRAY_FREE(reference.events);
        ARRAY_FREE(corpus);
        ARRAY_FREE(text);
    }
}

static void is_a_distribution_from_the_first_symbol(void **state)
{
    (void)state;
    id_array corpus = corpus_random(&(struct rng){1}, 6, 60, 7);
    for (unsigned order = 1; order <= 4; order++) {
        for (id_array head = {corpus.items, 0, 0}; head.count <= corpus.count; head.count++) {
            struct counts *counts = counts_of_corpus(order, head);
            assert_sound(counts, corpus, 6);
            counts_free(counts);
        }
    }
    ARRAY_FREE(corpus);
}

static void learning_scores_each_symbol_first(void **state)
{
    (void)state;
    id_array corpus = corpus_random(&(struct rng){2}, 6, 1000, 20);
    struct counts *whole = counts_new(3), *stepped = counts_new(3);
    double probs[1000];
    unsigned sure = 0;
    counts_learn(whole, &(struct context){0}, corpus.items, corpus.count, probs);
    struct context context = {0};
    for (size_t i = 0; i < corpus.count; i++) {
        assert_near(probs[i], probability_of(&ngram_estimator, stepped, context, corpus.items[i]),
                    1e-14);
        assert_false(counts_surely_above(stepped, &context, corpus.items[i], probs[i]));
        sure += counts_surely_above(stepped, &context, corpus.items[i], probs[i] / 4);
        counts_learn(stepped, &context, &corpus.items[i], 1, NULL);
    }
    assert_true(sure > 20);
    counts_free(whole);
    counts_free(stepped);
    ARRAY_FREE(corpus);
}

static void learns_after_unknown_context(void **state)
{
    (void)state;
    struct rng rng = {3};
    id_array corpus = corpus_random(&rng, 12, 500, 1000);
    struct counts *counts = counts_new(4);
    struct context context = {0};
    ARRAY_EACH (id, corpus) {
        if (rng_below(&rng, 6) == 0)
            context_push(&context, &(symbol_id){rng_below(&rng, 2) ? SYMBOL_UNKNOWN : 11}, 1);
        counts_learn(counts, &context, id, 1, NULL);
    }
    assert_sound(counts, corpus, 12);
    counts_free(counts);
    ARRAY_FREE(corpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_definition),
        cmocka_unit_test(is_a_distribution_from_the_first_symbol),
        cmocka_unit_test(learning_scores_each_symbol_first),
        cmocka_unit_test(learns_after_unknown_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
