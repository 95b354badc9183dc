// The records of the write-ahead log, and their replay. A record is a request with the time at
// which it came, or the mark of one more slice of an earlier request.
#include "daemon/engine/core.h"

enum record { RECORD_REQUEST, RECORD_SLICE, RECORD_KINDS };

bool journal_ready(struct task *task)
{
    const struct journal *journal = &task->engine->journal;
    return task->replayed || !journal->ready || journal->ready(journal->context, &task->status);
}

void journal_await(struct task *task)
{
    if (journal_ready(task))
        task->durability = DURABILITY_SYNCED;
}

static void append(struct task *task, enum record kind, struct span frame)
{
    const struct journal *journal = &task->engine->journal;
    if (!journal->append)
        return;
    struct writer head = {0};
    ARRAY_RESERVE(head.bytes, 32);
    write_uint(&head, kind);
    write_uint(&head, task->ticket);
    write_uint(&head, (uint64_t)task->now);
    journal->append(journal->context, bytes_span(&head.bytes), frame);
    ARRAY_FREE(head.bytes);
}

void journal_request(struct task *task, struct span frame)
{
    append(task, RECORD_REQUEST, frame);
    task->durability = DURABILITY_SYNCED;
}

void journal_slice(struct task *task)
{
    append(task, RECORD_SLICE, span_of(""));
}

struct map frame_begin(struct packer *packer, enum op op, struct span model)
{
    struct map map = map_begin(packer);
    pack_string(map_key(&map, "op"), op_specs[op].name);
    pack_symbol(map_key(&map, "model"), model);
    return map;
}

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

static void finish_replaying(struct engine *engine)
{
    ARRAY_EACH (task, engine->replaying) {
        task_run(*task);
        task_free(*task);
    }
    ARRAY_FREE(engine->replaying);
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

static bool replay_request(struct engine *engine, uint64_t ticket, int64_t now, struct span frame,
                           struct status *status)
{
    struct task *task = task_new(engine, frame, now);
    task->frame.data = task->own_frame = mem_copy(frame.data, frame.size, 1);
    task->internal = task->replayed = true;
    task->ticket = ticket;
    enum task_state state = run_slice(task);
    if (state == TASK_BLOCKED) { // the log is from a version that cut its slices elsewhere
        finish_replaying(engine);
        state = run_slice(task);
    }
    if (state == TASK_AGAIN) {
        ARRAY_PUSH(engine->replaying, task);
        return true;
    }
    enum status_code code = task->status.code;
    task_free(task);
    // The task's own message may quote symbols, which must stay out of the daemon's log.
    return code == STATUS_OK ||
           FAIL(status, IO_ERROR, "a logged request is refused with %s", status_code_name(code));
}

bool engine_replay(struct engine *engine, struct span record, struct status *status)
{
    struct reader reader = {.rest = record};
    enum record kind = read_below(&reader, RECORD_KINDS);
    uint64_t ticket = read_uint(&reader);
    int64_t now = read_number(&reader);
    if (reader.failed)
        return FAIL(status, IO_ERROR, "a record is malformed");
    if (kind == RECORD_REQUEST)
        return replay_request(engine, ticket, now, reader.rest, status);
    replay_slice(engine, ticket);
    return true;
}

void engine_set_journal(struct engine *engine, struct journal journal)
{
    engine->journal = journal;
    finish_replaying(engine);
    engine->counters.requests = engine->counters.errors = 0;
}
