// The life of a task: parsing, finding its model, running its steps, and the reply's envelope.
#include "daemon/engine/core.h"

enum {
    ZONE_BYTES = 960, // holds a usual request, and is a size that malloc caches
    PARSE_WORK_PER_BYTE = 16,
    BYTES_PER_SYMBOL = sizeof(msgpack_object) + sizeof(struct token),
};

static task_step_fn *const handlers[OP_COUNT] = {
#define X(name) op_##name,
    OPS(X)
#undef X
};

void task_restart_reply(struct task *task, bool ok)
{
    task->reply = task->reply_head;
    task->packer.buffer.size = task->reply_head_bytes;
    pack_bool(REPLY(task, "ok"), ok);
}

static void begin_reply(struct task *task)
{
    task->reply_head = map_begin(&task->packer);
    if (task->request.id)
        pack_object(map_key(&task->reply_head, "id"), task->request.id);
    task->reply_head_bytes = task->packer.buffer.size;
    task_restart_reply(task, true);
}

static void pack_error(struct task *task)
{
    bool gap = task->status.code == STATUS_OUT_OF_ORDER;
    task_restart_reply(task, false);
    struct map error = map_error(&task->reply, &task->status);
    if (gap) {
        pack_int(map_key(&error, "expected"), task->expected);
        pack_int(REPLY(task, "expected"), task->expected);
    }
    task->engine->counters.errors++;
}

static void parse_frame(struct task *task)
{
    task->zone = msgpack_zone_new(ZONE_BYTES);
    if (!task->zone)
        abort();
    // A frame of its own was put together from parts, or was checked when it first came.
    bool oversized = task->frame.size > MAX_REQUEST_BYTES && !task->own_frame;
    // An oversized one is unpacked for its `id`, unless that takes more memory than any other can.
    if ((!oversized || unpack_count(task->frame) <= MAX_REQUEST_BYTES) &&
        unpack_map(task->frame, task->zone, &task->root, &task->status))
        request_parse(&task->root, task->internal, &task->request, &task->status);
    if (oversized)
        status_set(&task->status, STATUS_TOO_LARGE,
                   "the request has %zu bytes and the limit is %d: send the input in parts",
                   task->frame.size, MAX_REQUEST_BYTES);
    if (!task->reply.packer)
        begin_reply(task);
}

static enum task_state dispatch(struct task *task)
{
    enum op op = task->request.op;
    if (task->own_frame && !task->internal && !op_specs[op].large)
        return REFUSE(task, BAD_REQUEST, "`%s` cannot be sent by `upload`", op_specs[op].name);
    // Unpacked, an array takes many times its size in the frame.
    const msgpack_object *symbols = task->request.symbols;
    if (symbols && !task_borrow(task, (size_t)symbols->via.array.size * BYTES_PER_SYMBOL))
        return TASK_DONE;
    task->detached = !GIVEN(&task->request, model) || op == OP_create || op == OP_import;
    return task_then(task, handlers[op]);
}

static enum task_state parse(struct task *task)
{
    task->detached = true;
    return task_compute(task, (double)task->frame.size * PARSE_WORK_PER_BYTE, parse_frame,
                        dispatch);
}

struct task *task_new(struct engine *engine, struct span frame, int64_t now)
{
    struct task *task = mem_resize(NULL, 1, sizeof *task);
    *task = (struct task){
        .engine = engine, .now = MAX(now, 0), .frame = frame, .step = parse, .detached = true};
    engine->counters.requests++;
    return task;
}

enum task_state task_become(struct task *task, char *frame, size_t size)
{
    msgpack_zone_free(task->zone);
    task->zone = NULL;
    task->own_frame = frame;
    task->frame = (struct span){frame, size};
    return task_then(task, parse);
}

static bool find_model(struct task *task)
{
    task->model = registry_find(&task->engine->models, task->request.model);
    if (!task->model)
        return FAIL(&task->status, NOT_FOUND, "there is no model %s: create it first",
                    quote(task->request.model).text);
    if (task->model_serial && task->model_serial != task->model->serial)
        return FAIL(&task->status, NOT_FOUND, "the model %s was dropped meanwhile",
                    quote(task->request.model).text);
    task->model_serial = task->model->serial;
    return true;
}

enum task_state task_then(struct task *task, task_step_fn *next)
{
    task->step = next;
    if (!next || task->status.code != STATUS_OK || (!task->detached && !find_model(task)))
        return TASK_DONE;
    // One that has begun to feed the model goes on, since the owner waits for it.
    if (!task->detached && task->model->owner && task->model->owner != task && !task->slices)
        return TASK_BLOCKED;
    return next(task);
}

enum task_state task_compute(struct task *task, double cost, void (*work)(struct task *task),
                             task_step_fn *next)
{
    task->work = work;
    task->step = next;
    if (cost > SLICE_WORK)
        return TASK_OFFLOAD;
    work(task);
    return task_then(task, next);
}

static enum task_state end_consulting(struct task *task)
{
    task_disown(task);
    return task_then(task, task->step_after_owning);
}

static enum task_state begin_consulting(struct task *task)
{
    if (!task_own(task))
        return TASK_BLOCKED;
    task->step = end_consulting;
    return TASK_OFFLOAD;
}

enum task_state task_consult(struct task *task, double cost, void (*work)(struct task *task),
                             task_step_fn *next)
{
    if (cost <= SLICE_WORK)
        return task_compute(task, cost, work, next);
    task->work = work;
    task->step_after_owning = next;
    return task_then(task, begin_consulting);
}

void *task_job(struct task *task, size_t size, void (*end)(struct task *task))
{
    task->job_end = end;
    return task->job = memset(mem_resize(NULL, 1, size), 0, size);
}

// All but the reply.
static void release(struct task *task)
{
    if (task->job_end)
        task->job_end(task);
    task_disown(task);
    task->engine->counters.memory_bytes -= task->reserved;
    free(task->job);
    free(task->own_frame);
    if (task->zone)
        msgpack_zone_free(task->zone);
    task->job_end = NULL;
    task->job = task->own_frame = NULL;
    task->zone = NULL;
    task->reserved = 0;
}

enum task_state task_step(struct task *task)
{
    enum task_state state = task_then(task, task->step);
    if (state != TASK_DONE)
        return state;
    if (task->status.code != STATUS_OK)
        pack_error(task);
    if (task->packer.failed)
        abort();
    release(task);
    return TASK_DONE;
}

void task_work(struct task *task)
{
    task->work(task);
}

void task_cancel(struct task *task)
{
    task->cancelled = true;
}

void task_run(struct task *task)
{
    for (enum task_state state; (state = task_step(task)) != TASK_DONE;)
        if (state == TASK_OFFLOAD)
            task_work(task);
}

enum durability task_durability(const struct task *task)
{
    return task->durability;
}

const struct status *task_status(const struct task *task)
{
    return &task->status;
}

struct span task_reply(const struct task *task)
{
    return packer_span(&task->packer);
}

void task_free(struct task *task)
{
    if (!task)
        return;
    release(task);
    packer_free(&task->packer);
    free(task);
}
