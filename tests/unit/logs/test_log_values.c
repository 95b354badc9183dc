// What a template leaves out is a value, in a slot that stays the same.
#include <stdio.h>

#include "common/base/rng.h"
#include "tests/unit/check.h"
#include "tests/unit/logs/log_rig.h"

static struct log_value value_of(struct rig rig, const char *line, const char *text)
{
    size_t count;
    const struct log_value *values = log_values_list(rig_read(rig, line, true).values, &count);
    for (size_t i = 0; i < count; i++)
        if (span_equal(values[i].text, span_of(text)))
            return values[i];
    fail_msg("\"%s\" has no value \"%s\"", line, text);
    return (struct log_value){0};
}

static void check_slot(const char *first, const char *its, const char *second, const char *other)
{
    struct rig rig = rig_new();
    uint32_t slot = value_of(rig, first, its).slot;
    assert_int_equal(value_of(rig, second, other).slot, slot);
    assert_int_equal(miner_size(rig.miner), 1);
    rig_free(rig);
}

static void a_slot_stays_when_others_change(void **state)
{
    (void)state;
    check_slot("user ann sent 1 2 3 in 5 ms", "5", "user bob sent 4 in 7 s", "7");
    check_slot("user ann logged in", "ann", "user b0b logged in", "b0b");
    check_slot("{\"msg\":\"a\",\"n\":1,\"zone\":\"x\"}", "x", "{\"zone\":\"y\",\"msg\":\"a\"}",
               "y");
    check_slot(
        "::1 - - [02/Jan/2027:08:00:00 +0000] \"GET /a HTTP/1.1\" 200 5 \"-\" \"x y z\" 0.25",
        "0.25",
        "::1 - - [02/Jan/2027:08:00:00 +0000] \"GET /b?c=d HTTP/1.1\" 200 5 \"-\" \"x\" 9.5",
        "9.5");
    check_slot("1.2.3.4:5 fe be/a 0/0/1/12/13 200 9 \"GET /a\"", "12",
               "1.2.3.4:5 fe be/b 0/0/1/900/13 200 9 \"GET /a\"", "900");
    check_slot("08:00:00 INFO [main] a.B: saved", "main", "08:00:00 INFO [pool-1] a.B: saved",
               "pool-1");
    check_slot("disks checked\n  all 3 fine", "  all 0 fine", "disks checked\n  one is gone",
               "  one is gone");
}

static void check_quantity(const char *line, const char *text, const char *name, enum unit unit,
                           double number)
{
    struct rig rig = rig_new();
    struct log_value value = value_of(rig, line, text);
    assert_span(value.name, name);
    assert_int_equal(log_value_quantity(&value).unit, unit);
    assert_near(log_value_quantity(&value).number, number, 1e-9);
    rig_free(rig);
}

static void numbers_have_their_units(void **state)
{
    (void)state;
    check_quantity("it took 1200 ms", "1200", "took", UNIT_SECONDS, 1.2);
    check_quantity("it took 1m30.5s", "1m30.5s", "took", UNIT_SECONDS, 90.5);
    check_quantity("it took 250µs", "250µs", "took", UNIT_SECONDS, 0.00025);
    check_quantity("Jan  2 08:00:00 a b: lasted 1:01:30.5", "1:01:30.5", "lasted", UNIT_SECONDS,
                   3690.5);
    check_quantity("{\"msg\":\"a\",\"tookMs\":1.5e+3}", "1.5e+3", "tookMs", UNIT_SECONDS, 1.5);
    check_quantity("freed 1.5KiB", "1.5KiB", "freed", UNIT_BYTES, 1536);
    check_quantity("disk at 45%", "45%", "at", UNIT_PERCENT, 45);
    check_quantity("drift is -3", "-3", "is", UNIT_NUMBER, -3);
    check_quantity("seen from 10.0.0.1", "10.0.0.1", "from", UNIT_TEXT, 0);
    check_quantity("built 3f2a", "3f2a", "built", UNIT_TEXT, 0);
    check_quantity("valid until 2027-03-01", "2027-03-01", "until", UNIT_DATE, 0);
    check_quantity("valid until 3 Okt 2027", "3 Okt 2027", "until", UNIT_DATE, 0);
}

