#include "daemon/engine/journal.h"

#include "daemon/model/export_format.h"

// A record starts with one number for its kind and its format.
enum { KINDS_PER_FORMAT = 16 };
enum { PIECE_BYTES = 1 << 20 };

struct map frame_begin(struct packer *packer, enum op op, struct span model)
{
    struct map map = map_begin(packer);
    pack_string(map_key(&map, "op"), op_specs[op].name);
    pack_symbol(map_key(&map, "model"), model);
    return map;
}

// ---- What is recorded instead of the request. Each writes nothing if the request will do.

// The defaults are resolved, so that no later version can change them.
static void write_new_model(const struct task *task, struct change change, struct packer *frame)
{
    if (change.op == OP_import && change.added->settings.persist)
        return;
    struct writer model = {0};
    struct map map = frame_begin(frame, OP_import, task->request.model);
    export_write(change.added, false, &model);
    pack_bytes(map_key(&map, "data"), bytes_span(&model.bytes));
    ARRAY_FREE(model.bytes);
}

// Input that is not learned is left out, and only the request's other effects are kept.
static void write_observe(const struct task *task, struct change change, struct packer *frame)
{
    const struct request *request = &task->request;
    if (request->learn)
        return;
    struct map map = frame_begin(frame, change.op, request->model);
    pack_bool(map_key(&map, "learn"), false);
    if (GIVEN(request, stream)) {
        pack_symbol(map_key(&map, "stream"), request->stream);
        pack_int(map_key(&map, "erase"), request->erase);
    }
    if (GIVEN(request, producer)) {
        pack_symbol(map_key(&map, "producer"), request->producer);
        pack_int(map_key(&map, "seq"), request->seq);
    }
    if (GIVEN(request, checkpoint))
        pack_bytes(map_key(&map, "checkpoint"), request->checkpoint);
}

static void write_own_request(const struct task *task, struct change change, struct packer *frame)
{
    frame_begin(frame, change.op, task->request.model);
}

// An op without a row is recorded as it came, if its model is stored.
static const struct rule {
    void (*write)(const struct task *task, struct change change, struct packer *frame);
    bool any_model;    // it is recorded even if the model's data is not stored
    bool on_full_disk; // it goes ahead when other changes are refused
    bool purges;       // its reply waits for a snapshot, and for the older files to go
    bool unrecorded;   // that snapshot alone stores it
} rules[OP_COUNT] = {
    [OP_create] = {write_new_model, .any_model = true},
    [OP_import] = {write_new_model, .any_model = true},
    [OP_configure] = {.any_model = true},
    [OP_observe] = {.write = write_observe},
    [OP_fade] = {.write = write_own_request},
    // These may be what lets a snapshot fit again. A record of `forget` would hold the secret.
    [OP_drop] = {.any_model = true, .on_full_disk = true, .purges = true},
    [OP_forget] = {.any_model = true, .on_full_disk = true, .purges = true, .unrecorded = true},
};

// ---- Records

void record_write_head(const struct record *record, struct writer *writer)
{
    write_uint(writer, record->kind + KINDS_PER_FORMAT * (STORAGE_FORMAT - 1));
    write_uint(writer, record->ticket);
    write_uint(writer, (uint64_t)record->time);
    write_span(writer, record->resolved);
}

static void append(const struct task *task, enum record_kind kind, struct span resolved,
                   struct span frame)
{
    const struct journal *journal = &task->engine->journal;
    if (!journal->append)
        return;
    struct writer head = {0};
    ARRAY_RESERVE(head.bytes, 48 + resolved.size);
    record_write_head(
        &(struct record){kind, .ticket = task->ticket, .time = task->now, .resolved = resolved},
        &head);
    journal->append(journal->context, bytes_span(&head.bytes), frame);
    ARRAY_FREE(head.bytes);
}

bool record_parse(struct span bytes, struct record *record)
{
    struct reader reader = {.rest = bytes};
    uint32_t head = read_below(&reader, (uint64_t)KINDS_PER_FORMAT * STORAGE_FORMAT);
    record->kind = head % KINDS_PER_FORMAT;
    record->format = head / KINDS_PER_FORMAT + 1;
    reader_require(&reader, record->kind < RECORD_KINDS);
    record->ticket = read_uint(&reader);
    record->time = read_number(&reader);
    record->resolved = record->format > 1 ? read_span(&reader) : span_of("");
    record->frame = reader.rest;
    return !reader.failed;
}

