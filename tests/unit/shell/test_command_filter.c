#include <stdio.h>

#include "common/base/mem.h"
#include "common/base/rng.h"
#include "common/shell/command_filter.h"
#include "tests/unit/check.h"

// Each line of the file gets this verdict. Every secret in the files is made up.
static void check_file(const char *path, enum command_verdict verdict)
{
    struct command_filter *filter = command_filter_new();
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    size_t lines = 0, wrong = 0;
    for (char line[512]; fgets(line, sizeof line, file); lines++) {
        if (command_judge(filter, (struct span){line, strlen(line) - 1}) != verdict) {
            print_error("misjudged: %s", line);
            wrong++;
        }
    }
    fclose(file);
    command_filter_free(filter);
    assert_true(lines > 50);
    assert_int_equal(wrong, 0);
}

static void test_secrets_are_kept_out(void **state)
{
    (void)state;
    check_file("unit/shell/private.txt", COMMAND_PRIVATE);
}

static void test_ordinary_commands_pass(void **state)
{
    (void)state;
    check_file("unit/shell/ordinary.txt", COMMAND_ORDINARY);
}

// Of a thousand commands whose argument is the prefix and a random string.
static int count_caught(const char *prefix, const char *alphabet, size_t length)
{
    struct command_filter *filter = command_filter_new();
    struct rng rng = {1};
    int caught = 0;
    for (int i = 0; i < 1000; i++) {
        char line[128];
        size_t size = (size_t)snprintf(line, sizeof line, "deploy %s", prefix);
        for (size_t left = length; left; left--)
            line[size++] = alphabet[rng_next(&rng) % strlen(alphabet)];
        caught += command_judge(filter, (struct span){line, size}) == COMMAND_PRIVATE;
    }
    command_filter_free(filter);
    print_message("%zu of %zu characters: %d\n", length, strlen(alphabet), caught);
    return caught;
}

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static void test_random_strings_are_kept_out(void **state)
{
    (void)state;
    assert_in_range(count_caught("", DIGITS LOWER UPPER, 16), 990, 1000);
    assert_in_range(count_caught("", DIGITS LOWER UPPER, 32), 999, 1000);
    assert_in_range(count_caught("", DIGITS LOWER UPPER "+/", 40), 995, 1000);
    assert_in_range(count_caught("", DIGITS LOWER UPPER "-_", 32), 995, 1000);
    assert_in_range(count_caught("", DIGITS LOWER, 24), 990, 1000);
    assert_in_range(count_caught("", UPPER "234567", 32), 990, 1000);
    assert_in_range(count_caught("", LOWER, 32), 950, 1000);
    assert_int_equal(count_caught("", DIGITS "abcdef", 32), 1000);
}

// These are put together here, so that no scanner of repositories takes them for real.
static void test_known_shapes_need_not_look_random(void **state)
{
    (void)state;
    const char *const prefixes[] = {"ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_",
                                    "sk-",  "AKIA",        "AIza",   "hvs.",  "npm_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        assert_int_equal(count_caught(prefixes[i], "T", 20), 1000);
    assert_int_equal(count_caught("", "T", 20), 0);
}

static void test_only_a_printable_line_passes(void **state)
{
    (void)state;
    const char *const bad[] = {"",         "a\nb",  "a\tb",       "a\r",
                               "a\033[2J", "a\x7f", "a\xc2\x9bm", "a\xe2\x80\xae-\xe2\x80\xac",
                               "a\x9b"};
    struct command_filter *filter = command_filter_new();
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(command_judge(filter, span_of(bad[i])), COMMAND_UNPRINTABLE);
    assert_int_equal(command_judge(filter, (struct span){"a\0b", 3}), COMMAND_UNPRINTABLE);
    char *long_line = mem_new(MAX_COMMAND_BYTES + 1, 1);
    for (size_t i = 0; i <= MAX_COMMAND_BYTES; i++)
        long_line[i] = "ls file "[i % 8];
    assert_int_equal(command_judge(filter, (struct span){long_line, MAX_COMMAND_BYTES}),
                     COMMAND_ORDINARY);
    assert_int_equal(command_judge(filter, (struct span){long_line, MAX_COMMAND_BYTES + 1}),
                     COMMAND_UNPRINTABLE);
    free(long_line);
    command_filter_free(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_secrets_are_kept_out),
        cmocka_unit_test(test_ordinary_commands_pass),
        cmocka_unit_test(test_random_strings_are_kept_out),
        cmocka_unit_test(test_known_shapes_need_not_look_random),
        cmocka_unit_test(test_only_a_printable_line_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
