// What a line's template is named, which lines share one, and that this never changes.
#include <stdio.h>

#include "common/base/rng.h"
#include "common/logs/keywords.h"
#include "common/logs/skeleton.h"
#include "tests/unit/check.h"
#include "tests/unit/logs/log_rig.h"

// Line, host, program, name.
static const char *const formats[][4] = {
    {"Jan  2 08:00:00 web1 sshd[12]: Bad key from 10.0.0.1 port 22", "web1", "sshd",
     "Bad key from <*> port <*>"},
    {"2027-01-02T08:00:00.123456+00:00 web kernel: eth0 is up", "web", "kernel", "<*> is up"},
    {"<34>Oct 11 22:14:15 db su: failed on /dev/tty", "db", "su", "failed on <*>"},
    {"<165>1 2027-01-02T08:00:00Z db shop - ID4 [a@1 b=\"c d\"] sold out", "db", "shop",
     "sold out"},
    {"Jul  1 09:00:55 mac init[1] (a.b[2]): exited with code: 1", "mac", "init",
     "exited with code: 1"},
    {"2027-01-02T08:00:00Z connection refused: upstream", "", "", "connection refused: upstream"},
    {"2027-01-02 08:00:00,1 WARN [pool 3] a.v2.Cart: slow by 3 ms", "", "", "WARN slow by <*>"},
    {"2027-01-02 08:00:00,1 - shop.db - ERROR - no table", "", "", "ERROR no table"},
    {"2027-01-02 08:00:00, Info    Setup   Read C:\\a\\b.dll", "", "", "Setup Read <*>"},
    {"01-02 08:00:00.345  17  23 D Power  : lock=7", "", "Power", "lock=<*>"},
    {"20270102-8:0:0:6|Steps|3000|counted 35", "", "Steps", "counted <*>"},
    {"[01.02 08:00:00] mail.exe *64 - a.example:443 open", "", "mail.exe", "<*> open"},
    {"1800000000 R1-M0 2027-01-02-08.00.00 SYS CORE FATAL parity....1", "", "",
     "FATAL parity...<*>"},
    {"4412 rack fan speed 1800000000 1 too slow", "", "", "too slow"},
    {"[Sat Jan 02 08:00:00.1 2027] [core:error] [pid 3] no file", "", "", "ERROR no file"},
    {"::1 - ann [02/Jan/2027:08:00:00 +0000] \"GET /a?b=c HTTP/2.0\" 404 5 \"-\" \"x y\"", "", "",
     "\"GET <*>\" 404"},
    {"1.2.3.4 - - [02/Jan/2027:08:00:00 +0000] \"\\x16\\x03\" 400 15", "", "", "\"<*>\" 400"},
    {"2027-01-02 08:00:00 status installed libc++-dev:all 1:2.0+b~x", "", "",
     "status installed <*>"},
    {"ts=1800000000 app=shop level=error msg=\"no stock\" item=hat status=409", "", "shop",
     "ERROR no stock status=409"},
    {"{\"hostname\":\"h\",\"level\":30,\"res\":{\"statusCode\":500},\"msg\":\"done in 3ms\"}", "h",
     "", "done in <*> res.statusCode=500"},
    {"{\"_HOSTNAME\":\"h\",\"_COMM\":\"a\",\"SYSLOG_IDENTIFIER\":\"b\",\"MESSAGE\":[27,91,49,109,"
     "111,107]}",
     "h", "b", "ok"},
    {"{\"unfinished\": 1", "", "", "{\"unfinished\": <*>"},
    {"seen 0a:bc:de:01 on Sat Jan  2 08:00:00 UTC 2027 at https://a.b/c", "", "",
     "seen <*> on <*> at <*>"},
    {"Main process exited, code=exited, status=1/FAILURE", "", "",
     "Main process exited, code=exited, status=1"},
    {"<13>1 2027-01-02T08:00:00Z db shop 7 - [a@1 b=\"c \\] (d\"][e@1 f=\"g\"] sold out", "db",
     "shop", "sold out"},
    {"tammi 02 08:00:00 web shop[7]: Out of stock", "web", "shop", "Out of stock"},
    {"Jan  2 08:00:00 web shop[7]: {\"level\":\"warn\",\"msg\":\"low\"}", "web", "shop",
     "WARN low"},
    {"2027-01-02 08:00:00 | INFO  | till | drawer 7 opened", "", "till", "drawer <*> opened"},
    {"2027-01-02 08:00:00|shop.till|CRITICAL|no paper", "", "shop.till", "FATAL no paper"},
    {"2027-01-02 08:00:00 | INFO | heartbeat | id=7", "", "", "heartbeat | id=<*>"},
    {"2027-01-02 08:00:00 | INFO | till opened | by ann", "", "", "till opened | by ann"},
    {"{\"level\":60,\"msg\":\"no paper\"}", "", "", "FATAL no paper"},
    {"a.log.2027-01-01_09:00:00 2027-01-02 08:00:00.1 7 INFO a.b [-] sold out", "", "", "sold out"},
    {"[08:00:00 ERR] card refused", "", "", "ERROR card refused"},
    {"2027-01-02T08:00:00.000+0000 W [conn1] slow", "", "", "WARN slow"},
    {"02/Jan/2027 08:00:00;WARN;till is slow", "", "", "WARN till is slow"},
    {"2027-01-02 08:00:00 INFO 注文12を保存，完了", "", "", "注文<*>を保存，完了"},
    {"2027-01-02 08:00:00 10.0.0.1 GET /a - 443 - 10.0.0.2 curl/8 - 502 0 0 200", "", "",
     "GET <*> 502"},
    {"retried the call GET /a after 200 tries", "", "", "retried the call GET <*> after <*> tries"},
    {"warn: Shop.Till[3]\n      Paper is low", "", "", "WARN Paper is low"},
    {"checks ran\n  lint passed\n  tests failed", "", "", "checks ran | tests failed"},
    {"{\"at\":1,\"what\":\"the lag is growing\"}", "", "", "the lag is growing"},
    {"{\"msg\":\"sync\",\"err\":{\"message\":\"no space\"},\"n\":NaN,\"cut\":\"sho", "", "",
     "sync error: no space"},
    {"{\n  \"app\": \"till\",\n  \"msg\": \"\\ud83d\\ude00 opened\"\n}", "", "till", "😀 opened"},
    {"[\n  {\n    \"msg\": \"opened\",\n    \"x\": 1\n  }\n]", "", "", "opened"},
    {"[pod/web-7d/nginx] started", "web-7d", "nginx", "started"},
};

