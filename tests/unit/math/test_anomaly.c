// The thresholds keep to their budget, and oddities last only if they keep coming.
#include "common/base/rng.h"
#include "daemon/math/anomaly/mix.h"
#include "daemon/math/anomaly/recurrence.h"
#include "daemon/math/anomaly/surprise.h"
#include "tests/unit/check.h"

enum { KINDS = 6, HOUR = 3600 * 1000 };

static struct mix *mix_of(const uint32_t counts[KINDS])
{
    static struct mix mix;
    symbol_id ids[MIX_EVENTS];
    size_t length = 0;
    for (symbol_id id = KINDS; id--;)
        for (uint32_t i = 0; i < counts[id]; i++)
            ids[length++] = id;
    mix_count(&mix, ids, length);
    return &mix;
}

#define MIX(...) mix_of((const uint32_t[KINDS]){__VA_ARGS__})

// Open, one to four tries, close.
static struct mixes *jobs(int count)
{
    struct mixes *mixes = mixes_new();
    for (int i = 0; i < count; i++)
        mixes_learn(mixes, MIX(1, 1 + (uint32_t)i % 4, 1));
    return mixes;
}

static void a_verdict_names_the_count_that_is_off(void **state)
{
    (void)state;
    struct mixes *mixes = jobs(4000);
    assert_false(mixes_judge(mixes, MIX(1, 3, 1), 0.001).unusual);
    struct mix_verdict verdict = mixes_judge(mixes, MIX(1, 30, 1), 0.001);
    assert_true(verdict.unusual && !verdict.only_lacks);
    assert_true(verdict.id == 1 && verdict.usual == 4 && verdict.found == 30);
    assert_near(verdict.bits, log2(4001), 1e-9);
    assert_near(mixes_share(mixes, 1, 4), 0.25, 1e-12);
    verdict = mixes_judge(mixes, MIX(1, 2), 0.001);
    assert_true(verdict.unusual && verdict.only_lacks && verdict.id == 2);
    mixes_free(mixes);
}

static void a_young_model_flags_only_what_is_far_off(void **state)
{
    (void)state;
    struct mixes *young = jobs(100), *old = jobs(4000);
    // From 4 tries to 6 is 1 - (2 + log2 5) / (2 + log2 7) = 0.10 apart; to 30 is 0.38.
    assert_true(mixes_judge(old, MIX(1, 6, 1), 0.001).unusual);
    assert_false(mixes_judge(young, MIX(1, 6, 1), 0.001).unusual);
    assert_true(mixes_judge(young, MIX(1, 30, 1), 0.001).unusual);
    mixes_free(young);
    mixes_free(old);
}

static void one_stray_sequence_does_not_make_its_event_normal(void **state)
{
    (void)state;
    struct mixes *mixes = jobs(4000);
    mixes_learn(mixes, MIX(1, 40, 1, 1));
    assert_true(mixes_judge(mixes, MIX(1, 41, 1, 1), 0.001).unusual);
    for (int i = 0; i < 10; i++)
        mixes_learn(mixes, MIX(1, 40, 1, 1));
    assert_false(mixes_judge(mixes, MIX(1, 41, 1, 1), 0.001).unusual);
    mixes_free(mixes);
}

static struct mix *random_mix(struct rng *rng)
{
    uint32_t counts[KINDS];
    for (size_t i = 0; i < KINDS; i++)
        counts[i] = (uint32_t)fmin(1 - 4 * log(1 - rng_uniform(rng)), 80);
    return mix_of(counts);
}

// Nearly every mix is new here, so the table overflows too.
static void false_alarms_keep_to_the_budget_after_a_reload(void **state)
{
    (void)state;
    struct rng rng = {1};
    struct mixes *mixes = mixes_new();
    for (int i = 0; i < 2 * MOST_MIXES; i++)
        mixes_learn(mixes, random_mix(&rng));
    struct writer writer = {0};
    mixes_save(mixes, &writer);
    struct mixes *loaded =
        mixes_load(&(struct reader){.rest = bytes_span(&writer.bytes)}, KINDS, 2);
    int alarms = 0;
    for (int i = 0; i < 2000; i++) {
        const struct mix *mix = random_mix(&rng);
        bool unusual = mixes_judge(mixes, mix, 0.05).unusual;
        assert_int_equal(mixes_judge(loaded, mix, 0.05).unusual, unusual);
        alarms += unusual;
    }
    assert_in_range(alarms, 0, 100);
    assert_true(mixes_judge(loaded, MIX(200, 0, 0, 0, 0, 200), 0.05).unusual);
    assert_true(mixes_bytes(mixes) < 1 << 20);
    ARRAY_FREE(writer.bytes);
    mixes_free(mixes);
    mixes_free(loaded);
}

