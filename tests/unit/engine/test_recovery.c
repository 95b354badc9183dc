// A snapshot and the journal after it give the same engine again, whatever was interleaved.
#include <stdio.h>

#include "common/base/rng.h"
#include "tests/unit/check.h"
#include "tests/unit/engine/engine_rig.h"

enum { CLIENTS = 3, TURNS = 80, ROUNDS = 4, SEEDS = 2 };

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

// Lines of a few jobs and programs, some with a stack trace.
static char *random_log(struct rng *rng, size_t size)
{
    static const char *const messages[] = {"started", "read 12 blocks",
                                           "ERROR failed with status 3", "finished",
                                           "crashed\\n\\tat a.B.c(B.java:1)"};
    byte_array text = {0};
    while (text.count < size) {
        char line[128];
        snprintf(line, sizeof line, "Jan  5 10:%02u:%02u host app%u[7]: job %u %s\\n",
                 rng_below(rng, 20), rng_below(rng, 60), rng_below(rng, 2), rng_below(rng, 5),
                 messages[rng_below(rng, COUNT_OF(messages))]);
        bytes_append(&text, span_of(line));
    }
    ARRAY_PUSH(text, '\0');
    return text.items;
}

// Counts around two levels, with a gap, an outlier or the end of a sequence now and then.
static char *random_numbers(struct rng *rng, size_t size)
{
    static const char *const rare[] = {"NA\\n", "\\n", "1e9\\n"};
    byte_array text = {0};
    while (text.count < size) {
        char line[16];
        snprintf(line, sizeof line, "%zu\\n", text.count / 100 % 2 * 20 + rng_below(rng, 9));
        bytes_append(&text, span_of(rng_below(rng, 40) ? line : rare[rng_below(rng, 3)]));
    }
    bytes_append(&text, span_of(rng_below(rng, 2) ? "1" : ""));
    ARRAY_PUSH(text, '\0');
    return text.items;
}

struct kind {
    const char *settings;
    char *(*text)(struct rng *rng, size_t size);
};

static struct task *random_observe(struct rig *rig, const struct kind *kind, struct rng *rng)
{
    static const char *const extras[] = {"",
                                         "",
                                         "",
                                         ",'end':true",
                                         ",'flush':true",
                                         ",'decode':true",
                                         ",'learn':false",
                                         ",'learn':false",
                                         ",'erase':2",
                                         ",'predict':3",
                                         ",'predict':2,'using':'hmm'",
                                         ",'score':true",
                                         ",'totals':true",
                                         ",'accept':true",
                                         ",'train':true",
                                         ",'ignore':'ERROR|a b'",
                                         ",'place':4000000000",
                                         ",'all':true"};
    static const char *const streams[] = {"'s0'", "'s1'", "'s2'", "'s3'", "null"};
    char *text = kind->text(rng, rng_below(rng, 12) ? rng_below(rng, 60) : 60000);
    struct task *task = rig_start(rig, "{'op':'observe','model':'m','stream':%s,'text':'%s'%s}",
                                  streams[rng_below(rng, COUNT_OF(streams))], text,
                                  extras[rng_below(rng, COUNT_OF(extras))]);
    free(text);
    return task;
}