static bool disk_ready(struct task *task)
{
    const struct journal *journal = &task->engine->journal;
    return task->replayed || !journal->ready || journal->ready(journal->context, &task->status);
}

static bool is_stored(const struct task *task, struct change change)
{
    return !change.transient && (rules[change.op].any_model || task->model->settings.persist);
}

bool journal_check(struct task *task, struct change change)
{
    return !is_stored(task, change) || rules[change.op].on_full_disk || disk_ready(task);
}

static void append_request(const struct task *task, struct change change)
{
    struct packer frame = {0};
    if (rules[change.op].write)
        rules[change.op].write(task, change, &frame);
    append(task, task->staged ? RECORD_LAST_PIECE : RECORD_REQUEST, change.resolved,
           frame.buffer.size ? packer_span(&frame)
                             : span_slice(task->frame, task->staged, SIZE_MAX));
    packer_free(&frame);
}

void journal_record(struct task *task, struct change change)
{
    const struct rule *rule = &rules[change.op];
    if (!is_stored(task, change))
        return;
    if (!rule->unrecorded && task->engine->journal.append)
        append_request(task, change);
    bool unsynced = GIVEN(&task->request, sync) && !task->request.sync;
    task->durability = rule->purges ? DURABILITY_PURGED
                       : unsynced   ? DURABILITY_WRITTEN
                                    : DURABILITY_SYNCED;
}

bool journal_commit(struct task *task, struct change change)
{
    if (!journal_check(task, change))
        return false;
    journal_record(task, change);
    return true;
}

bool journal_needs_staging(const struct task *task, struct change change)
{
    bool stored = change.added ? change.added->settings.persist : is_stored(task, change);
    return task->frame.size - task->staged > PIECE_BYTES && stored && task->engine->journal.append;
}

bool journal_stage(struct task *task, struct change change)
{
    if (!journal_needs_staging(task, change))
        return true;
    if (!task->staged)
        task->ticket = ++task->engine->serials;
    append(task, task->staged ? RECORD_PIECE : RECORD_FIRST_PIECE, span_of(""),
           span_slice(task->frame, task->staged, PIECE_BYTES));
    task->staged += PIECE_BYTES;
    return false;
}

bool journal_commit_staged(struct task *task, struct change change, enum task_state *verdict)
{
    *verdict = journal_check(task, change) ? TASK_AGAIN : TASK_DONE;
    if (*verdict == TASK_DONE || !journal_stage(task, change))
        return false;
    journal_record(task, change);
    return true;
}

void journal_slice(struct task *task)
{
    if (task->ticket && task->model->settings.persist)
        append(task, RECORD_SLICE, span_of(""), span_of(""));
}

static bool is_recording(const struct task *task)
{
    const struct journal *journal = &task->engine->journal;
    return task->model->settings.persist && journal->append &&
           (!journal->ready || journal->ready(journal->context, &(struct status){0}));
}

// A disk that has failed comes back by a snapshot, which has the number.
void journal_skip(struct task *task, uint64_t number)
{
    if (!is_recording(task))
        return;
    struct packer frame = {0};
    struct map map = frame_begin(&frame, OP_skip, task->request.model);
    pack_uint(map_key(&map, "number"), number);
    append(task, RECORD_REQUEST, span_of(""), packer_span(&frame));
    packer_free(&frame);
    task->durability = MAX(task->durability, DURABILITY_WRITTEN);
}

void journal_await_if_able(struct task *task)
{
    if (is_recording(task))
        task->durability = DURABILITY_SYNCED;
}

void journal_await(struct task *task)
{
    if ((!task->model || task->model->settings.persist) && disk_ready(task))
        task->durability = DURABILITY_SYNCED;
}

void journal_await_snapshot(struct task *task)
{
    struct engine *engine = task->engine;
    if (!engine->journal.append)
        return;
    task->entry->awaited_snapshot = engine->snapshots_begun + 1;
    engine->snapshot_deadline = 0;
}

bool journal_blocks(const struct task *task)
{
    return task->entry->awaited_snapshot > task->engine->snapshots_ended &&
           (task->request.op == OP_fit || !op_specs[task->request.op].query);
}

// Half of the time is left for the snapshot, and for attempts on a failing disk.
void journal_note_erased(struct task *task)
{
    struct engine *engine = task->engine;
    if (task->model->settings.persist)
        engine->snapshot_deadline =
            MIN(engine->snapshot_deadline, task->now + ERASED_TEXT_SECONDS * INT64_C(1000) / 2);
}
