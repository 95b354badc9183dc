// Lines become the same events however the text is cut, and stack traces fold into them.
#include <stdio.h>

#include "common/logs/splitter.h"
#include "tests/unit/check.h"

static void note(byte_array *seen, const struct log_event *event)
{
    char number[16];
    snprintf(number, sizeof number, "%u:", event->line);
    bytes_append(seen, span_of(number));
    bytes_append(seen, log_event_content(event));
    if (event->exception.size)
        bytes_append(seen, span_of("!"));
    bytes_append(seen, event->exception);
    bytes_append(seen, span_of(";"));
}

static struct log_splitter *reloaded(struct log_splitter *splitter)
{
    struct writer writer = {0};
    log_splitter_save(splitter, &writer);
    log_splitter_free(splitter);
    struct reader reader = {.rest = bytes_span(&writer.bytes)};
    splitter = log_splitter_load(&reader);
    assert_false(reader.failed || reader.rest.size);
    ARRAY_FREE(writer.bytes);
    return splitter;
}

// `expected` has "line:head;" or "line:head!exception;" for each event.
static void check_events(const char *text, const char *expected)
{
    struct span whole = span_of(text);
    for (size_t step = 1; step <= whole.size; step += 1 + step / 2) {
        struct log_splitter *splitter = log_splitter_new();
        struct log_event event;
        byte_array seen = {0};
        for (size_t at = 0; at < whole.size; at += step, splitter = reloaded(splitter))
            for (struct span piece = span_slice(whole, at, step);
                 log_splitter_next(splitter, &piece, &event);)
                note(&seen, &event);
        while (log_splitter_finish(splitter, &event))
            note(&seen, &event);
        ARRAY_PUSH(seen, '\0');
        assert_string_equal(seen.items, expected);
        ARRAY_FREE(seen);
        log_splitter_free(splitter);
    }
}

static void lines_are_read_as_a_person_would(void **state)
{
    (void)state;
    check_events("one\r\ntwo\rthree\n\n \t\nsix", "1:one;2:two;2:three;5:six;");
    check_events("one\rtwo\r\rfour", "1:one;2:two;4:four;");
    check_events("at 10%\rat 60%\rdone\nnext\n", "1:at 10%;1:at 60%;1:done;2:next;");
    check_events("\xef\xbb\xbf\033[1;31mcafe\xcc\x81\033[0m\xc2\xa0open\n", "1:caf\xc3\xa9 open;");
    check_events("caf\xe9 open\n\x01\x02\xff\xfe\n", "1:caf\xc3\xa9 open;2:<binary>;");
    check_events(" INFO one\nERROR two\n INFO three\n", "1: INFO one;2:ERROR two;3: INFO three;");
    check_events("a\n   12:00:01 b\n", "1:a;2:   12:00:01 b;");
}

static void stack_traces_fold(void **state)
{
    (void)state;
    check_events("failed\njava.io.IOException: no\n\tat a.B.c(B.java:1)\nCaused by: x.Y: z\n"
                 "\t... 3 more\nnext\n",
                 "1:failed!IOException;6:next;");
    check_events(
        "failed\nTraceback (most recent call last):\n  File \"a.py\", line 1\n    f()\n"
        "KeyError: 'k'\n\nDuring handling of the above exception, another occurred:\n\n"
        "Traceback (most recent call last):\n  File \"a.py\", line 3\nshop.Refusal\nnext\n",
        "1:failed!KeyError;12:next;");
    check_events("panic: oh\n[signal SIGSEGV]\n\ngoroutine 1 [running]:\nmain.(*T).f(0x1, 0x2)\n"
                 "\t/a.go:1 +0x1\ncreated by main.g\n\t/a.go:9\nexit status 2\nnext (one)\n",
                 "1:panic: oh;10:next (one);");
    check_events("panicked\nstack backtrace:\n   0: a::b\nnote: some details\nnext\n",
                 "1:panicked;5:next;");
    check_events("Uncaught\nStack trace:\n#0 a.php(3): f()\n#1 {main}\nnext\n",
                 "1:Uncaught;5:next;");
    check_events("failed\nSystem.IO.IOException: no\n   at A.B()\n--- End of stack trace ---\n",
                 "1:failed!IOException;");
    check_events("TypeError: a\n    at f (a.js:1:2)\nTypeError: b\n",
                 "1:TypeError: a;3:TypeError: b;");
}

static void traces_fold_under_the_journals_headers(void **state)
{
    (void)state;
    check_events("Jan  2 08:00:00 web shop[7]: failed\n"
                 "Jan  2 08:00:00 web shop[7]: Traceback (most recent call last):\n"
                 "Jan  2 08:00:00 web shop[7]:   File \"a.py\", line 1\n"
                 "Jan  2 08:00:00 web shop[7]: KeyError: 1\n"
                 "Jan  2 08:00:00 web shop[7]: next\n"
                 "Jan  2 08:00:00 web mail[8]:   at home\n",
                 "1:Jan  2 08:00:00 web shop[7]: failed!KeyError;"
                 "5:Jan  2 08:00:00 web shop[7]: next;6:Jan  2 08:00:00 web mail[8]:   at home;");
}