// Some are refused, by some kinds of model or at some times, and must then change nothing.
static struct task *random_request(struct rig *rig, const struct kind *kind, struct rng *rng)
{
    static const char *const others[] = {
        "'op':'release','stream':'s0'",
        "'op':'release','stream':'s1','producer':'p'",
        "'op':'observe','stream':'s0'",
        "'op':'observe','stream':'s1','symbols':['a','b','c','a'],'keys':['k','l','k','m']",
        "'op':'observe','stream':'s1','symbols':['c','b'],'keys':['m','k'],'decode':true",
        "'op':'observe','stream':'s1','symbols':['b'],'keys':['k','l'],'lengths':[1,0],'end':true",
        "'op':'observe','stream':'s2','symbols':['a','b','c'],'lengths':[0,2,1]",
        "'op':'observe','stream':'s1','symbols':['a','b','a']",
        "'op':'observe','stream':'s2','text':'a b','labels':['x','y']",
        "'op':'observe','symbols':['a','c'],'labels':['x','z']",
        "'op':'observe','text':'a b','producer':'p','seq':1,'checkpoint':'c'",
        "'op':'observe','stream':'s3','text':'c','learn':false,'producer':'p','seq':2",
        "'op':'generate','length':2000,'using':'bigram'",
        "'op':'predict','stream':'s2','using':'hmm'",
        "'op':'score','text':'a b c'",
        "'op':'fit','sequences':[['a','b','b','a']],'iterations':2",
        "'op':'suggest','stream':'s1','prefix':'a','place':4000000000",
        "'op':'export'",
        "'op':'alerts','mute':'crashed|c'",
        "'op':'alerts','unmute':'crashed|c'",
        "'op':'alerts','accept':true,'number':2",
        "'op':'configure','budget':0.05",
    };
    static const char *const numeric[] = {
        "'op':'release','stream':'s0'",
        "'op':'observe','stream':'s1','values':[3,null,25,4],'keys':['k','l','k','m']",
        "'op':'observe','stream':'s1','values':[[3],[null]],'decode':true",
        "'op':'observe','stream':'s2','text':'2\\nNA\\n21','labels':['x','x','y']",
        "'op':'observe','values':[1,22,3],'labels':['x','z','x']",
        "'op':'fit','sequences':[[1,2,null,24,22,3],[4,5]]",
        "'op':'predict','stream':'s2'",
        "'op':'export'",
    };
    if (rng_below(rng, 3))
        return random_observe(rig, kind, rng);
    if (kind->text == random_numbers)
        return rig_start(rig, "{'model':'m',%s}", numeric[rng_below(rng, COUNT_OF(numeric))]);
    return rig_start(rig, "{'model':'m',%s}", others[rng_below(rng, COUNT_OF(others))]);
}

// Steps the task once, and returns it unless it is done.
static struct task *take_turn(struct task *task, int *succeeded)
{
    enum task_state state = task_step(task);
    if (state == TASK_OFFLOAD)
        task_work(task);
    if (state != TASK_DONE)
        return task;
    *succeeded += task_status(task)->code == STATUS_OK;
    task_free(task);
    return NULL;
}

static void run_clients(struct rig *rig, const struct kind *kind, struct rng *rng, bool snapshots)
{
    struct task *tasks[CLIENTS] = {0};
    int started = 0, succeeded = 0;
    for (int turn = 0; turn < TURNS || tasks[0] || tasks[1] || tasks[2]; turn++) {
        struct task **task = &tasks[rng_below(rng, CLIENTS)];
        if (!*task && turn < TURNS) {
            *task = random_request(rig, kind, rng);
            started++;
        }
        if (*task)
            *task = take_turn(*task, &succeeded);
        if (snapshots && engine_at_rest(rig->engine) && rng_below(rng, 16) == 0)
            rig_snapshot(rig); // perhaps in the middle of a request
    }
    assert_true(succeeded > started / 2);
}

// All that a snapshot would hold.
static byte_array state_of(const struct rig *rig)
{
    struct writer writer = {0};
    for (size_t at = 0; engine_save_record(rig->engine, &at, &writer);)
        continue;
    return writer.bytes;
}

