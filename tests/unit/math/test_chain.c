// The chain analysis against closed forms for textbook chains.
#include "tests/unit/check.h"

#include "common/base/cancel.h"
#include "common/base/mem.h"
#include "daemon/math/chain/analysis.h"
#include "daemon/math/chain/dense.h"

struct move {
    uint32_t to;
    double p;
};

// Gives the moves from a state, two at most. A probability of 0 is no move.
typedef void rule(uint32_t from, uint32_t size, struct move *moves);

static struct matrix *matrix_by_rule(uint32_t size, rule *moves_from)
{
    struct matrix *matrix = matrix_new(size, 2 * (size_t)size);
    size_t used = 0;
    for (uint32_t from = 0; from < size; from++) {
        struct move moves[2] = {0};
        moves_from(from, size, moves);
        for (size_t i = 0; i < 2 && moves[i].p > 0; i++) {
            matrix->column[used] = moves[i].to;
            matrix->p[used++] = moves[i].p;
        }
        matrix->row_start[from + 1] = used;
        matrix->backoff[from] = 1.0 / size;
    }
    return matrix;
}

// The last of the size + 1 rows is the back-off distribution.
static struct matrix *matrix_by_rows(uint32_t size, const double *rows)
{
    size_t cells = (size_t)size * size, used = 0;
    struct matrix *matrix = matrix_new(size, cells);
    for (size_t cell = 0; cell < cells; cell++) {
        if (rows[cell] > 0) {
            matrix->column[used] = (uint32_t)(cell % size);
            matrix->p[used++] = rows[cell];
        }
        matrix->row_start[cell / size + 1] = used;
    }
    memcpy(matrix->backoff, rows + cells, size * sizeof *rows);
    return matrix;
}

// Frees the matrix, and compares the first `count` stationary probabilities.
static struct analysis analyse(struct matrix *matrix, const double *stationary, size_t count)
{
    struct analysis analysis = chain_analyse(matrix);
    assert_near(vector_sum(analysis.stationary, matrix->size), 1, 1e-12);
    for (size_t i = 0; i < count; i++)
        assert_near(analysis.stationary[i], stationary[i], 1e-11);
    free(analysis.stationary);
    analysis.stationary = NULL;
    matrix_free(matrix);
    return analysis;
}

static void assert_mixes(struct analysis analysis, double lambda2, int64_t mixing_time)
{
    assert_true(analysis.unique);
    assert_int_equal(analysis.period, 1);
    assert_near(analysis.lambda2, lambda2, 1e-7);
    assert_int_equal(analysis.mixing_time, mixing_time);
    assert_false(analysis.stationary_estimated || analysis.lambda2_estimated ||
                 analysis.mixing_time_estimated);
}

static void assert_never_mixes(struct analysis analysis, uint32_t closed_classes, uint64_t period)
{
    assert_int_equal(analysis.closed_classes, closed_classes);
    assert_int_equal(analysis.unique, closed_classes == 1);
    assert_int_equal(analysis.period, period);
    assert_near(analysis.lambda2, 1, 0);
    assert_int_equal(analysis.mixing_time, -1);
}

static void one_state_has_mixed_already(void **state)
{
    (void)state;
    assert_mixes(analyse(matrix_by_rows(1, (double[]){0, 1}), (double[]){1}, 1), 0, 0);
}

// From the rarer state, the distance is 2/3 of λ₂ to the power t.
static void two_states_however_slow(void **state)
{
    (void)state;
    for (int digits = 1; digits <= 6; digits++) {
        double p = pow(10, -digits), q = 2 * p, rows[] = {1 - p, p, q, 1 - q, 1, 0};
        struct analysis analysis = analyse(matrix_by_rows(2, rows), (double[]){2. / 3}, 1);
        assert_mixes(analysis, 1 - p - q, (int64_t)ceil(log(0.375) / log1p(-p - q)));
        double nats = 2 * (p * log(p) + (1 - p) * log1p(-p)) + q * log(q) + (1 - q) * log1p(-q);
        assert_near(analysis.entropy_rate, -nats / 3 / M_LN2, 1e-12);
    }
}

static void a_distance_of_exactly_a_quarter_counts(void **state)
{
    (void)state;
    double rows[] = {0.75, 0.25, 0.25, 0.75, 1, 0};
    assert_mixes(analyse(matrix_by_rows(2, rows), NULL, 0), 0.5, 1);
}