static void the_level_is_apart_from_the_words(void **state)
{
    (void)state;
    struct rig rig = rig_new();
    struct log_record record = rig_read(rig, "08:00:00 INFO login failed", true);
    assert_true(record.level == LEVEL_INFO && record.trouble);
    assert_int_equal(rig_read(rig, "Jan  2 08:00:00 a b[1]: WARN slow", true).level, LEVEL_WARNING);
    assert_int_equal(rig_read(rig, "<11>Jan  2 08:00:00 a b: slow", true).level, LEVEL_ERROR);
    assert_int_equal(rig_read(rig, "{\"PRIORITY\":\"4\",\"MESSAGE\":\"slow\"}", true).level,
                     LEVEL_WARNING);
    assert_int_equal(rig_read(rig, "{\"msg\":\"slow\",\"cell\":{\"level\":1}}", true).level,
                     LEVEL_NONE);
    rig_free(rig);
}

// Everything that a record says of its event, but for its stamp.
static void describe(struct log_record record, byte_array *text)
{
    text->count = 0;
    struct span parts[] = {record.name, record.host, record.program, record.process};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        bytes_append(text, parts[i]);
    size_t count;
    const struct log_value *values = log_values_list(record.values, &count);
    for (size_t i = 0; i < count; i++) {
        bytes_append(text, (struct span){(const char *)&values[i].slot, sizeof values[i].slot});
        bytes_append(text, values[i].text);
    }
}

static void random_line(struct rng *rng, char *line, size_t size)
{
    static const char *const words[] = {"user", "ann", "up",  "a.b", "x=y",    "7",  "200", "(8)",
                                        "\"q",  "r\"", "GET", "/p",  "status", "ms", "[t]", "INFO"};
    size_t at = (size_t)snprintf(line, size, "%s",
                                 rng_below(rng, 2) ? "Jan  2 08:00:00 h p[1]: go " : "go ");
    for (uint32_t left = 1 + rng_below(rng, 6); left; left--)
        at += (size_t)snprintf(line + at, size - at, "%s ", words[rng_below(rng, COUNT_OF(words))]);
}

static void nothing_depends_on_what_the_parser_has_kept(void **state)
{
    (void)state;
    struct rig kept = rig_new(), fresh = rig_new();
    struct rng rng = {1};
    byte_array first = {0}, second = {0};
    for (int i = 0; i < 20000; i++) {
        char line[128];
        random_line(&rng, line, sizeof line);
        bool learn = rng_below(&rng, 4);
        log_parser_reset(fresh.parser);
        describe(rig_read(kept, line, learn), &first);
        describe(rig_read(fresh, line, learn), &second);
        if (!span_equal(bytes_span(&first), bytes_span(&second)))
            fail_msg("\"%s\" was read in two ways", line);
    }
    ARRAY_FREE(first);
    ARRAY_FREE(second);
    rig_free(kept);
    rig_free(fresh);
}

// A word is put in each place of a line in turn.
static void no_word_is_lost(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "Jan  2 08:00:00 web sshd[7]: Accepted key for ann from 10.0.0.1 port 22",
        "2027-01-02 08:00:00,123 INFO [main] a.b.Cart - saved 3 items (12 ms)",
        "::1 - - [02/Jan/2027:08:00:00 +0000] \"GET /a HTTP/1.1\" 200 5 \"-\" \"x y\" 0.2",
        "[GIN] 2027/01/02 - 08:00:00 | 200 | 1.2ms | 10.0.0.1 | GET \"/a\"",
        "I0102 08:00:00.100000 71 sync.go:88] \"Probe finished\" pod=\"a/b\"",
        "<13>1 2027-01-02T08:00:00Z db shop 7 - [a@1 b=\"c d\"] sold out",
        "ts=2027-01-02T08:00:00Z level=info msg=\"order placed\" note=\"a b\"",
        "{\"msg\":\"order placed\",\"a\":{\"b\":[{\"c\":\"d e\"}]},\"error\":\"f g\"}",
        "[2027-01-02 08:00:00,123: INFO/Main] Task a.b[7] received",
    };
    byte_array text = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        for (const char *at = lines[i]; (at = strchr(at + 1, ' '));)
            for (int digit = 0; digit < 2; digit++) {
                char line[256];
                const char *word = digit ? "zq9" : "zqx";
                snprintf(line, sizeof line, "%.*s %s%s", (int)(at - lines[i]), lines[i], word, at);
                struct rig rig = rig_new();
                describe(rig_read(rig, line, true), &text);
                if (!memmem(text.items, text.count, word, 3))
                    fail_msg("\"%s\" lost \"%s\"", line, word);
                rig_free(rig);
            }
    ARRAY_FREE(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_stays_when_others_change),
        cmocka_unit_test(numbers_have_their_units),
        cmocka_unit_test(the_level_is_apart_from_the_words),
        cmocka_unit_test(nothing_depends_on_what_the_parser_has_kept),
        cmocka_unit_test(no_word_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