static void headers_are_read_and_values_masked(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct rig rig = rig_new();
        for (int cached = 0; cached < 2; cached++) {
            struct log_record record = rig_read(rig, formats[i][0], true);
            assert_span(record.name, formats[i][3]);
            assert_span(record.host, formats[i][1]);
            assert_span(record.program, formats[i][2]);
        }
        rig_free(rig);
    }
}

static void a_key_comes_from_a_field(void **state)
{
    (void)state;
    struct rig rig = rig_new();
    assert_span(rig_read(rig, "{\"req\":{\"id\":17},\"msg\":\"a\"}", true).key, "17");
    assert_span(rig_read(rig, "msg=a req.id=\"x y\"", true).key, "x y");
    assert_span(rig_read(rig, "msg=a other=1", true).key, "");
    rig_free(rig);
}

static void check_pair(const char *first, const char *second, bool same)
{
    for (int swap = 0; swap < 2; swap++) {
        struct rig rig = rig_new();
        uint32_t template = rig_read(rig, swap ? second : first, true).template;
        if ((rig_read(rig, swap ? first : second, true).template == template) != same)
            fail_msg("\"%s\" and \"%s\" should %s", first, second, same ? "join" : "differ");
        rig_free(rig);
    }
}

static void values_join(void **state)
{
    (void)state;
    check_pair("Invalid user ann from 10.0.0.1", "Invalid user bob from 10.0.0.2", true);
    check_pair("Invalid user ann from a.b", "Invalid user server from a.b", true);
    check_pair("link lo is up", "link eth0 is up", true);
    check_pair("login user=alfred tty=ssh", "login user=bob tty=1", true);
    check_pair("take lock tag=\"a b\" now", "take lock tag=\"c\" now", true);
    check_pair("copied 1 file in 1 second", "copied 2 files in 3 ms", true);
    check_pair("sent 5 bytes", "sent 2000 bytes (1.9 KB)", true);
    check_pair("08:00:00 a.exe - 1.2.3.4:5 close", "08:00:00 b2.exe - 1.2.3.4:5 close", true);
    check_pair("Killed process 7 (java) now", "Killed process 8 (nginx) now", true);
    check_pair("Killed process 7 (java) now", "Killed process 8 (Isolated Web Co) now", true);
    check_pair("[1.000001] java[7]: segfault at 0", "[1.000002] node[8]: segfault at 0", true);
    check_pair("task java:7 blocked for 9 s", "task node:8 blocked for 9 s", true);
    check_pair("drop 1 2 3 now", "drop 4 now", true);
    check_pair("Setting up zip-doc (1.0)", "Setting up bzip2 (1.0)", true);
}

