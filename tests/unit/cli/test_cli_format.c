#include "tests/unit/check.h"

#include <stdio.h>

#include "client/cli/output/format.h"
#include "common/base/rng.h"
#include "common/text/charset.h"

static void check_text(byte_array *text, const char *expected)
{
    ARRAY_PUSH(*text, '\0');
    assert_string_equal(text->items, expected);
    ARRAY_FREE(*text);
}

static void check_real(double number, int digits)
{
    char expected[32];
    byte_array text = {0};
    snprintf(expected, sizeof expected, "%.*g", digits, number);
    format_real(&text, number, digits);
    check_text(&text, expected);
}

static void reals_are_as_printf_gives_them(void **state)
{
    (void)state;
    const double edges[] = {0,           1,   -1,  0.1,   1e-4,   9.99999999999e-5, 0.99999999999,
                            99999.99999, 1e5, 1e9, 1e300, 1e-300, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        check_real(edges[i], 6);
        check_real(edges[i], 10);
    }
    struct rng rng = {1};
    for (int i = 0; i < 20000; i++)
        check_real((i % 2 ? -1 : 1) * pow(10, 18 * rng_uniform(&rng) - 6), i % 3 ? 10 : 6);
}

static void check_exact(double number)
{
    char expected[32];
    byte_array text = {0};
    snprintf(expected, sizeof expected, "%.15g", number);
    if (strtod(expected, NULL) != number)
        snprintf(expected, sizeof expected, "%.17g", number);
    format_exact(&text, number);
    check_text(&text, expected);
}

static void exact_reals_read_back(void **state)
{
    (void)state;
    for (int power = -6; power < 19; power++)
        for (int steps = -20; steps <= 20; steps++)
            check_exact(pow(10, power) * (1 + steps * 0x1p-53));
    struct rng rng = {1};
    for (int i = 0; i < 50000; i++) {
        check_exact(-pow(10, 24 * rng_uniform(&rng) - 6));
        check_exact(i / 1000.0);
    }
}

static void integers_reach_both_limits(void **state)
{
    (void)state;
    byte_array text = {0};
    format_int(&text, INT64_MIN);
    format_int(&text, 0);
    format_int(&text, INT64_MAX);
    check_text(&text, "-922337203685477580809223372036854775807");
}

static void control_characters_are_escaped(void **state)
{
    (void)state;
    // NOLINTNEXTLINE(misc-misleading-bidirectional): such text is what is being tested.
    struct span text = span_of("é\"\\\t\n\r\033\xc2\x9b\xe2\x80\xae");
    byte_array out = {0};
    format_escaped(&out, text, ESCAPE_CELL);
    format_escaped(&out, span_of("\xff"), ESCAPE_CELL);
    check_text(&out, "é\"\\\\\\t\\n\\r\\x1b\\xc2\\x9b\\xe2\\x80\\xae\\xff");
    format_escaped(&out, text, ESCAPE_PROSE);
    check_text(&out, "é\"\\\t\n\\r\\x1b\\xc2\\x9b\\xe2\\x80\\xae");
    format_escaped(&out, text, ESCAPE_JSON);
    check_text(&out, "é\\\"\\\\\\t\\n\\r\\u001b\\u009b\\u202e");
}

static void lines_are_counted_however_text_is_cut(void **state)
{
    (void)state;
    byte_array text = {0};
    for (int i = 0; i < 100; i++)
        bytes_append(&text, span_of("a\r\n\n\rb\r\r\n"));
    struct span all = bytes_span(&text);
    for (size_t cut = 1; cut <= all.size; cut++)
        assert_int_equal(text_count_lines(span_slice(all, 0, cut), 0) +
                             text_count_lines(span_slice(all, cut, SIZE_MAX), all.data[cut - 1]),
                         500);
    ARRAY_FREE(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_as_printf_gives_them),
        cmocka_unit_test(exact_reals_read_back),
        cmocka_unit_test(integers_reach_both_limits),
        cmocka_unit_test(control_characters_are_escaped),
        cmocka_unit_test(lines_are_counted_however_text_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
