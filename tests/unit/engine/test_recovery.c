// A snapshot and the journal after it give the same engine again, whatever was interleaved.
#include "common/base/rng.h"
#include "tests/unit/check.h"
#include "tests/unit/engine/engine_rig.h"

enum { CLIENTS = 3, TURNS = 150 };

// Words over a small alphabet, with a line end now and then, as the inside of a JSON string.
static char *random_text(struct rng *rng, size_t size)
{
    byte_array text = {0};
    while (text.count < size) {
        uint32_t draw = rng_below(rng, 40);
        if (draw < 2)
            bytes_append(&text, span_of(draw ? "\\n" : ". A"));
        else
            ARRAY_PUSH(text, draw < 14 ? ' ' : (char)('a' + draw % 6));
    }
    ARRAY_PUSH(text, '\0');
    return text.items;
}

static struct task *random_request(struct rig *rig, struct rng *rng)
{
    static const char *const extras[] = {"",
                                         "",
                                         "",
                                         ",'end':true",
                                         ",'decode':true",
                                         ",'learn':false",
                                         ",'erase':2",
                                         ",'predict':3",
                                         ",'predict':2,'using':'hmm'",
                                         ",'score':true"};
    uint32_t stream = rng_below(rng, 4), kind = rng_below(rng, 20);
    if (kind == 0)
        return rig_start(rig, "{'op':'release','model':'m','stream':'s%u'}", stream);
    if (kind == 1)
        return rig_start(rig, "{'op':'generate','model':'m','length':2000,'using':'bigram'}");
    char *text = random_text(rng, kind < 4 ? 30000 : rng_below(rng, 40));
    struct task *task = rig_start(rig, "{'op':'observe','model':'m','stream':'s%u','text':'%s'%s}",
                                  stream, text, extras[rng_below(rng, COUNT_OF(extras))]);
    free(text);
    return task;
}

// Steps the task once, and returns it unless it is done.
static struct task *take_turn(struct task *task)
{
    enum task_state state = task_step(task);
    if (state == TASK_OFFLOAD)
        task_work(task);
    if (state != TASK_DONE)
        return task;
    assert_string_equal(task_status(task)->message, "");
    task_free(task);
    return NULL;
}

static void run_clients(struct rig *rig, struct rng *rng)
{
    struct task *tasks[CLIENTS] = {0};
    for (int turn = 0; turn < TURNS || tasks[0] || tasks[1] || tasks[2]; turn++) {
        struct task **task = &tasks[rng_below(rng, CLIENTS)];
        if (!*task && turn < TURNS)
            *task = random_request(rig, rng);
        if (*task)
            *task = take_turn(*task);
    }
}

// Brings out what the streams hold, and then the whole model.
static json_t *final_model(struct rig *rig)
{
    for (int stream = 0; stream < 4; stream++)
        ASK(rig, "{'op':'observe','model':'m','stream':'s%d','text':'a b','end':true}", stream);
    return ASK(rig, "{'op':'export','model':'m'}");
}

static void check_recovery(struct rig *rig, const char *settings, uint64_t seed)
{
    struct rng rng = {seed};
    ASK(rig, "{'op':'create','model':'m','states':3,%s}", settings);
    run_clients(rig, &rng);
    if (seed % 2)
        rig_snapshot(rig);
    run_clients(rig, &rng);
    size_t records = rig->records.count;
    json_t *expected = final_model(rig);
    while (rig->records.count > records) {
        rig->records.count--;
        ARRAY_FREE(rig->records.items[rig->records.count]);
    }
    rig_crash(rig);
    if (!json_equal(final_model(rig), expected))
        fail_msg("another model came back, with %s and seed %d", settings, (int)seed);
    ASK(rig, "{'op':'drop','model':'m'}");
    assert_int_equal(engine_counters(rig->engine)->memory_bytes, 0);
    rig_snapshot(rig);
}

static void interleaved_requests_replay_to_the_same_model(void **state)
{
    static const char *const settings[] = {"'tokens':'symbols'",
                                           "'tokens':'words','half_life':3000",
                                           "'tokens':'chars','order':3",
                                           "'tokens':'lines','half_life':200",
                                           "'tokens':'log'",
                                           "'watch':true"};
    for (size_t i = 0; i < 2 * COUNT_OF(settings); i++)
        check_recovery(*state, settings[i / 2], i);
}

