// A saved state folder of each format must always open, and give the answers that it gave then.
// The clock is set back to that day, or its streams and producers would have expired.
#include <dirent.h>
#include <stdio.h>

#include "proto/codec/pack.h"
#include "proto/codec/unpack.h"
#include "tests/unit/check.h"
#include "tests/unit/store/store_rig.h"

// Maps may have gained entries, and numbers may differ as they do between processors.
// NOLINTNEXTLINE(misc-no-recursion): replies nest four deep at most
static void assert_holds(const msgpack_object *actual, const msgpack_object *expected)
{
    double number, other;
    assert_non_null(actual);
    assert_int_equal(actual->type, expected->type);
    if (expected->type == MSGPACK_OBJECT_MAP) {
        for (uint32_t i = 0; i < expected->via.map.size; i++) {
            const msgpack_object_kv *entry = &expected->via.map.ptr[i];
            char key[64];
            snprintf(key, sizeof key, "%.*s", (int)entry->key.via.str.size, entry->key.via.str.ptr);
            assert_holds(object_get(actual, key), &entry->val);
        }
    } else if (expected->type == MSGPACK_OBJECT_ARRAY) {
        assert_int_equal(actual->via.array.size, expected->via.array.size);
        for (uint32_t i = 0; i < expected->via.array.size; i++)
            assert_holds(&actual->via.array.ptr[i], &expected->via.array.ptr[i]);
    } else if (object_number(expected, &number) && object_number(actual, &other)) {
        assert_near(other, number, 1e-6);
    } else {
        assert_true(msgpack_object_equal(*actual, *expected));
    }
}

static void check_answer(struct rig *rig, const msgpack_object *pair, int64_t now,
                         msgpack_zone *zone)
{
    struct packer request = {0};
    pack_object(&request, &pair->via.array.ptr[0]);
    struct task *task = task_new(rig->engine, packer_span(&request), now);
    task_run(task);
    msgpack_object reply;
    assert_true(unpack_map(task_reply(task), zone, &reply, &rig->status));
    assert_int_equal(task_status(task)->code, STATUS_OK);
    assert_holds(&reply, &pair->via.array.ptr[1]);
    task_free(task);
    packer_free(&request);
}

static struct path copy_folder(const char *folder)
{
    struct path copy = scratch_new();
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        byte_array bytes = file_load(path_in(folder, entry->d_name).text);
        file_save(path_in(copy.text, entry->d_name).text, bytes_span(&bytes));
        ARRAY_FREE(bytes);
    }
    closedir(listing);
    return copy;
}

static void check_folder(const char *folder)
{
    struct path copy = copy_folder(folder);
    struct rig rig = rig_open(copy.text);
    if (!rig.store)
        fail_msg("%s", rig.status.message);
    byte_array bytes = file_load(path_in(folder, "answers.msgpack").text);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object saved;
    assert_true(unpack_map(bytes_span(&bytes), zone, &saved, &rig.status));
    const msgpack_object_array *answers = &object_get(&saved, "answers")->via.array;
    assert_true(answers->size > 0);
    for (uint32_t i = 0; i < answers->size; i++)
        check_answer(&rig, &answers->ptr[i], object_get(&saved, "time")->via.i64, zone);
    assert_true(rig_close(&rig));
    msgpack_zone_free(zone);
    ARRAY_FREE(bytes);
    scratch_free(&copy);
}

static void every_format_so_far_opens(void **state)
{
    (void)state;
    for (int format = 1; format <= STORAGE_FORMAT; format++) {
        char folder[64];
        snprintf(folder, sizeof folder, "formats/%d", format);
        check_folder(folder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_so_far_opens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
