// Recovery: loads the records of a snapshot, and replays those of the journal.
#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/snapshot_record.h"
#include "daemon/engine/staged.h"
#include "daemon/engine/unloaded.h"

// Until the task is done or blocked, or has applied one more slice.
static enum task_state run_slice(struct task *task)
{
    uint64_t slices = task->slices;
    enum task_state state;
    while ((state = task_step(task)) == TASK_OFFLOAD ||
           (state == TASK_AGAIN && task->slices == slices))
        if (state == TASK_OFFLOAD)
            task_work(task);
    return state;
}

// Finishes the half-applied requests of one model, or of all if `entry` is NULL.
static void finish_replaying(struct engine *engine, const struct entry *entry)
{
    size_t kept = 0;
    ARRAY_EACH (task, engine->replaying) {
        if (entry && (*task)->entry != entry) {
            engine->replaying.items[kept++] = *task;
            continue;
        }
        task_run(*task);
        task_free(*task);
    }
    engine->replaying.count = kept;
}

static void replay_slice(struct engine *engine, uint64_t ticket)
{
    ARRAY_EACH (task, engine->replaying) {
        if ((*task)->ticket != ticket)
            continue;
        if (run_slice(*task) == TASK_DONE) {
            task_free(*task);
            *task = engine->replaying.items[--engine->replaying.count];
        }
        return;
    }
}

static bool replay_request(struct engine *engine, const struct record *record)
{
    // The task may outlive the record, so it gets a copy, with the frame first.
    size_t size = record->frame.size;
    char *copy = mem_new(size + record->resolved.size, 1);
    mem_move(copy, record->frame.data, size);
    mem_move(copy + size, record->resolved.data, record->resolved.size);
    struct task *task = task_new(engine, (struct span){copy, size}, record->time);
    task->own_frame = copy;
    task->resolved.rest = (struct span){copy + size, record->resolved.size};
    task->internal = task->replayed = true;
    task->format1 = record->format == 1;
    task->ticket = record->ticket;
    enum task_state state = run_slice(task);
    if (state == TASK_BLOCKED) { // the log is from a version that cut its slices elsewhere
        finish_replaying(engine, task->entry);
        state = run_slice(task);
    }
    if (state == TASK_AGAIN) {
        ARRAY_PUSH(engine->replaying, task);
        return true;
    }
    bool applied = task->status.code == STATUS_OK;
    task_free(task);
    return applied;
}

// The model that a request names; empty if it names none.
static struct span model_named(struct span frame)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object model;
    struct span name = span_of("");
    if (zone && unpack_field(frame, "model", zone, &model))
        object_span(&model, &name);
    msgpack_zone_free(zone);
    return name.size <= MAX_NAME_BYTES ? name : span_of("");
}

// Keeps a change that was refused, after the model as it was before that.
static void set_aside(struct engine *engine, struct span name, struct stored change)
{
    // The refusal itself may quote symbols, which must stay out of the daemon's messages.
    const char *cause = "this version refuses a change that is stored for it";
    struct entry *entry = registry_find(&engine->entries, name);
    if (entry) {
        struct writer writer = {0};
        finish_replaying(engine, entry);
        entry_save(engine, entry, &writer);
        catalog_remove(engine, entry);
        unloaded_add(engine, name, cause, (struct stored){STORED_MODEL, bytes_span(&writer.bytes)});
        ARRAY_FREE(writer.bytes);
    }
    unloaded_add(engine, name, cause, change);
}

// In these functions `salvaged` is NULL unless what cannot be applied is to be dropped.

static bool restore_request(struct engine *engine, struct span bytes, struct salvaged *salvaged)
{
    struct record record;
    bool applied = record_parse(bytes, &record) && replay_request(engine, &record);
    if (salvaged)
        ++*(applied ? &salvaged->requests : &salvaged->lost_requests);
    if (applied || salvaged)
        return true;
    struct span name = model_named(record.frame);
    if (name.size)
        set_aside(engine, name, (struct stored){STORED_CHANGE, bytes});
    return name.size;
}

static bool restore_change(struct engine *engine, struct stored change, struct salvaged *salvaged)
{
    struct record record;
    if (!record_parse(change.bytes, &record))
        return false;
    if (record.kind == RECORD_REQUEST)
        return restore_request(engine, change.bytes, salvaged);
    if (record.kind == RECORD_SLICE) {
        replay_slice(engine, record.ticket);
        return true;
    }
    byte_array whole = engine_join_piece(engine, &record);
    bool restored =
        record.kind != RECORD_LAST_PIECE || restore_request(engine, bytes_span(&whole), salvaged);
    ARRAY_FREE(whole);
    return restored;
}

static bool restore_model(struct engine *engine, struct stored record, struct salvaged *salvaged)
{
    struct span name;
    enum snapshot_kind kind;
    struct reader reader = snapshot_record_open(record.bytes, &name, &kind);
    if (reader.failed || kind != SNAPSHOT_MODEL || registry_find(&engine->entries, name) ||
        registry_find(&engine->unloaded, name))
        return false;
    bool loaded = entry_load(engine, name, &reader);
    if (salvaged)
        salvaged->models += loaded;
    else if (!loaded)
        unloaded_add(engine, name, "this version cannot read a part of it", record);
    return loaded || !salvaged;
}

static bool restore_one(struct engine *engine, struct stored record, struct salvaged *salvaged)
{
    return (record.kind == STORED_MODEL ? restore_model : restore_change)(engine, record, salvaged);
}

static bool restore(struct engine *engine, struct stored record, struct salvaged *salvaged)
{
    struct span name;
    enum snapshot_kind kind = SNAPSHOT_MODEL;
    struct reader reader = {0};
    if (record.kind == STORED_MODEL)
        reader = snapshot_record_open(record.bytes, &name, &kind);
    if (kind == SNAPSHOT_MODEL)
        return restore_one(engine, record, salvaged);
    if (kind == SNAPSHOT_REQUEST)
        return restore_change(engine, (struct stored){STORED_CHANGE, reader.rest}, salvaged);
    // A model that was set aside is tried again. The marks of its slices were not kept.
    bool whole = true;
    for (size_t left = read_count(&reader, 1); left && !reader.failed; left--) {
        whole &= restore_one(engine, stored_read(&reader), salvaged);
        finish_replaying(engine, NULL);
    }
    return whole && !reader.failed;
}

bool engine_restore(struct engine *engine, struct stored record)
{
    return restore(engine, record, NULL);
}

bool engine_salvage(struct engine *engine, struct stored record, struct salvaged *salvaged)
{
    return restore(engine, record, salvaged);
}

void engine_set_journal(struct engine *engine, struct journal journal)
{
    engine->journal = journal;
    engine_drop_staged(engine);
    finish_replaying(engine, NULL);
    engine->counters.requests = engine->counters.errors = 0;
}