static void the_threshold_rises_to_meet_the_budget(void **state)
{
    (void)state;
    struct surprise surprise = {0};
    struct rng rng = {2};
    int alerts = 0;
    assert_near(surprise_threshold(&surprise, 1.0 / 1024), 10, 0);
    for (int i = 0; i < 1000000; i++) {
        double bits = -2 * log2(1 - rng_uniform(&rng)); // 1 in 1,024 is past 20
        bool alert = bits > surprise_threshold(&surprise, 1.0 / 1024);
        alerts += alert && i >= 900000;
        if (alert)
            surprise_record_alert(&surprise, 1.0 / 1024);
        else
            surprise_record(&surprise, bits, 1.0 / 1024);
        surprise_allow(&surprise, 1.0 / 1024);
    }
    assert_in_range(alerts, 30, 100);
}

static void neither_a_burst_nor_a_wild_score_blinds_it(void **state)
{
    (void)state;
    struct surprise surprise = {0};
    for (int i = 0; i < 16; i++)
        surprise_record_alert(&surprise, 1.0 / 1024);
    assert_near(surprise_threshold(&surprise, 1.0 / 1024), 10, 0);
    surprise_record(&surprise, 60, 1.0 / 1024);
    assert_true(surprise_threshold(&surprise, 1.0 / 1024) < 12);
}

// How many times it must come, `gap` sequences or milliseconds apart, to last; 0 if it never does.
static int times_to_last(bool whole, uint64_t gap)
{
    struct recurrences *recurrences = recurrences_new();
    int times = 0;
    for (uint64_t i = 1; i < 1000 && !times; i++) {
        struct occurrence occurrence = {7, whole ? 0 : (int64_t)(i * gap), whole ? i * gap : 0,
                                        LEARN_ORDINARY};
        times = recurrences_note(recurrences, occurrence) == RECURRENCE_LASTING ? (int)i : 0;
    }
    recurrences_free(recurrences);
    return times;
}

static void only_what_keeps_coming_lasts(void **state)
{
    (void)state;
    assert_int_equal(times_to_last(false, 1), 40);
    assert_int_equal(times_to_last(false, 24 * (uint64_t)HOUR), 4);
    assert_int_equal(times_to_last(true, 1), 41);
    assert_int_equal(times_to_last(true, 100), 0);
}

static bool reports(struct recurrences *recurrences, uint64_t name, int64_t time, bool urgent,
                    uint64_t *held)
{
    struct occurrence occurrence = {name << 32, time, 0, LEARN_ORDINARY};
    recurrences_note(recurrences, occurrence);
    return recurrences_report(recurrences, occurrence, urgent, false, held);
}

static void repeats_and_floods_collapse(void **state)
{
    (void)state;
    struct recurrences *recurrences = recurrences_new();
    uint64_t held = 0;
    assert_true(reports(recurrences, 1, 0, false, &held));
    assert_false(reports(recurrences, 1, 1000, false, &held));
    assert_true(reports(recurrences, 1, (int64_t)2 * HOUR, false, &held));
    assert_int_equal(held, 1);
    int reported = 0;
    for (uint64_t name = 2; name < 100; name++)
        reported += reports(recurrences, name, (int64_t)4 * HOUR, false, &held);
    assert_int_equal(reported, 16);
    assert_true(reports(recurrences, 100, (int64_t)4 * HOUR, true, &held));
    recurrences_free(recurrences);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_names_the_count_that_is_off),
        cmocka_unit_test(a_young_model_flags_only_what_is_far_off),
        cmocka_unit_test(one_stray_sequence_does_not_make_its_event_normal),
        cmocka_unit_test(false_alarms_keep_to_the_budget_after_a_reload),
        cmocka_unit_test(the_threshold_rises_to_meet_the_budget),
        cmocka_unit_test(neither_a_burst_nor_a_wild_score_blinds_it),
        cmocka_unit_test(only_what_keeps_coming_lasts),
        cmocka_unit_test(repeats_and_floods_collapse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
