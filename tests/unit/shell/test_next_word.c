#include "common/shell/next_word.h"
#include "tests/unit/check.h"

// Whether the likeliest way on from `typed` is `expected`, among commands of equal weight.
static void check_best(const char *const *commands, const char *typed, const char *expected)
{
    struct examples examples = {0};
    continuation_array words = {0};
    for (; *commands; commands++)
        examples_add(&examples, span_of(*commands), 1);
    next_word(&examples, span_of(typed), &words);
    double total = 0;
    ARRAY_EACH (word, words)
        total += word->p;
    assert_true(total > 0 && total < 1);
    assert_true(words.count && span_equal(words.items[0].text, span_of(expected)));
    ARRAY_FREE(words);
    examples_free(&examples);
}

#define COMMANDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void test_each_context_outweighs_the_shorter_ones(void **state)
{
    (void)state;
    check_best(COMMANDS("a b one", "c b two", "d b two"), "a b ", "one");
    check_best(COMMANDS("a b one", "c d two", "c d two"), "x b ", "one");
    check_best(COMMANDS("a red", "b rob", "c rob"), "a x r", "ed");
    check_best(COMMANDS("ls /etc/hosts"), "cat ../ho", "sts");
    check_best(COMMANDS("git  push"), "git", "  push");
    check_best(COMMANDS("make"), "make", "");
}

// The whole line, the last four, three and two words, and two with the program are each one place,
// and keep half of what is left. The three shorter contexts have two places with two words.
static void test_the_chances_are_those_of_witten_and_bell(void **state)
{
    (void)state;
    struct examples examples = {0};
    continuation_array words = {0};
    examples_add(&examples, span_of("a xone"), 1);
    examples_add(&examples, span_of("a b xtwo"), 3);
    next_word(&examples, span_of("a x"), &words);
    double shared = 1.0 / 32 * (1 - 1.0 / 8);
    assert_int_equal(words.count, 2);
    ARRAY_EACH (word, words)
        assert_true(fabs(word->p - (word->example ? shared * 0.75 : 31.0 / 32 + shared * 0.25)) <
                    1e-12);
    ARRAY_FREE(words);
    examples_free(&examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_context_outweighs_the_shorter_ones),
        cmocka_unit_test(test_the_chances_are_those_of_witten_and_bell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
