// Timers, and the order in which unfinished tasks let each other go on.
#include "common/base/bounds.h"
#include "tests/unit/check.h"
#include "tests/unit/engine/engine_rig.h"

#define SECONDS INT64_C(1000)

static json_int_t open_streams(struct rig *rig)
{
    return int_at(ASK(rig, "{'op':'info','model':'m'}"), "streams");
}

static void an_idle_stream_expires_and_its_text_is_learned(void **state)
{
    struct rig *rig = *state;
    assert_true(engine_deadline(rig->engine) == INT64_MAX);
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, "{'op':'observe','model':'m','stream':'idle','text':'last word'}");
    ASK(rig, "{'op':'observe','model':'m','stream':'busy','text':'a '}");
    rig_wait(rig, (STREAM_IDLE_SECONDS - 1) * SECONDS);
    ASK(rig, "{'op':'observe','model':'m','stream':'busy','text':'b '}");
    assert_int_equal(open_streams(rig), 2);
    rig->disk_full = true;
    rig_wait(rig, 2 * SECONDS);
    assert_int_equal(open_streams(rig), 2);
    rig->disk_full = false;
    rig_wait(rig, 2 * SECONDS);
    rig_crash(rig);
    assert_int_equal(open_streams(rig), 1);
    assert_int_equal(rig_bigram(rig, "last", "word"), 1);
}

static void a_stream_outlasts_a_long_stop(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, "{'op':'observe','model':'m','stream':'s','text':'half a wo'}");
    rig->now += 3 * (STREAM_IDLE_SECONDS * SECONDS);
    rig_crash(rig);
    rig_wait(rig, 60 * SECONDS);
    assert_int_equal(open_streams(rig), 1);
    rig_wait(rig, 600 * SECONDS);
    assert_int_equal(open_streams(rig), 0);
}

static void a_producer_is_remembered_for_its_time(void **state)
{
    struct rig *rig = *state;
    const char *format = "{'op':'observe','model':'m','text':'a','producer':'p','seq':%d}";
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, format, 1);
    rig_wait(rig, (PRODUCER_IDLE_SECONDS - 1) * SECONDS);
    rig_snapshot(rig);
    rig_crash(rig);
    assert_int_equal(int_at(REFUSED(rig, "out_of_order", format, 3), "expected"), 2);
    rig_wait(rig, 2 * SECONDS);
    REFUSED(rig, "unknown_producer", format, 2);
    assert_true(engine_deadline(rig->engine) == INT64_MAX);
}

static void a_producer_with_a_checkpoint_is_kept_until_it_is_released(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, "{'op':'observe','model':'m','text':'a','producer':'p','seq':1,'checkpoint':'c'}");
    for (int round = 0; round < 2; round++, rig_snapshot(rig)) {
        rig_crash(rig);
        rig_wait(rig, 12 * (PRODUCER_IDLE_SECONDS * SECONDS));
        assert_int_equal(int_at(ASK(rig, "{'op':'producer','model':'m','producer':'p'}"), "seq"),
                         1);
    }
    ASK(rig, "{'op':'release','model':'m','producer':'p'}");
    assert_int_equal(int_at(ASK(rig, "{'op':'producer','model':'m','producer':'p'}"), "seq"), 0);
}

static void streams_expire_in_the_order_of_their_last_use(void **state)
{
    enum { STREAMS = 101 };
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m','states':0}");
    for (int i = 0; i < 2 * STREAMS; i++, rig->now += SECONDS)
        ASK(rig, "{'op':'observe','model':'m','stream':'s%d'}",
            (i < STREAMS ? i : i * 37) % STREAMS);
    rig_wait(rig, (STREAM_IDLE_SECONDS - STREAMS - 1) * SECONDS);
    for (int left = STREAMS; left >= 0; left--, rig_wait(rig, SECONDS))
        assert_int_equal(open_streams(rig), left);
}

static void an_abandoned_upload_is_dropped(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'upload','transfer':'t','size':1000000,'offset':0,'data':'abc'}");
    assert_true(engine_counters(rig->engine)->memory_bytes >= 1000000);
    rig_wait(rig, TRANSFER_IDLE_SECONDS * SECONDS);
    assert_int_equal(engine_counters(rig->engine)->memory_bytes, 0);
    REFUSED(rig, "not_found",
            "{'op':'upload','transfer':'t','size':1000000,'offset':3,'data':'d'}");
}

static struct task *start_long_observe(struct rig *rig, const char *stream)
{
    return rig_start(rig, "{'op':'observe','model':'m','stream':'%s','text':'a%*sb '}", stream,
                     200000, "");
}

static void a_long_request_holds_up_only_its_stream(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m'}");
    struct task *bulk = start_long_observe(rig, "s");
    assert_int_equal(rig_slice(bulk), TASK_AGAIN);
    ASK(rig, "{'op':'observe','model':'m','stream':'other','text':'x ','predict':1}");
    struct task *same = rig_start(rig, "{'op':'observe','model':'m','stream':'s','text':'c '}");
    assert_int_equal(task_step(same), TASK_BLOCKED);
    rig_finish(rig, bulk);
    rig_finish(rig, same);
    assert_int_equal(rig_bigram(rig, "b", "c"), 1);
}

static void a_drop_waits_for_input_and_ends_other_work(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, "{'op':'observe','model':'m','text':'a b a'}");
    struct task *bulk = start_long_observe(rig, "s");
    struct task *draw =
        rig_start(rig, "{'op':'generate','model':'m','length':99999,'using':'bigram'}");
    struct task *drop = rig_start(rig, "{'op':'drop','model':'m'}");
    assert_int_equal(rig_slice(bulk), TASK_AGAIN);
    assert_int_equal(task_step(draw), TASK_AGAIN);
    assert_int_equal(task_step(drop), TASK_BLOCKED);
    rig_expect(rig_finish(rig, bulk), NULL);
    rig_expect(rig_finish(rig, drop), NULL);
    ASK(rig, "{'op':'create','model':'m'}");
    rig_expect(rig_finish(rig, draw), "not_found");
}

