// Text that `erase` took back leaves the files in time, on a simulated clock.
#include <dirent.h>

#include "common/base/bounds.h"
#include "proto/codec/pack.h"
#include "tests/unit/check.h"
#include "tests/unit/store/store_rig.h"

#define SLIP "mistyped"
enum { ERASED_AT = 1000, LIMIT = ERASED_AT + ERASED_TEXT_SECONDS * 1000 };

static void type(struct rig *rig, const char *text, size_t erase, int64_t now)
{
    struct packer request = {0};
    struct map map = map_begin(&request);
    pack_string(map_key(&map, "op"), "observe");
    pack_string(map_key(&map, "model"), "m");
    pack_string(map_key(&map, "stream"), "s");
    pack_string(map_key(&map, "text"), text);
    pack_uint(map_key(&map, "erase"), erase);
    struct task *task = task_new(rig->engine, packer_span(&request), now);
    task_run(task);
    assert_int_equal(task_status(task)->code, STATUS_OK);
    store_follow(rig->store, task, now);
    assert_true(store_commit(rig->store, DURABILITY_SYNCED, &rig->status));
    task_free(task);
    packer_free(&request);
}

static bool holds_slip(const struct path *folder)
{
    bool found = false;
    DIR *listing = opendir(folder->text);
    assert_non_null(listing);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        byte_array bytes = file_load(path_in(folder->text, entry->d_name).text);
        found |= memmem(bytes_span(&bytes).data, bytes.count, SLIP, strlen(SLIP)) != NULL;
        ARRAY_FREE(bytes);
    }
    if (listing)
        closedir(listing);
    return found;
}

static struct rig open_and_erase(const struct path *folder, bool from_snapshot)
{
    struct rig rig = rig_open(folder->text);
    assert_true(rig_create(&rig, "m"));
    type(&rig, "kept " SLIP, 0, 0);
    if (from_snapshot)
        assert_true(store_commit(rig.store, DURABILITY_PURGED, &rig.status));
    assert_true(engine_snapshot_deadline(rig.engine) == INT64_MAX);
    type(&rig, "", strlen(SLIP), ERASED_AT);
    assert_true(holds_slip(folder));
    return rig;
}

static void later_erasures_do_not_put_the_snapshot_off(void **state)
{
    (void)state;
    for (int from_snapshot = 0; from_snapshot < 2; from_snapshot++) {
        struct path folder = scratch_new();
        struct rig rig = open_and_erase(&folder, from_snapshot);
        for (int64_t now = ERASED_AT; now < LIMIT; now += 30000)
            type(&rig, "x", 1, now);
        assert_false(holds_slip(&folder));
        assert_in_range(engine_counters(rig.engine)->snapshots - (uint64_t)from_snapshot, 1, 2);
        assert_true(rig_close(&rig));
        scratch_free(&folder);
    }
}

static void an_idle_store_has_a_deadline(void **state)
{
    (void)state;
    struct path folder = scratch_new();
    struct rig rig = open_and_erase(&folder, false);
    int64_t deadline = engine_snapshot_deadline(rig.engine);
    assert_true(deadline < LIMIT);
    store_follow(rig.store, NULL, deadline);
    assert_false(holds_slip(&folder));
    assert_true(engine_snapshot_deadline(rig.engine) == INT64_MAX);
    assert_true(rig_close(&rig));
    scratch_free(&folder);
}

static void closing_does_not_wait_for_the_deadline(void **state)
{
    (void)state;
    struct path folder = scratch_new();
    struct rig rig = open_and_erase(&folder, false);
    assert_true(rig_close(&rig));
    assert_false(holds_slip(&folder));
    scratch_free(&folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_erasures_do_not_put_the_snapshot_off),
        cmocka_unit_test(an_idle_store_has_a_deadline),
        cmocka_unit_test(closing_does_not_wait_for_the_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