static void what_happened_never_joins(void **state)
{
    (void)state;
    check_pair("the link of port 1 on the switch in the rack is up",
               "the link of port 1 on the switch in the rack is down", false);
    check_pair("session opened for user ann", "session closed for user ann", false);
    check_pair("took 1 s to spawn the guest on the host",
               "took 1 s to destroy the guest on the host", false);
    check_pair("job exited with status 0", "job exited with status 137", false);
    check_pair("job done result=foo", "job done result=bar", false);
    check_pair("\xc4\xe8\xf1\xea 7 \xe6\xe8\xe2", "\xc4\xe8\xf1\xea 7 \xf3\xec\xe5\xf0", false);
    check_pair("process 7 (running) now", "process 7 (dead) now", false);
    check_pair("GET /a 200 5 ms", "GET /a 503 5 ms", false);
    check_pair("08:00:00 INFO write done", "08:00:00 ERROR write done", false);
    check_pair("08:00:00 FATAL write done", "08:00:00 ERROR write done", false);
}

static uint32_t templates_of_names(const char *rest)
{
    struct rig rig = rig_new();
    for (int name = 'g'; name <= 'z'; name++) {
        char line[80];
        snprintf(line, sizeof line, "q%c %s", name, rest);
        rig_read(rig, line, true);
    }
    uint32_t count = miner_size(rig.miner);
    rig_free(rig);
    return count;
}

static void a_long_phrase_takes_fewer_spellings(void **state)
{
    (void)state;
    assert_int_equal(templates_of_names("invoked oom-killer: mask=7, order=0"), 3 + 1);
    assert_int_equal(templates_of_names("came back"), 8 + 1);
}

// Sentences over a few words of each kind, so that many are near each other.
static void random_line(struct rng *rng, char *line, size_t size)
{
    static const char *const words[] = {"user", "ann", "bob", "up",     "a.b",
                                        "x=y",  "7",   "(8)", "status", "for"};
    size_t at = 0;
    for (uint32_t left = 2 + rng_below(rng, 3); left; left--)
        if (rng_below(rng, 4))
            at += (size_t)snprintf(line + at, size - at, "%s ",
                                   words[rng_below(rng, COUNT_OF(words))]);
        else
            at += (size_t)snprintf(line + at, size - at, "q%c ", 'g' + rng_below(rng, 20));
}

static void a_line_keeps_its_template_for_good(void **state)
{
    (void)state;
    enum { LINES = 5000 };
    static uint32_t numbers[LINES];
    char line[64];
    struct rig first = rig_new(), later = rig_new();
    struct rng rng = {1};
    for (size_t i = 0; i < LINES; i++) {
        random_line(&rng, line, sizeof line);
        numbers[i] = rig_read(first, line, true).template;
    }
    struct writer writer = {0};
    miner_save(first.miner, &writer);
    miner_load(later.miner, &(struct reader){.rest = bytes_span(&writer.bytes)});
    rng = (struct rng){1};
    for (size_t i = 0; i < LINES; i++) {
        random_line(&rng, line, sizeof line);
        assert_int_equal(rig_read(later, line, i % 2).template, numbers[i]);
    }
    assert_int_equal(miner_size(later.miner), miner_size(first.miner));
    ARRAY_FREE(writer.bytes);
    rig_free(first);
    rig_free(later);
}

static void random_word(struct rng *rng, char *word)
{
    for (size_t i = 0; i < 6; i++)
        word[i] = (char)('g' + rng_below(rng, 20));
}