static void check_recovery(struct rig *rig, const struct kind *kind, uint64_t seed)
{
    static const int64_t pauses[] = {1, 300, 400000, 100000000};
    struct rng rng = {seed};
    ASK(rig, "{'op':'create','model':'m',%s}", kind->settings);
    for (int round = 0; round < ROUNDS; round++) {
        run_clients(rig, kind, &rng, seed % 2 && round == 1);
        rig_wait(rig, pauses[rng_below(&rng, COUNT_OF(pauses))]);
        if (round == 0 && rng_below(&rng, 3) == 0)
            rig_snapshot(rig);
    }
    byte_array live = state_of(rig);
    rig_crash(rig);
    byte_array recovered = state_of(rig);
    if (!span_equal(bytes_span(&live), bytes_span(&recovered)))
        fail_msg("another state came back, with %s and seed %d", kind->settings, (int)seed);
    ARRAY_FREE(live);
    ARRAY_FREE(recovered);
    ASK(rig, "{'op':'drop','model':'m'}");
    assert_int_equal(engine_counters(rig->engine)->memory_bytes, 0);
    rig_snapshot(rig);
}

static void recovery_gives_the_live_state_byte_for_byte(void **state)
{
    static const struct kind kinds[] = {
        {"'states':3", random_text},
        {"'tokens':'words','states':2,'half_life':3000", random_text},
        {"'tokens':'chars','states':2,'order':3", random_text},
        {"'tokens':'bytes','states':0,'order':2", random_text},
        {"'tokens':'lines','states':2,'half_life':200", random_text},
        {"'states':2,'watch':true", random_text},
        {"'labelled':true,'half_life':5000", random_text},
        {"'skip_unknown':true,'hmm':{'states':['x','y'],'symbols':['a','b'],'start':[0.5,0.5],"
         "'transition':[[0.9,0.1],[0.2,0.8]],'emission':[[0.7,0.3],[0.4,0.6]]}",
         random_text},
        {"'states':2,'persist':false", random_text},
        {"'tokens':'numbers','states':3", random_numbers},
        {"'tokens':'numbers','emission':'poisson','states':2", random_numbers},
        {"'tokens':'numbers','labelled':true,'half_life':5000", random_numbers},
        {"'hmm':{'states':['x','y'],'start':[0.5,0.5],'transition':[[0.9,0.1],[0.2,0.8]],"
         "'means':[4,24],'variances':[9,9]}",
         random_numbers},
        {"'tokens':'log','states':2", random_text},
        {"'tokens':'log','states':2", random_log},
        {"'tokens':'log','states':0,'key':'job (.)','end_pattern':'finished'", random_log},
    };
    for (size_t i = 0; i < SEEDS * COUNT_OF(kinds); i++)
        check_recovery(*state, &kinds[i / SEEDS], i);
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
    assert_int_equal(rig_slice(task), TASK_AGAIN);
    assert_int_equal(rig_slice(task), TASK_AGAIN);
    rig_snapshot(rig);
    assert_int_equal(rig_slice(task), TASK_AGAIN);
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

static void resuming_a_stream_stores_none_of_its_unlearned_input(void **state)
{
    struct rig *rig = *state;
    static const char *const kinds[] = {"words", "chars", "lines", "log"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        ASK(rig, "{'op':'create','model':'%s','tokens':'%s'}", kinds[i], kinds[i]);
        ASK(rig, "{'op':'observe','model':'%s','stream':'s','text':'magic\\n zebra','learn':false}",
            kinds[i]);
        ASK(rig, "{'op':'observe','model':'%s','stream':'s','text':'go on'}", kinds[i]);
    }
    for (int round = 0; round < 2; round++, rig_snapshot(rig))
        assert_false(rig_stores(rig, "magic") || rig_stores(rig, "zebr"));
}

static void a_model_that_does_not_persist_keeps_only_its_settings(void **state)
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
        rig_test(recovery_gives_the_live_state_byte_for_byte),
        rig_test(a_request_cut_short_by_a_crash_is_finished_once),
        rig_test(a_fit_is_recovered_as_it_came_out),
        rig_test(input_that_is_not_learned_is_never_stored),
        rig_test(resuming_a_stream_stores_none_of_its_unlearned_input),
        rig_test(a_model_that_does_not_persist_keeps_only_its_settings),
        rig_test(a_full_disk_refuses_writes_and_answers_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
