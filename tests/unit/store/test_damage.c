// Telling a torn tail from damage, and salvaging the rest.
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/framing.h"
#include "daemon/store/salvage.h"
#include "tests/unit/check.h"
#include "tests/unit/store/store_rig.h"

static const char snapshot[] = "snapshot-000002", newest_log[] = "log-000002";
static struct path folder;

// The snapshot holds `first` with 1 symbol and `second` with 2. The log adds 4, 8 and 16 to the
// second, and all of it is synced.
static int make_folder(void **state)
{
    (void)state;
    folder = scratch_new();
    struct rig rig = rig_open(folder.text);
    assert_true(rig_create(&rig, "first") && rig_observe(&rig, "first", 1, 0));
    assert_true(rig_create(&rig, "second") && rig_observe(&rig, "second", 2, 0));
    store_snapshot_prepare(rig.store);
    assert_true(store_snapshot_take(rig.store, true));
    for (size_t count = 4; count <= 16; count *= 2)
        assert_true(rig_observe(&rig, "second", count, 0));
    store_snapshot_install(rig.store);
    store_snapshot_end(rig.store);
    assert_null(store_failure(rig.store));
    assert_true(rig_close(&rig));
    return 0;
}

static int remove_folder(void **state)
{
    (void)state;
    scratch_free(&folder);
    return 0;
}

static byte_array load(const char *name)
{
    return file_load(path_in(folder.text, name).text);
}

static void save(const char *name, struct span bytes)
{
    file_save(path_in(folder.text, name).text, bytes);
}

static void assert_observed(int64_t first, int64_t second)
{
    struct rig rig = rig_open(folder.text);
    assert_non_null(rig.store);
    assert_int_equal(rig_observed(&rig, "first"), first);
    assert_int_equal(rig_observed(&rig, "second"), second);
    assert_true(rig_close(&rig));
}

static void assert_refused(const char *name, const char *words)
{
    struct rig rig = rig_open(folder.text);
    assert_null(rig.store);
    assert_non_null(strstr(rig.status.message, name));
    assert_non_null(strstr(rig.status.message, words));
    bool newer = strstr(rig.status.message, "newer format");
    assert_int_equal(strstr(rig.status.message, "nextsym salvage --state /") == NULL, newer);
    rig_close(&rig);
}

static void assert_refused_and_kept(const char *name, struct span bytes)
{
    save(name, bytes);
    assert_refused(name, "");
    byte_array after = load(name);
    assert_true(span_equal(bytes_span(&after), bytes));
    ARRAY_FREE(after);
}

static void any_flipped_bit_or_lost_end_stops_the_start(void **state)
{
    (void)state;
    const char *names[] = {snapshot, newest_log};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        byte_array bytes = load(names[i]);
        for (size_t at = 0; at < bytes.count; at++) {
            char sound = bytes.items[at];
            assert_refused_and_kept(names[i], (struct span){bytes.items, at});
            bytes.items[at] = (char)(sound ^ 1 << at % 8);
            assert_refused_and_kept(names[i], bytes_span(&bytes));
            bytes.items[at] = sound;
        }
        save(names[i], bytes_span(&bytes));
        ARRAY_FREE(bytes);
    }
    assert_observed(1, 30);
}

static void a_tail_torn_anywhere_is_dropped_and_the_log_goes_on(void **state)
{
    (void)state;
    struct rig rig = rig_open(folder.text);
    byte_array synced = load(newest_log);
    assert_true(rig_observe(&rig, "first", 2, 0));
    assert_true(store_commit(rig.store, DURABILITY_WRITTEN, &rig.status));
    byte_array whole = load(newest_log);
    rig_close(&rig);
    for (size_t size = synced.count; size <= whole.count; size++) {
        save(newest_log, (struct span){whole.items, size});
        rig = rig_open(folder.text);
        assert_true(rig.store && rig_observe(&rig, "first", 4, 0) && rig_close(&rig));
        assert_observed(size == whole.count ? 7 : 5, 30);
    }
    ARRAY_FREE(synced);
    ARRAY_FREE(whole);
}

static void a_missing_file_is_named(void **state)
{
    (void)state;
    const char *names[] = {snapshot, newest_log};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        byte_array bytes = load(names[i]);
        remove(path_in(folder.text, names[i]).text);
        assert_refused(names[i], "is missing");
        save(names[i], bytes_span(&bytes));
        ARRAY_FREE(bytes);
    }
}

static void a_newer_format_is_refused_by_salvage_too(void **state)
{
    (void)state;
    byte_array bytes = load(snapshot);
    bytes.items[8] = STORAGE_FORMAT + 1;
    save(snapshot, bytes_span(&bytes));
    assert_refused(snapshot, "newer format");

    struct engine *engine = engine_new(1 << 30, 0);
    struct salvage salvage;
    struct status status;
    assert_false(folder_salvage(folder.text, engine, &salvage, &status));
    assert_non_null(strstr(status.message, "newer format"));
    engine_free(engine);
    bytes.items[8] = STORAGE_FORMAT;
    save(snapshot, bytes_span(&bytes));
    assert_observed(1, 30);
    ARRAY_FREE(bytes);
}

// Damages the record that is the first to hold `text`.
static struct salvage damage_and_salvage(const char *name, const char *text)
{
    byte_array bytes = load(name);
    char *found = memmem(bytes.items, bytes.count, text, strlen(text));
    assert_non_null(found);
    *found ^= 1;
    save(name, bytes_span(&bytes));
    struct engine *engine = engine_new(1 << 30, 0);
    struct salvage salvage;
    struct status status;
    assert_true(folder_salvage(folder.text, engine, &salvage, &status));
    engine_free(engine);
    byte_array original = file_load(path_in(salvage.originals, name).text);
    assert_true(span_equal(bytes_span(&original), bytes_span(&bytes)));
    assert_true(salvage.lost_bytes > 0);
    ARRAY_FREE(original);
    ARRAY_FREE(bytes);
    return salvage;
}

static void salvage_loses_only_the_damaged_request(void **state)
{
    (void)state;
    assert_int_equal(damage_and_salvage(newest_log, "second").read.lost_requests, 0);
    assert_observed(1, 26);
}

static void salvage_loses_only_the_damaged_model(void **state)
{
    (void)state;
    damage_and_salvage(snapshot, "first");
    assert_observed(-1, 30);
}

static void salvage_outlives_a_damaged_header(void **state)
{
    (void)state;
    byte_array bytes = load(newest_log);
    memset(bytes.items, 0, HEADER_BYTES);
    save(newest_log, bytes_span(&bytes));
    ARRAY_FREE(bytes);
    damage_and_salvage(snapshot, "first");
    assert_observed(-1, 30);
}

static void only_reading_changes_no_file(void **state)
{
    (void)state;
    const char *names[] = {snapshot, newest_log};
    struct stat before[COUNT_OF(names)], after;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(stat(path_in(folder.text, names[i]).text, &before[i]), 0);
    assert_observed(1, 30);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(stat(path_in(folder.text, names[i]).text, &after), 0);
        assert_memory_equal(&after.st_mtim, &before[i].st_mtim, sizeof after.st_mtim);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_flipped_bit_or_lost_end_stops_the_start),
        TEST(a_tail_torn_anywhere_is_dropped_and_the_log_goes_on),
        TEST(a_missing_file_is_named),
        TEST(a_newer_format_is_refused_by_salvage_too),
        TEST(salvage_loses_only_the_damaged_request),
        TEST(salvage_loses_only_the_damaged_model),
        TEST(salvage_outlives_a_damaged_header),
        TEST(only_reading_changes_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