static void a_snapshot_waits_for_locks_and_holds_back_only_longer_work(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m','states':0}");
    ASK(rig, "{'op':'create','model':'large','tokens':'chars'}");
    for (int i = 0; i < 3000; i++)
        ASK(rig, "{'op':'observe','model':'large','text':'%d %d'}", i * 7919, i * 104729);
    ASK(rig, "{'op':'create','model':'twin','tokens':'chars'}");
    struct task *bulk = start_long_observe(rig, "s");
    assert_int_equal(rig_slice(bulk), TASK_AGAIN);
    assert_true(engine_at_rest(rig->engine));
    struct task *forget = rig_start(rig, "{'op':'forget','model':'large','text':'7919'}");
    assert_int_equal(task_step(forget), TASK_OFFLOAD);
    engine_hold(rig->engine, true);
    assert_false(engine_at_rest(rig->engine));
    rig_expect(rig_finish(rig, bulk), NULL);
    ASK(rig, "{'op':'forget','model':'twin','text':'1'}");
    task_work(forget);
    rig_expect(rig_finish(rig, forget), NULL);
    assert_true(engine_at_rest(rig->engine));
    forget = rig_start(rig, "{'op':'forget','model':'m','text':'a'}");
    assert_int_equal(task_step(forget), TASK_BLOCKED);
    ASK(rig, "{'op':'observe','model':'m','stream':'keys','text':'x'}");
    engine_hold(rig->engine, false);
    rig_expect(rig_finish(rig, forget), NULL);
}

static void a_snapshot_does_not_wait_for_an_export(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m','tokens':'chars'}");
    for (int i = 0; i < 3000; i++)
        ASK(rig, "{'op':'observe','model':'m','text':'%d %d'}", i * 7919, i * 104729);
    json_int_t pairs = rig_bigram(rig, "7", "9");
    struct task *export = rig_start(rig, "{'op':'export','model':'m','format':'arpa'}");
    assert_int_equal(task_step(export), TASK_OFFLOAD);
    assert_true(engine_at_rest(rig->engine));
    rig_snapshot(rig);
    struct task *change = rig_start(rig, "{'op':'observe','model':'m','text':'79'}");
    assert_int_equal(task_step(change), TASK_BLOCKED);
    task_work(export);
    rig_expect(rig_finish(rig, export), NULL);
    rig_expect(rig_finish(rig, change), NULL);
    rig_crash(rig);
    assert_int_equal(rig_bigram(rig, "7", "9"), pairs + 1);
}

static void a_fit_that_is_sent_again_is_done_once(void **state)
{
    struct rig *rig = *state;
    const char *format = "{'op':'fit','model':'m','text':'a b b a a a b','iterations':1,"
                         "'producer':'p','seq':%d}";
    ASK(rig, "{'op':'create','model':'m','states':2}");
    struct task *overtaken = rig_start(rig, format, 1);
    assert_int_equal(task_step(overtaken), TASK_OFFLOAD);
    assert_non_null(json_object_get(ASK(rig, format, 1), "log_probs"));
    json_t *fitted = json_object_get(ASK(rig, "{'op':'parameters','model':'m'}"), "hmm");
    task_work(overtaken);
    assert_non_null(json_object_get(rig_finish(rig, overtaken), "duplicate"));
    rig_crash(rig);
    assert_non_null(json_object_get(ASK(rig, format, 1), "duplicate"));
    json_t *after = json_object_get(ASK(rig, "{'op':'parameters','model':'m'}"), "hmm");
    assert_true(json_equal(fitted, after));
    REFUSED(rig, "out_of_order", format, 3);
    assert_non_null(json_object_get(ASK(rig, format, 2), "log_probs"));
}

static void the_work_of_a_client_that_has_gone_is_given_up_unless_it_is_a_change(void **state)
{
    struct rig *rig = *state;
    ASK(rig, "{'op':'create','model':'m'}");
    ASK(rig, "{'op':'observe','model':'m','text':'b c b'}");
    struct task *tasks[] = {
        start_long_observe(rig, "s"),
        rig_start(rig, "{'op':'generate','model':'m','length':99999,'using':'bigram'}")};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        assert_int_equal(rig_slice(tasks[i]), TASK_AGAIN);
        task_abandon(tasks[i]);
    }
    rig_expect(rig_finish(rig, tasks[0]), NULL);
    rig_expect(rig_finish(rig, tasks[1]), "unavailable");
    assert_int_equal(rig_bigram(rig, "a", "b"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(an_idle_stream_expires_and_its_text_is_learned),
        rig_test(a_stream_outlasts_a_long_stop),
        rig_test(a_producer_is_remembered_for_its_time),
        rig_test(a_producer_with_a_checkpoint_is_kept_until_it_is_released),
        rig_test(streams_expire_in_the_order_of_their_last_use),
        rig_test(an_abandoned_upload_is_dropped),
        rig_test(a_long_request_holds_up_only_its_stream),
        rig_test(a_drop_waits_for_input_and_ends_other_work),
        rig_test(a_snapshot_waits_for_locks_and_holds_back_only_longer_work),
        rig_test(a_snapshot_does_not_wait_for_an_export),
        rig_test(a_fit_that_is_sent_again_is_done_once),
        rig_test(the_work_of_a_client_that_has_gone_is_given_up_unless_it_is_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
