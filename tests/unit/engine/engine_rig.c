#include "tests/unit/engine/engine_rig.h"

#include "proto/codec/pack.h"
#include "proto/codec/unpack.h"
#include "tests/unit/check.h"

static bool journal_is_ready(void *context, struct status *status)
{
    return !((struct rig *)context)->disk_full || FAIL(status, IO_ERROR, "the disk is full");
}

static void journal_append(void *context, struct span head, struct span body)
{
    struct rig *rig = context;
    byte_array record = {0};
    bytes_append(&record, head);
    bytes_append(&record, body);
    ARRAY_PUSH(rig->records, record);
}

void rig_crash(struct rig *rig)
{
    engine_free(rig->engine);
    rig->engine = engine_new((size_t)1 << 34, rig->now);
    ARRAY_EACH (part, rig->snapshot)
        assert_true(engine_restore(rig->engine, (struct stored){STORED_MODEL, bytes_span(part)}));
    ARRAY_EACH (record, rig->records)
        assert_true(
            engine_restore(rig->engine, (struct stored){STORED_CHANGE, bytes_span(record)}));
    engine_set_journal(rig->engine, (struct journal){journal_is_ready, journal_append, rig});
}

static void empty_storage(struct rig *rig)
{
    ARRAY_EACH (record, rig->records)
        ARRAY_FREE(*record);
    ARRAY_EACH (part, rig->snapshot)
        ARRAY_FREE(*part);
    ARRAY_FREE(rig->records);
    ARRAY_FREE(rig->snapshot);
}

void rig_snapshot(struct rig *rig)
{
    assert_true(engine_at_rest(rig->engine));
    empty_storage(rig);
    engine_snapshot_begin(rig->engine);
    engine_snapshot_end(rig->engine);
    struct writer writer = {0};
    for (size_t at = 0; engine_save_record(rig->engine, &at, &writer); writer = (struct writer){0})
        ARRAY_PUSH(rig->snapshot, writer.bytes);
}

bool rig_stores(const struct rig *rig, const char *text)
{
    bool found = false;
    ARRAY_EACH (record, rig->records)
        found |= memmem(record->items, record->count, text, strlen(text)) != NULL;
    ARRAY_EACH (part, rig->snapshot)
        found |= memmem(part->items, part->count, text, strlen(text)) != NULL;
    return found;
}

int rig_setup(void **state)
{
    struct rig *rig = *state = NEW(struct rig);
    rig->now = INT64_C(1800000000000);
    rig_crash(rig);
    return 0;
}

int rig_teardown(void **state)
{
    struct rig *rig = *state;
    engine_free(rig->engine);
    empty_storage(rig);
    ARRAY_EACH (frame, rig->frames)
        free(*frame);
    ARRAY_EACH (reply, rig->replies)
        json_decref(*reply);
    ARRAY_FREE(rig->frames);
    ARRAY_FREE(rig->replies);
    free(rig);
    return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a test's request
static void pack_json(struct packer *packer, json_t *json)
{
    const char *key;
    json_t *item;
    size_t index;
    if (json_is_object(json)) {
        pack_map(packer, json_object_size(json));
        json_object_foreach (json, key, item) {
            pack_string(packer, key);
            pack_json(packer, item);
        }
    } else if (json_is_array(json)) {
        pack_array(packer, json_array_size(json));
        json_array_foreach (json, index, item)
            pack_json(packer, item);
    } else if (json_is_string(json)) {
        pack_string(packer, json_string_value(json));
    } else if (json_is_integer(json)) {
        pack_int(packer, json_integer_value(json));
    } else if (json_is_real(json)) {
        pack_real(packer, json_real_value(json));
    } else if (json_is_null(json)) {
        pack_nil(packer);
    } else {
        pack_bool(packer, json_is_true(json));
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a reply
static json_t *json_of(const msgpack_object *object)
{
    struct span text;
    json_t *json = NULL;
    if (object_span(object, &text))
        return json_stringn_nocheck(text.data, text.size);
    if (object->type == MSGPACK_OBJECT_MAP) {
        json = json_object();
        for (uint32_t i = 0; i < object->via.map.size; i++)
            if (object_span(&object->via.map.ptr[i].key, &text))
                json_object_setn_new(json, text.data, text.size,
                                     json_of(&object->via.map.ptr[i].val));
    } else if (object->type == MSGPACK_OBJECT_ARRAY) {
        json = json_array();
        for (uint32_t i = 0; i < object->via.array.size; i++)
            json_array_append_new(json, json_of(&object->via.array.ptr[i]));
    } else if (object->type == MSGPACK_OBJECT_FLOAT64) {
        json = json_real(object->via.f64);
    } else if (object->type == MSGPACK_OBJECT_BOOLEAN) {
        json = json_boolean(object->via.boolean);
    } else if (object->type != MSGPACK_OBJECT_NIL) {
        json = json_integer(object->via.i64);
    }
    return json ? json : json_null();
}

struct task *rig_start(struct rig *rig, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&text, format, arguments) > 0);
    va_end(arguments);
    for (char *mark = text; (mark = strchr(mark, '\''));)
        *mark = '"';
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    struct packer packer = {0};
    pack_json(&packer, json);
    json_decref(json);
    free(text);
    ARRAY_PUSH(rig->frames, packer.buffer.data);
    return task_new(rig->engine, packer_span(&packer), rig->now);
}

static json_t *take_reply(struct rig *rig, struct task *task)
{
    struct status status;
    msgpack_object reply;
    msgpack_zone *zone = msgpack_zone_new(4096);
    assert_true(unpack_map(task_reply(task), zone, &reply, &status));
    ARRAY_PUSH(rig->replies, json_of(&reply));
    msgpack_zone_free(zone);
    task_free(task);
    return rig->replies.items[rig->replies.count - 1];
}

enum task_state rig_slice(struct task *task)
{
    enum task_state state;
    while ((state = task_step(task)) == TASK_OFFLOAD)
        task_work(task);
    return state;
}

json_t *rig_finish(struct rig *rig, struct task *task)
{
    for (enum task_state state; (state = task_step(task)) != TASK_DONE;) {
        assert_int_not_equal(state, TASK_BLOCKED);
        if (state == TASK_OFFLOAD)
            task_work(task);
    }
    return take_reply(rig, task);
}

json_t *rig_expect(json_t *reply, const char *code)
{
    const json_t *error = json_object_get(reply, "error");
    const char *found = error ? json_string_value(json_object_get(error, "code")) : "ok";
    if (strcmp(found, code ? code : "ok") != 0)
        fail_msg("the reply is %s", json_dumps(reply, 0));
    return reply;
}

void rig_wait(struct rig *rig, int64_t milliseconds)
{
    rig->now += milliseconds;
    for (int calls = 0; engine_deadline(rig->engine) <= rig->now; calls++) {
        struct task *task = engine_due_task(rig->engine, rig->now);
        if (task)
            rig_finish(rig, task);
        assert_true(calls < 100000);
    }
}

json_int_t int_at(const json_t *reply, const char *key)
{
    assert_true(json_is_integer(json_object_get(reply, key)));
    return json_integer_value(json_object_get(reply, key));
}

json_int_t rig_bigram(struct rig *rig, const char *from, const char *to)
{
    json_t *next =
        json_object_get(ASK(rig, "{'op':'counts','model':'m','symbol':'%s'}", from), "next");
    json_t *entry;
    size_t index;
    json_array_foreach (next, index, entry)
        if (strcmp(json_string_value(json_object_get(entry, "symbol")), to) == 0)
            return int_at(entry, "count");
    return 0;
}
