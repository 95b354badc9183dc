// Stamps give the right time, and the log's clock follows what really passed.
#include <time.h>

#include "common/base/rng.h"
#include "common/logs/calendar.h"
#include "common/logs/log_clock.h"
#include "tests/unit/check.h"
#include "tests/unit/logs/log_rig.h"

#define MORNING INT64_C(1798876800000) // 2027-01-02T08:00:00Z
#define WALL (MORNING + 5 * DAY)

static struct log_time advance(struct log_clock *clock, const char *line)
{
    struct rig rig = rig_new();
    struct log_record record = rig_read(rig, line, false);
    struct log_time time = log_clock_advance(clock, &record.stamp, record.host, WALL);
    rig_free(rig);
    struct writer writer = {0};
    log_clock_save(clock, &writer);
    *clock = log_clock_load(&(struct reader){.rest = bytes_span(&writer.bytes)});
    ARRAY_FREE(writer.bytes);
    return time;
}

static void check_time(const char *line, int64_t expected, bool zoned)
{
    struct log_time time = advance(&(struct log_clock){0}, line);
    if (!time.stamped || time.milliseconds != expected || time.zoned != zoned)
        fail_msg("\"%s\" is off by %lld ms", line, (long long)(time.milliseconds - expected));
}

static void one_instant_in_many_forms(void **state)
{
    (void)state;
    static const char *const zoned[] = {
        "2027-01-02T08:00:00Z a",
        "2027-01-02T13:30:00.000000+05:30 a",
        "2027-01-01 23:00:00 -0900 a",
        "2027-01-02 09:00:00.000 CET [7] a",
        "2027-01-02 11:00:00+03 a",
        "::1 - - [02/Jan/2027:03:00:00 -0500] \"GET /\" 200 1",
        "Sat Jan  2 00:00:00 PST 2027 a",
        "Sat, 02 Jan 2027 08:00:00 GMT a",
        "20270102T080000Z a",
        "a.log.1.2026-12-30_13:53:08 2027-01-02T08:00:00Z a",
        "2026-12-30_13:53:08.log: 2027-01-02T08:00:00Z a",
        "web-2027-01-02T08:00:00Z took 01:02:03",
        "1798876800 a",
        "{\"ts\":1798876800000,\"msg\":\"a\"}",
        "{\"timeUnixNano\":\"1798876800000000000\",\"body\":\"a\"}",
        "{\"__REALTIME_TIMESTAMP\":\"1798876800000000\",\"MESSAGE\":\"01:02:03 a\"}",
        "type=A msg=audit(1798876800.000:7): a b",
    };
    static const char *const local[] = {
        "Jan  2 08:00:00 web a: b",      "janv. 02 08:00:00 web a: b",
        "янв 02 08:00:00 web a: b",      "1月 02 08:00:00 web a: b",
        "tammi 02 08:00:00 web a: b",    "2027年1月2日 08:00:00 a",
        "1/2/2027 8:00:00 AM a",         "02.01.2027 08:00:00 a",
        "Jan 2, 2027 8:00:00 AM a",      "2 Jan 2027 08:00:00,12,a",
        "I0102 08:00:00.000000 7 a",     "270102 080000 a",
        "[GIN] 2027/01/02 - 08:00:00 a", "01-02 08:00:00.000 7 7 I a: b",
    };
    for (size_t i = 0; i < COUNT_OF(zoned); i++)
        check_time(zoned[i], MORNING, true);
    for (size_t i = 0; i < COUNT_OF(local); i++)
        check_time(local[i], MORNING, false);
    check_time("1/2/2027 12:00:00.5 AM a", MORNING - 8 * HOUR + 500, false);
    check_time("1/2/2027 12:00:00 PM a", MORNING + 4 * HOUR, false);
    check_time("Dec 31 08:00:00 web a: b", MORNING - 2 * DAY, false);
}