static void wrappers_are_peeled(void **state)
{
    (void)state;
    check_events("2027-01-02T08:00:00.1Z stdout P sent to \n"
                 "2027-01-02T08:00:00.2Z stderr F failed\n"
                 "2027-01-02T08:00:00.3Z stdout F the bank\n"
                 "2027-01-02T08:00:00.4Z stderr F a.IOException: no\n"
                 "2027-01-02T08:00:00.5Z stderr F\n"
                 "2027-01-02T08:00:00.6Z stderr F \tat a.B.c(B.java:1)\n",
                 "1:sent to the bank;2:failed!IOException;");
    check_events("{\"log\":\"caf\\u00e9 \",\"stream\":\"stdout\"}\n"
                 "{\"log\":\"open\\r\\n\",\"stream\":\"stdout\"}\n"
                 "{\"log\":\"no wrapper\"}\n",
                 "1:caf\xc3\xa9 open;3:{\"log\":\"no wrapper\"};");
    check_events("{\"_PID\":\"7\",\"MESSAGE\":\"failed\"}\n"
                 "{\"_PID\":\"8\",\"MESSAGE\":\"one\\nand two\"}\n"
                 "{\"_PID\":\"7\",\"MESSAGE\":\"Traceback (most recent call last):\"}\n"
                 "{\"_PID\":\"7\",\"MESSAGE\":\"KeyError: 1\"}\n",
                 "1:failed!KeyError;2:one;");
    check_events("info | not a container\n", "1:info | not a container;");
}

static void a_batch_gives_an_event_for_each_record(void **state)
{
    (void)state;
    check_events(
        "{\"Records\": [{\"a\":\"}\\\"\"}, {\"b\":[{\"c\":1}]}]}\nnext\n",
        "1:{\"Records\": [{\"a\":\"}\\\"\"}]};1:{\"Records\": [{\"b\":[{\"c\":1}]}]};2:next;");
    check_events(
        "{\"resourceLogs\":[{\"r\":1,\"scopeLogs\":[{\"logRecords\":[{\"a\":1},{\"b\":2}]}]},"
        "{\"r\":2,\"scopeLogs\":[{\"logRecords\":[{\"c\":3}]}]}]}",
        "1:{\"resourceLogs\":[{\"r\":1,\"scopeLogs\":[{\"logRecords\":[{\"a\":1}]}]}]};"
        "1:{\"resourceLogs\":[{\"r\":1,\"scopeLogs\":[{\"logRecords\":[{\"b\":2}]}]}]};"
        "1:{\"resourceLogs\":[{\"r\":2,\"scopeLogs\":[{\"logRecords\":[{\"c\":3}]}]}]};");
    check_events("[{\"a\":[1]}, {\"b\":2}]", "1:{\"a\":[1]};1:{\"b\":2};");
    check_events("[\n  {\n    \"a\": 1\n  },\n  {\n    \"b\": 2\n  }\n]\n", "1:[;2:  {;5:  {;");
    check_events("{\"records\":3,\"msg\":\"saved\"}\n", "1:{\"records\":3,\"msg\":\"saved\"};");
}

static void each_container_has_its_own_traces(void **state)
{
    (void)state;
    check_events("web-1  | failed\ndb-1   | ready\nweb-1  | Traceback (most recent call last):\n"
                 "db-1   | busy\nweb-1  |   File \"a.py\"\nweb-1  | KeyError: 1\nweb-1  | next\n",
                 "1:failed!KeyError;2:ready;4:busy;7:next;");
}

static void a_quiet_container_holds_up_only_a_few_events(void **state)
{
    (void)state;
    struct log_splitter *splitter = log_splitter_new();
    struct log_event event;
    uint32_t given = 0;
    for (int i = 0; i < 100; i++)
        for (struct span text = span_of(i ? "web-1 | served\n" : "db-1 | ready\n");
             log_splitter_next(splitter, &text, &event);)
            assert_int_equal(event.line, ++given);
    assert_int_equal(given, 99);
    log_splitter_free(splitter);
}

static void a_released_event_comes_once(void **state)
{
    (void)state;
    struct log_splitter *splitter = log_splitter_new();
    struct log_event event;
    struct span text = span_of("failed\n\tat a.B.c(B.java:1)\n");
    assert_false(log_splitter_next(splitter, &text, &event));
    assert_true(log_splitter_release(splitter, &event));
    assert_true(span_equal(event.text, span_of("failed\n\tat a.B.c(B.java:1)")));
    text = span_of("\tat a.B.d(B.java:2)\n");
    assert_false(log_splitter_next(splitter, &text, &event));
    assert_false(log_splitter_waits(splitter) || log_splitter_finish(splitter, &event));
    log_splitter_free(splitter);
}

static void endless_lines_and_traces_take_bounded_memory(void **state)
{
    (void)state;
    struct log_splitter *splitter = log_splitter_new();
    struct log_event event;
    for (int i = 0; i < 200000; i++) {
        struct span text = span_of(i < 100000 ? "and on and on " : "\n\tat a.B.c(B.java:1)");
        assert_false(log_splitter_next(splitter, &text, &event));
    }
    assert_true(log_splitter_bytes(splitter) < (size_t)5 * MOST_EVENT_BYTES);
    assert_true(log_splitter_finish(splitter, &event));
    assert_int_equal(event.text.size, MOST_EVENT_BYTES);
    log_splitter_free(splitter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_read_as_a_person_would),
        cmocka_unit_test(stack_traces_fold),
        cmocka_unit_test(traces_fold_under_the_journals_headers),
        cmocka_unit_test(wrappers_are_peeled),
        cmocka_unit_test(a_batch_gives_an_event_for_each_record),
        cmocka_unit_test(each_container_has_its_own_traces),
        cmocka_unit_test(a_quiet_container_holds_up_only_a_few_events),
        cmocka_unit_test(a_released_event_comes_once),
        cmocka_unit_test(endless_lines_and_traces_take_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
