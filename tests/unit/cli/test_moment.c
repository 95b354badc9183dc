// The expected times are those that GNU date gives.
#include <stdlib.h>
#include <time.h>

#include "client/cli/moment.h"
#include "common/base/mem.h"
#include "tests/unit/check.h"

static struct moment parsed(const char *text)
{
    struct moment moment;
    assert_true(moment_parse("since", text, &moment, &(struct status){0}));
    return moment;
}

static void test_whole_times(void **state)
{
    (void)state;
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    assert_int_equal(moment_instant(parsed("2026-03-29T01:30:00Z")), 1774747800000);
    assert_int_equal(moment_instant(parsed("2026-03-29T07:00:00.25+05:30")), 1774747800250);
    assert_int_equal(moment_instant(parsed("2026-03-29 03:30")), 1774747800000);
    assert_int_equal(moment_instant(parsed("2026-03-29 01:30")), 1774744200000);
    assert_int_equal(moment_instant(parsed("2026-03-29")), 1774738800000);
    assert_in_range(moment_now() - moment_instant(parsed("-1.5h")), 5399000, 5460000);
}

static void check_completed(const char *text, const char *limit, const char *expected)
{
    struct moment moment = parsed(text);
    moment_complete(&moment, parsed(limit).milliseconds);
    assert_int_equal(moment.milliseconds, parsed(expected).milliseconds);
}

static void test_a_gap_is_filled_with_the_latest_that_has_passed(void **state)
{
    (void)state;
    check_completed("14:05", "2026-03-01 14:05", "2026-03-01 14:05");
    check_completed("14:05:30", "2026-03-01 14:05", "2026-02-28 14:05:30");
    check_completed("Dec 31 23:00", "2026-01-01", "2025-12-31 23:00");
    check_completed("Feb 29 10:00", "2026-03-05", "2024-02-29 10:00");
    check_completed("2030-01-01", "2026-01-01", "2030-01-01");
}

static void test_refusals(void **state)
{
    (void)state;
    const char *const times[] = {"",   "soon",       "2026-02-30", "25:00",  "2h",
                                 "-2", "01/02/2026", "14:05 pm",   "14:05Z", "-nanh"};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_false(moment_parse("at", times[i], &(struct moment){0}, &(struct status){0}));
    assert_false(duration_parse("window", "30", &(int64_t){0}, &(struct status){0}));
    assert_false(duration_parse("window", "0m", &(int64_t){0}, &(struct status){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_whole_times),
        cmocka_unit_test(test_a_gap_is_filled_with_the_latest_that_has_passed),
        cmocka_unit_test(test_refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
