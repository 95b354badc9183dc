// The bigram estimator against the regressions that it solves.
#include "tests/unit/check.h"
#include "tests/unit/math/counts_cases.h"

// The last symbol of the alphabet comes only at the very end, and so has no successor.
enum { ALPHABET = 7, LAST = ALPHABET - 1 };

static id_array corpus_with_a_dead_end(uint64_t seed)
{
    id_array corpus = corpus_random(&(struct rng){seed}, LAST, 400, 9);
    ARRAY_PUSH(corpus, LAST);
    return corpus;
}

static double bigram_p(struct counts *counts, symbol_id x, symbol_id y)
{
    return probability_of(&bigram_estimator, counts, (struct context){1, {x}}, y);
}

// With one-hot inputs and targets, the gradient of the squared error is the sum of the residuals.
static void the_ratios_minimise_the_squared_error(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= 4; order++) {
        id_array corpus = corpus_with_a_dead_end(order);
        struct counts *counts = counts_of_corpus(order, corpus);
        double gradient[ALPHABET][ALPHABET] = {{0}};
        for (const symbol_id *pair = corpus.items; pair + 1 < corpus.items + corpus.count; pair++)
            for (symbol_id y = 0; y < ALPHABET && MAX(pair[0], pair[1]) != SYMBOL_END; y++)
                gradient[pair[0]][y] += bigram_p(counts, pair[0], y) - (y == pair[1]);
        for (symbol_id x = 0; x < ALPHABET; x++)
            for (symbol_id y = 0; y < ALPHABET; y++)
                assert_near(gradient[x][y], 0, 1e-10);
        counts_free(counts);
        ARRAY_FREE(corpus);
    }
}

// The minimum of the squared error plus `penalty` times the squared distance to the frequencies.
static double ridge_estimate(id_array corpus, symbol_id x, symbol_id y, double penalty)
{
    double symbols = 0, frequency = 0, inputs = 0, targets = 0;
    for (size_t i = 0; i < corpus.count; i++) {
        symbols += corpus.items[i] != SYMBOL_END;
        frequency += corpus.items[i] == y;
        bool follows = i && corpus.items[i - 1] == x && corpus.items[i] != SYMBOL_END;
        inputs += follows;
        targets += follows && corpus.items[i] == y;
    }
    return (targets + penalty * frequency / symbols) / (inputs + penalty);
}

static void backing_off_is_the_limit_of_ridge_regression(void **state)
{
    (void)state;
    for (unsigned order = 1; order <= 4; order++) {
        id_array corpus = corpus_with_a_dead_end(order);
        struct counts *counts = counts_of_corpus(order, corpus);
        for (symbol_id x = 0; x <= ALPHABET; x++)
            for (symbol_id y = 0; y < ALPHABET; y++)
                assert_near(bigram_p(counts, x, y), ridge_estimate(corpus, x, y, 1e-9), 1e-8);
        counts_free(counts);
        ARRAY_FREE(corpus);
    }
}

static void the_matrix_is_the_estimator(void **state)
{
    (void)state;
    id_array corpus = corpus_with_a_dead_end(5);
    struct counts *counts = counts_of_corpus(2, corpus);
    struct matrix *matrix = bigram_matrix(counts, ALPHABET);
    for (symbol_id x = 0; x < ALPHABET; x++) {
        double distribution[ALPHABET] = {0};
        distribution[x] = 1;
        matrix_advance(matrix, distribution, 1);
        for (symbol_id y = 0; y < ALPHABET; y++)
            assert_near(distribution[y], bigram_p(counts, x, y), 1e-14);
    }
    matrix_free(matrix);
    counts_free(counts);
    ARRAY_FREE(corpus);
}

// Long enough for positions of more than 16 bits, and for the index to be caught while it moves.
static void a_huge_row_keeps_every_count(void **state)
{
    (void)state;
    enum { SUCCESSORS = 70000 };
    struct counts *counts = counts_new(1);
    struct context context = {0};
    for (symbol_id id = 1; id <= SUCCESSORS; id++) {
        counts_learn(counts, &context, (symbol_id[]){0, id, 0, (id + 1) / 2}, 4, NULL);
        assert_near(bigram_p(counts, 0, (id + 2) / 3) * 2 * id, id == 1 ? 2 : 3, 1e-9);
    }
    assert_int_equal(counts_vocabulary(counts), SUCCESSORS + 1);
    counts_free(counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ratios_minimise_the_squared_error),
        cmocka_unit_test(backing_off_is_the_limit_of_ridge_regression),
        cmocka_unit_test(the_matrix_is_the_estimator),
        cmocka_unit_test(a_huge_row_keeps_every_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