static void a_period_may_pass_through_the_back_off(void **state)
{
    (void)state;
    double rows[] = {0, 0.5, 0.5, 0, 0, 0, 0, 0, 0, 1, 0, 0};
    assert_never_mixes(analyse(matrix_by_rows(3, rows), (double[]){0.5, 0.25, 0.25}, 3), 1, 2);
}

static void states_outside_the_chain_are_ignored(void **state)
{
    (void)state;
    assert_mixes(analyse(matrix_by_rows(2, (double[]){0, 0, 0, 1, 0, 1}), (double[]){0, 1}, 2), 0,
                 0);
}

static void gamble(uint32_t from, uint32_t size, struct move *moves)
{
    bool over = from == 0 || from == size - 1;
    moves[0] = (struct move){over ? from : from + 1, over ? 1 : 0.4};
    moves[1] = (struct move){from - 1, over ? 0 : 0.6};
}

static void the_gamblers_ruin_weighs_its_two_ends(void **state)
{
    (void)state;
    struct matrix *matrix = matrix_by_rule(11, gamble);
    for (uint32_t i = 0; i < 11; i++)
        matrix->backoff[i] = i == 7;
    double win = (pow(1.5, 7) - 1) / (pow(1.5, 10) - 1);
    assert_never_mixes(analyse(matrix, (double[]){1 - win, 0, 0}, 3), 2, 1);
}

static void cycles_of_4_and_more(uint32_t from, uint32_t size, struct move *moves)
{
    moves[0] = (struct move){from == 3 ? 0 : from == size - 1 ? 4 : from + 1, 1};
}

static void the_period_is_the_least_common_multiple(void **state)
{
    (void)state;
    assert_never_mixes(analyse(matrix_by_rule(10, cycles_of_4_and_more), (double[]){0.1}, 1), 2,
                       12);
    struct matrix *large = matrix_by_rule(5005, cycles_of_4_and_more);
    assert_never_mixes(analyse(large, (double[]){1. / 5005}, 1), 2, 20004);
}

static void winning_streak(uint32_t from, uint32_t size, struct move *moves)
{
    moves[0] = (struct move){0, 0.5};
    moves[1] = (struct move){MIN(from + 1, size - 1), 0.5};
}

static void shift_register(uint32_t from, uint32_t size, struct move *moves)
{
    moves[0] = (struct move){2 * from % size, 0.5};
    moves[1] = (struct move){(2 * from + 1) % size, 0.5};
}

// Every eigenvalue but the first is 0, in one long Jordan block: λ₂ says nothing of the time.
static void defective_chains(void **state)
{
    (void)state;
    assert_mixes(analyse(matrix_by_rule(30, winning_streak), (double[]){0.5, 0.25}, 2), 0, 2);
    assert_mixes(analyse(matrix_by_rule(64, shift_register), (double[]){1. / 64}, 1), 0, 6);
    assert_mixes(analyse(matrix_by_rule(256, shift_register), (double[]){1. / 256}, 1), 0, 8);
}

static void conveyor(uint32_t from, uint32_t size, struct move *moves)
{
    moves[0] = (struct move){MIN(from + 1, size - 1), 1};
}

static void transient_states_count_as_starts(void **state)
{
    (void)state;
    assert_mixes(analyse(matrix_by_rule(1100, conveyor), (double[]){0}, 1), 0, 1099);
}

static void biased_walk(uint32_t from, uint32_t size, struct move *moves)
{
    moves[0] = (struct move){from ? from - 1 : 0, 0.9};
    moves[1] = (struct move){MIN(from + 1, size - 1), 0.1};
}

// Its eigenvectors span 3 to the power of its length, which misleads a plain eigensolver.
static void a_long_biased_walk(void **state)
{
    (void)state;
    struct analysis analysis = analyse(matrix_by_rule(210, biased_walk), (double[]){8. / 9}, 1);
    assert_near(analysis.lambda2, 0.6 * cos(M_PI / 210), 1e-8);
    assert_false(analysis.lambda2_estimated);
}

static void lazy_ring(uint32_t from, uint32_t size, struct move *moves)
{
    moves[0] = (struct move){from, 0.5};
    moves[1] = (struct move){(from + 1) % size, 0.5};
}

