// Loose completion, against the edit distance of every start of every symbol.
#include "tests/unit/check.h"
#include "tests/unit/math/counts_cases.h"

enum { SYMBOLS = 400, LONGEST = 6, NO_MATCH = 3 };

// Letters of one group are the same once folded.
static const struct letter {
    const char *text;
    int group;
} letters[] = {{"e", 0}, {"E", 0},  {"é", 0},  {"Ệ", 0},  {"'", 1},   {"’", 1}, {"σ", 2},
               {"ς", 2}, {"Σ", 2},  {"o", 3},  {"Ø", 3},  {"t", 4},   {"T", 4}, {"d", 8},
               {"%", 9}, {"u", 10}, {"가", 5}, {"각", 6}, {"\xff", 7}};

struct word {
    size_t length;
    int groups[LONGEST];
    char text[4 * LONGEST + 1];
};

static struct word draw_word(struct rng *rng)
{
    struct word word = {.length = 1 + rng_below(rng, LONGEST)};
    char *end = word.text;
    for (size_t i = 0; i < word.length; i++) {
        struct letter letter = letters[rng_below(rng, COUNT_OF(letters))];
        word.groups[i] = letter.group;
        end = stpcpy(end, letter.text);
    }
    return word;
}

// The least optimal-string-alignment distance from what was typed to a start of the symbol.
static size_t distance(const struct word *typed, const struct word *symbol)
{
    const int *a = typed->groups, *b = symbol->groups;
    size_t cost[LONGEST + 1][LONGEST + 1] = {0}, least = SIZE_MAX;
    for (size_t j = 0; j <= symbol->length; j++) {
        for (size_t i = 0; i <= typed->length; i++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
        least = MIN(least, cost[typed->length][j]);
    }
    return least;
}

static size_t round_of(const struct word *typed, const struct word *symbol)
{
    if (span_starts_with(span_of(symbol->text), span_of(typed->text)))
        return 0;
    size_t slips = distance(typed, symbol);
    return slips <= (typed->length >= 3) ? 1 + slips : NO_MATCH;
}

// `all` is sorted. Symbols that tie may come in any order, so only their rounds and values count.
static void assert_ranked(struct ranking *found, const struct ranking *all,
                          const struct word *typed, const struct word *words)
{
    size_t at = 0;
    bool seen[SYMBOLS] = {0};
    ranking_sort(found);
    for (size_t round = 0; round < NO_MATCH; round++) {
        ARRAY_EACH (expected, all->best) {
            if (at == found->k || round_of(typed, &words[expected->id]) != round)
                continue;
            assert_true(at < found->best.count);
            struct ranked item = found->best.items[at++];
            assert_false(seen[item.id]);
            seen[item.id] = true;
            assert_int_equal(round_of(typed, &words[item.id]), round);
            assert_near(item.p, expected->p, 1e-12);
        }
    }
    assert_int_equal(found->best.count, at);
    ARRAY_FREE(found->best);
}

static void exact_matches_come_first_then_folded_ones_then_slips(void **state)
{
    (void)state;
    struct rng rng = {1};
    struct word words[SYMBOLS];
    struct vocab *vocab = vocab_new();
    while (vocab_count(vocab) < SYMBOLS) {
        struct word word = draw_word(&rng);
        words[vocab_add(vocab, span_of(word.text))] = word;
    }
    id_array corpus = corpus_random(&rng, SYMBOLS, 20000, 12);
    struct counts *counts = counts_of_corpus(2, corpus);
    struct context context = {0};
    for (size_t i = 0; i < 3000; i++) {
        const struct estimator *estimator = i % 2 ? &ngram_estimator : &bigram_estimator;
        struct word typed = draw_word(&rng);
        context_push(&context, corpus.items + i, 1);
        struct query query = {&context, vocab, .prefix = span_of("")};
        struct ranking all = {.k = SIZE_MAX}, searched = {.k = rng_below(&rng, 40)},
                       selected = searched;
        estimator->predict(counts, &query, &all);
        ranking_sort(&all);
        query.prefix = span_of(typed.text);
        loose_predict(estimator, counts, &query, &searched);
        loose_select(&all, vocab, query.prefix, &selected);
        assert_ranked(&searched, &all, &typed, words);
        assert_ranked(&selected, &all, &typed, words);
        ARRAY_FREE(all.best);
    }
    counts_free(counts);
    vocab_free(vocab);
    ARRAY_FREE(corpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_matches_come_first_then_folded_ones_then_slips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