static void a_place_with_many_words_becomes_a_value(void **state)
{
    (void)state;
    struct rig rig = rig_new();
    struct rng rng = {2};
    char line[] = "removing ......";
    for (int i = 0; i < 100; i++) {
        random_word(&rng, line + strlen("removing "));
        rig_read(rig, line, true);
    }
    byte_array text = {0};
    template_text(rig.miner, rig_read(rig, "removing pqr", true).template, &text);
    assert_span(bytes_span(&text), "removing <*>");
    ARRAY_FREE(text);
    assert_span(rig_read(rig, "removing failed", true).name, "removing failed");
    assert_int_equal(miner_size(rig.miner), 9);
    rig_free(rig);
}

static void endless_shapes_leave_room_for_trouble(void **state)
{
    (void)state;
    struct rig rig = rig_new();
    struct rng rng = {3};
    char line[] = "......ed";
    for (int i = 0; i < MOST_TEMPLATES; i++) {
        random_word(&rng, line);
        rig_read(rig, line, true);
    }
    assert_true(miner_size(rig.miner) < MOST_TEMPLATES);
    assert_span(rig_read(rig, "all is well", true).name, "<other>");
    assert_span(rig_read(rig, "disk failed", true).name, "disk failed");
    rig_free(rig);
}

static void one_program_cannot_crowd_out_another(void **state)
{
    (void)state;
    struct rig rig = rig_new();
    struct rng rng = {5};
    char line[] = "shop | ...... ......ed", plain[] = "shop | ...... ......";
    for (int i = 0; i < MOST_TEMPLATES; i++) {
        char *text = i % 2 ? line : plain;
        random_word(&rng, text + strlen("shop | "));
        random_word(&rng, text + strlen("shop | ...... "));
        rig_read(rig, text, true);
    }
    assert_span(rig_read(rig, "shop | rules flushed", true).name, "<other>");
    assert_span(rig_read(rig, "sudo | rules flushed", true).name, "rules flushed");
    assert_span(rig_read(rig, "sudo | new shell", true).name, "new shell");
    rig_free(rig);
}

static bool is_word_byte(const char *line, size_t at)
{
    char c = line[at];
    return is_letter(c) || is_digit(c) || is_one_of(c, "-/_") ||
           (c == '.' && !(at && line[at - 1] == '.'));
}

static size_t plain_skeleton(const char *line, size_t size, char *text)
{
    size_t out = 0;
    for (size_t at = 0, end; at < size; at = end) {
        bool digit = false;
        for (end = at; end < size && is_word_byte(line, end); end++)
            digit |= is_digit(line[end]);
        end += end == at;
        memcpy(text + out, digit ? "0" : line + at, digit ? 1 : end - at);
        out += digit ? 1 : end - at;
    }
    return out;
}

static void the_skeleton_equals_a_plain_one(void **state)
{
    (void)state;
    static struct skeleton skeleton;
    static const char alphabet[] = " :1.azAZ_/-9@[`{\xc3";
    struct rng rng = {4};
    char line[SKELETON_BYTES], expected[SKELETON_BYTES];
    for (int round = 0; round < 2000; round++) {
        size_t size = rng_below(&rng, SKELETON_BYTES + 1);
        for (size_t i = 0, rarity = 1 + rng_below(&rng, 60); i < size; i++)
            line[i] =
                alphabet[rng_below(&rng, (uint32_t)rarity) ? 4
                                                           : rng_below(&rng, sizeof alphabet - 1)];
        skeleton_make(&skeleton, (struct span){line, size}, &(struct stamp){0});
        assert_true(span_equal((struct span){skeleton.text, skeleton.size},
                               (struct span){expected, plain_skeleton(line, size, expected)}));
        assert_true(
            span_equal(skeleton_source(&skeleton, (struct range){0, (uint16_t)skeleton.size}),
                       (struct span){line, size}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_are_read_and_values_masked),
        cmocka_unit_test(a_key_comes_from_a_field),
        cmocka_unit_test(values_join),
        cmocka_unit_test(what_happened_never_joins),
        cmocka_unit_test(a_long_phrase_takes_fewer_spellings),
        cmocka_unit_test(a_line_keeps_its_template_for_good),
        cmocka_unit_test(a_place_with_many_words_becomes_a_value),
        cmocka_unit_test(endless_shapes_leave_room_for_trouble),
        cmocka_unit_test(one_program_cannot_crowd_out_another),
        cmocka_unit_test(the_skeleton_equals_a_plain_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