// All starts on a ring are alike, so following one gives the mixing time.
static void a_ring_has_complex_eigenvalues(void **state)
{
    (void)state;
    enum { SIZE = 40 };
    double now[SIZE] = {1}, uniform[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        uniform[i] = 1.0 / SIZE;
    int64_t time = 0;
    for (; vector_distance(now, uniform, SIZE) > 0.25; time++) {
        double last = now[SIZE - 1];
        for (size_t i = SIZE; i--;)
            now[i] = (now[i] + (i ? now[i - 1] : last)) / 2;
    }
    assert_mixes(analyse(matrix_by_rule(SIZE, lazy_ring), uniform, SIZE), cos(M_PI / SIZE), time);
}

// Each state goes to state 0 with probability 0.1, and else nowhere: the distance is 0.9^t.
static void leak(uint32_t from, uint32_t size, struct move *moves)
{
    (void)size;
    moves[0] = (struct move){0, from ? 0.1 : 1};
    moves[1] = (struct move){from, from ? 0.9 : 0};
}

static void many_starts_are_bounded_not_followed(void **state)
{
    (void)state;
    assert_mixes(analyse(matrix_by_rule(50000, leak), (double[]){1, 0}, 2), 0.9, 14);
}

static void what_is_not_settled_is_flagged(void **state)
{
    (void)state;
    struct analysis analysis = analyse(matrix_by_rule(2000, lazy_ring), NULL, 0);
    assert_true(analysis.lambda2_estimated && analysis.mixing_time_estimated);
    assert_near(analysis.lambda2, 1, 1e-2);
    assert_true(analysis.mixing_time > 1000);
}

static void a_cancelled_analysis_takes_no_steps(void **state)
{
    (void)state;
    struct matrix *matrix = matrix_by_rule(2000, lazy_ring);
    atomic_bool cancelled = true;
    cancel_watch(&cancelled);
    struct analysis analysis = chain_analyse(matrix);
    cancel_watch(NULL);
    assert_true(analysis.stationary_estimated && analysis.mixing_time == 0);
    free(analysis.stationary);
    matrix_free(matrix);
}

static void advancing_equals_stepping(void **state)
{
    (void)state;
    rule *rules[] = {lazy_ring, gamble, winning_streak, cycles_of_4_and_more};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct matrix *matrix = matrix_by_rule(13, rules[i]);
        double stepped[2][13] = {{[5] = 1}};
        for (uint64_t steps = 0; steps < 700; steps++) {
            double advanced[13] = {[5] = 1};
            matrix_advance(matrix, advanced, steps);
            assert_near(vector_distance(advanced, stepped[steps % 2], 13), 0, 1e-11);
            matrix_step(matrix, stepped[steps % 2], stepped[(steps + 1) % 2]);
        }
        matrix_free(matrix);
    }
}

static void advancing_skips_whole_cycles(void **state)
{
    (void)state;
    struct matrix *matrix = matrix_by_rule(2004, cycles_of_4_and_more);
    double distribution[2004] = {[0] = 0.25, [4] = 0.75};
    matrix_advance(matrix, distribution, 1000000000007);
    assert_near(distribution[3], 0.25, 0);
    assert_near(distribution[4 + 7], 0.75, 0);
    matrix_free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_state_has_mixed_already),
        cmocka_unit_test(two_states_however_slow),
        cmocka_unit_test(a_distance_of_exactly_a_quarter_counts),
        cmocka_unit_test(a_period_may_pass_through_the_back_off),
        cmocka_unit_test(states_outside_the_chain_are_ignored),
        cmocka_unit_test(the_gamblers_ruin_weighs_its_two_ends),
        cmocka_unit_test(the_period_is_the_least_common_multiple),
        cmocka_unit_test(defective_chains),
        cmocka_unit_test(transient_states_count_as_starts),
        cmocka_unit_test(a_long_biased_walk),
        cmocka_unit_test(a_ring_has_complex_eigenvalues),
        cmocka_unit_test(many_starts_are_bounded_not_followed),
        cmocka_unit_test(what_is_not_settled_is_flagged),
        cmocka_unit_test(a_cancelled_analysis_takes_no_steps),
        cmocka_unit_test(advancing_equals_stepping),
        cmocka_unit_test(advancing_skips_whole_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
