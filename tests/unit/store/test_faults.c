// A failure, a kill and a power cut at each write, sync, rename, truncation and deletion.
#include "tests/unit/check.h"
#include "tests/unit/store/disk.h"
#include "tests/unit/store/store_rig.h"

enum { BATCHES = 9, LARGE_BATCH = 4 };

// Symbols in the model: those sent, those said to be written, and those said to be on disk.
static int64_t sent, written, synced;
static int io_errors;

static size_t batch_size(uint64_t seq)
{
    return seq == LARGE_BATCH ? 100 : seq;
}

static bool is_whole_batches(int64_t symbols)
{
    for (uint64_t seq = 1; symbols > 0; seq++)
        symbols -= (int64_t)batch_size(seq);
    return symbols == 0;
}

static void check_crashes(void)
{
    for (enum crash crash = 0; crash < CRASH_KINDS; crash++) {
        struct path copy = scratch_new();
        disk_crash(crash, copy.text);
        struct rig rig = rig_open(copy.text);
        if (!rig.store)
            fail_msg("crash %d before call %d: %s", crash, disk.calls, rig.status.message);
        int64_t observed = rig_observed(&rig, "m");
        observed = MAX(observed, 0);
        assert_in_range(observed, crash == CRASH_KILL ? written : synced, sent);
        assert_true(is_whole_batches(observed));
        assert_true(rig_close(&rig));
        scratch_free(&copy);
    }
}

// As the daemon does it: a failure is reported, and only a later snapshot mends it.
static bool acknowledge(struct rig *rig, enum durability durability)
{
    uint64_t ticket = store_ticket(rig->store, durability);
    store_flush(rig->store);
    if (durability == DURABILITY_SYNCED && store_sync_wanted(rig->store)) {
        store_sync_begin(rig->store);
        store_sync_work(rig->store);
        store_sync_end(rig->store);
    }
    return store_reached(rig->store, durability, ticket);
}

static bool try_batch(struct rig *rig, uint64_t seq)
{
    enum durability durability = seq % 3 ? DURABILITY_SYNCED : DURABILITY_WRITTEN;
    if (!rig_create(rig, "m") || !rig_observe(rig, "m", batch_size(seq), seq)) {
        assert_int_equal(rig->status.code, STATUS_IO_ERROR);
        return false;
    }
    if (!acknowledge(rig, durability))
        return false;
    written = sent;
    synced = durability == DURABILITY_SYNCED ? sent : synced;
    return true;
}

static void finish_batch(struct rig *rig, uint64_t seq)
{
    while (!try_batch(rig, seq)) {
        io_errors++;
        assert_non_null(store_failure(rig->store));
        assert_true(rig_observed(rig, "m") >= written - !written);
        store_commit(rig->store, DURABILITY_PURGED, &rig->status);
    }
}

static void send_batch(struct rig *rig, uint64_t seq)
{
    sent += (int64_t)batch_size(seq);
    finish_batch(rig, seq);
}

static void send_during_snapshot(struct rig *rig, uint64_t seq)
{
    store_snapshot_prepare(rig->store);
    assert_true(store_snapshot_take(rig->store, false));
    sent += (int64_t)batch_size(seq);
    try_batch(rig, seq);
    store_snapshot_install(rig->store);
    store_snapshot_end(rig->store);
    finish_batch(rig, seq);
}

static struct rig open_stubbornly(const char *folder)
{
    struct rig rig = rig_open(folder);
    for (; !rig.store; rig = rig_open(folder)) {
        assert_int_equal(rig.status.code, STATUS_IO_ERROR);
        assert_null(strstr(rig.status.message, "salvage"));
        rig_close(&rig);
        io_errors++;
    }
    return rig;
}

// Returns how many calls it made.
static int run_workload(struct disk faults)
{
    struct path folder = scratch_new();
    sent = written = synced = 0;
    disk_watch(folder.text);
    disk = faults;
    struct rig rig = open_stubbornly(folder.text);
    for (uint64_t seq = 1; seq <= BATCHES; seq++) {
        (seq == 4 || seq == 7 ? send_during_snapshot : send_batch)(&rig, seq);
        if (seq != 5)
            continue;
        rig_close(&rig);
        rig = open_stubbornly(folder.text);
    }
    if (rig_close(&rig))
        synced = sent;
    int calls = disk.calls;
    disk = (struct disk){.before_call = check_crashes};
    rig = rig_open(folder.text);
    assert_int_equal(rig_observed(&rig, "m"), sent);
    assert_true(rig_close(&rig));
    disk_unwatch();
    scratch_free(&folder);
    return calls;
}

static void a_crash_at_any_call_loses_nothing_acknowledged(void **state)
{
    (void)state;
    assert_true(run_workload((struct disk){.before_call = check_crashes}) > 50);
}

// The calls that follow a failure are the ones that no other test reaches.
static void check_crashes_after_failure(void)
{
    if (disk.calls > disk.first_failure && disk.calls < disk.first_failure + 20 &&
        disk.calls % 4 == disk.first_failure / 4 % 4)
        check_crashes();
}

static void a_failure_at_any_call_loses_and_doubles_nothing(void **state)
{
    (void)state;
    int calls = run_workload((struct disk){0});
    io_errors = 0;
    for (int call = 0; call < calls; call++)
        run_workload((struct disk){
            .first_failure = call, .failures = 1, .before_call = check_crashes_after_failure});
    assert_true(io_errors > calls / 2);
}

static void a_disk_that_stays_broken_for_a_while_does_no_harm(void **state)
{
    (void)state;
    int calls = run_workload((struct disk){0});
    for (int call = 0; call < calls; call++)
        run_workload((struct disk){.first_failure = call, .failures = 12});
}

// The kernel reports a lost page once, and then holds it as clean.
static void a_failed_sync_is_not_made_good_by_another(void **state)
{
    (void)state;
    struct path folder = scratch_new();
    disk_watch(folder.text);
    struct rig rig = rig_open(folder.text);
    assert_true(rig_create(&rig, "m") && acknowledge(&rig, DURABILITY_WRITTEN));
    disk = (struct disk){.failures = 1};
    assert_false(acknowledge(&rig, DURABILITY_SYNCED));
    assert_false(acknowledge(&rig, DURABILITY_SYNCED));
    assert_true(rig_close(&rig));
    disk_unwatch();
    scratch_free(&folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_at_any_call_loses_nothing_acknowledged),
        cmocka_unit_test(a_failure_at_any_call_loses_and_doubles_nothing),
        cmocka_unit_test(a_disk_that_stays_broken_for_a_while_does_no_harm),
        cmocka_unit_test(a_failed_sync_is_not_made_good_by_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