static void dates_agree_with_the_c_library(void **state)
{
    (void)state;
    struct rng rng = {1};
    struct stamp_memo memo = {0};
    time_t seconds = 1000000000;
    for (int i = 0; i < 20000; i++) {
        seconds += rng_below(&rng, i % 2 ? 30 : 400000);
        char line[64];
        strftime(line, sizeof line, i % 4 < 2 ? "%F %T a" : "[%d/%b/%Y:%I:%M:%S %p] a",
                 gmtime_r(&seconds, &(struct tm){0}));
        struct stamp stamp = stamp_find_again(span_of(line), &memo);
        assert_int_equal(
            log_clock_advance(&(struct log_clock){0}, &stamp, span_of(""), WALL).milliseconds,
            seconds * SECOND);
    }
}

// From the first line to the last.
#define PASSED(...) passed((const char *[]){__VA_ARGS__, NULL})

static int64_t passed(const char **lines)
{
    struct log_clock clock = {0};
    while (*lines)
        advance(&clock, *lines++);
    return log_clock_read(&clock, WALL) - WALL;
}

static void the_clock_follows_the_stamps(void **state)
{
    (void)state;
    assert_int_equal(PASSED("Jan  2 23:59:59 a", "Jan  4 00:00:01 a"), DAY + 2000);
    assert_int_equal(PASSED("Dez 31 23:59:59 a", "Jan 01 00:00:01 a"), 2000);
    assert_int_equal(PASSED("joulu 31 23:59:59 a", "tammi 01 00:00:01 a"), 2000);
    assert_int_equal(PASSED("2027-01-31T23:59:59.250Z", "2027-02-01T00:00:00.000Z"), 750);
    assert_int_equal(PASSED("01/12/2026 23:59:59 a", "02/12/2026 00:00:01 a"), 2000);
    assert_int_equal(PASSED("17/06/09 23:59:59 a", "17/06/10 00:00:01 a"), 2000);
    assert_int_equal(PASSED("23:59:58 a", "00:00:03 a"), 5000);
    assert_int_equal(PASSED("11:59:58 AM a", "12:00:03 PM a", "01:00:03 PM a"), HOUR + 5000);
    assert_int_equal(PASSED("7 n1 fan 1800000000 1 a", "8 n2 fan 1800000060 1 a"), 60000);
    assert_int_equal(PASSED("[    1.500000] a", "[   12.000000] a"), 10500);
    assert_int_equal(PASSED("Jan  2 08:00:09 a", "Jan  2 08:00:01 late"), 0);
    assert_int_equal(PASSED("Jan  2 08:00:09 a", "at 00:11:22:33:44:55"), 0);
}

static void zones_and_daylight_saving_take_no_time(void **state)
{
    (void)state;
    assert_int_equal(PASSED("2026-03-29T01:59:59+01:00 a", "2026-03-29T03:00:01+02:00 a"), 2000);
    assert_int_equal(PASSED("Mar 29 01:59:59 a b: c", "Mar 29 03:00:01 a b: c"), 2000);
    assert_int_equal(
        PASSED("Oct 25 02:59:59 a b: c", "Oct 25 02:00:01 a b: c", "Oct 25 02:00:03 a b: c"), 4000);
    assert_int_equal(PASSED("Jan  2 08:00:00 paris b: c", "Jan  2 12:30:01 delhi b: c",
                            "Jan  2 02:00:02 lima b: c", "Jan  2 08:00:03 paris b: c"),
                     3000);
}

static void real_pauses_count(void **state)
{
    (void)state;
    assert_int_equal(
        PASSED("Mar 29 01:00:00 a b: c", "Mar 29 02:00:00 a b: c", "Mar 29 04:00:00 a b: c"),
        3 * HOUR);
    assert_int_equal(PASSED("Mar 29 13:59:59 a b: c", "Mar 29 15:00:01 a b: c"), HOUR + 2000);
    assert_int_equal(PASSED("2027-01-02T08:00:00Z a b[1]: c", "2027-01-02T09:00:00Z d b[1]: c"),
                     HOUR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_instant_in_many_forms),
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(the_clock_follows_the_stamps),
        cmocka_unit_test(zones_and_daylight_saving_take_no_time),
        cmocka_unit_test(real_pauses_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