static void a_request_cut_short_by_a_crash_is_finished_once(void **state)
{
    struct rig *rig = *state;
    byte_array text = {0};
    for (int i = 0; i < 50000; i++)
        bytes_append(&text, span_of("a b "));
    ASK(rig, "{'op':'create','model':'m'}");
    const char *format = "{'op':'observe','model':'m','producer':'p','seq':1,'text':'%.*s'}";
    struct task *task = rig_start(rig, format, SPAN_ARGS(bytes_span(&text)));
    assert_int_equal(task_step(task), TASK_AGAIN);
    assert_int_equal(task_step(task), TASK_AGAIN);
    assert_false(engine_at_rest(rig->engine));
    task_free(task);
    rig_crash(rig);
    rig_crash(rig);
    json_t *reply = ASK(rig, format, SPAN_ARGS(bytes_span(&text)));
    assert_true(json_is_true(json_object_get(reply, "duplicate")));
    assert_int_equal(rig_bigram(rig, "a", "b"), 50000);
    ARRAY_FREE(text);
}

static void a_fit_is_recovered_as_it_came_out(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m','states':2}");
    ASK(rig, "{'op':'fit','model':'m','text':'a b a b c\\na b c c\\n','iterations':5}");
    json_t *fitted = ASK(rig, "{'op':'parameters','model':'m'}");
    rig_crash(rig);
    assert_true(json_equal(ASK(rig, "{'op':'parameters','model':'m'}"), fitted));
}

static void input_that_is_not_learned_is_never_stored(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m','tokens':'words'}");
    ASK(rig, "{'op':'observe','model':'m','stream':'s','text':'say the'}");
    ASK(rig, "{'op':'observe','model':'m','stream':'s','text':' magic zebr','learn':false,"
             "'producer':'p','seq':1,'checkpoint':'here'}");
    assert_false(rig_stores(rig, "magic") || rig_stores(rig, "zebr"));
    rig_snapshot(rig);
    assert_false(rig_stores(rig, "magic") || rig_stores(rig, "zebr"));
    rig_crash(rig);
    json_t *reply = ASK(rig, "{'op':'observe','model':'m','stream':'s','text':'go on ',"
                             "'producer':'p','seq':2}");
    assert_true(json_is_true(json_object_get(reply, "opened")));
    assert_int_equal(rig_bigram(rig, "say", "the"), 1);
    assert_int_equal(rig_bigram(rig, "the", "go"), 0);
    assert_int_equal(int_at(ASK(rig, "{'op':'info','model':'m'}"), "vocabulary"), 4);
}

static void a_passing_model_keeps_only_its_settings(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m','order':5,'persist':false}");
    ASK(rig, "{'op':'observe','model':'m','stream':'s','text':'fleeting thought'}");
    for (int round = 0; round < 2; round++, rig_snapshot(rig))
        assert_false(rig_stores(rig, "fleeting") || rig_stores(rig, "thought"));
    rig_crash(rig);
    json_t *info = ASK(rig, "{'op':'info','model':'m'}");
    assert_int_equal(int_at(info, "order"), 5);
    assert_int_equal(int_at(info, "observed"), 0);
}

static void a_full_disk_refuses_writes_and_answers_reads(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, "{'op':'observe','model':'m','text':'a b','producer':'p','seq':1}");
    rig->disk_full = true;
    REFUSED(rig, "io_error", "{'op':'observe','model':'m','text':'a b','producer':'p','seq':2}");
    REFUSED(rig, "io_error", "{'op':'observe','model':'m','text':'a b','producer':'p','seq':1}");
    ASK(rig, "{'op':'observe','model':'m','stream':'s','text':'a b','learn':false,'score':true}");
    assert_int_equal(rig_bigram(rig, "a", "b"), 1);
    rig->disk_full = false;
    ASK(rig, "{'op':'observe','model':'m','text':'a b','producer':'p','seq':2}");
    assert_int_equal(rig_bigram(rig, "a", "b"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(interleaved_requests_replay_to_the_same_model),
        rig_test(a_request_cut_short_by_a_crash_is_finished_once),
        rig_test(a_fit_is_recovered_as_it_came_out),
        rig_test(input_that_is_not_learned_is_never_stored),
        rig_test(a_passing_model_keeps_only_its_settings),
        rig_test(a_full_disk_refuses_writes_and_answers_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
