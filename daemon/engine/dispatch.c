// The start of a task: parsing its request, and handing it to its op's handler.
#include "daemon/engine/ops/handlers.h"

enum {
    ZONE_BYTES = 960, // holds a usual request, and is a size that malloc caches
    COUNT_WORK_PER_BYTE = 4,
    WORK_PER_VALUE = 32,
    // Unpacked, a value takes many times its size in the frame.
    BYTES_PER_VALUE = sizeof(msgpack_object) + sizeof(struct token),
};

static task_step_fn *const handlers[OP_COUNT] = {
#define X(name) op_##name,
    OPS(X)
#undef X
};

// These look for their model themselves, since it need not be loaded.
static const bool finds_model[OP_COUNT] = {
    [OP_create] = true, [OP_import] = true, [OP_drop] = true};

static void begin_reply(struct task *task)
{
    task->reply_head = map_begin(&task->packer);
    if (task->request.id)
        pack_object(map_key(&task->reply_head, "id"), task->request.id);
    task->reply_head_bytes = task->packer.buffer.size;
    task_restart_reply(task);
}

// A request that is refused before it is unpacked is read for its `id` alone.
static void unpack_request(struct task *task)
{
    task->zone = msgpack_zone_new(ZONE_BYTES);
    if (!task->zone)
        abort();
    if (task->status.code != STATUS_OK)
        task->request.id =
            unpack_field(task->frame, "id", task->zone, &task->root) ? &task->root : NULL;
    else if (unpack_counted(task->frame, task->values, task->zone, &task->root, &task->status))
        request_parse(&task->root, task->internal, &task->request, &task->status);
    if (!task->reply.packer)
        begin_reply(task);
}

static enum task_state dispatch(struct task *task)
{
    enum op op = task->request.op;
    if (task->own_frame && !task->internal && !op_specs[op].large)
        return REFUSE(task, BAD_REQUEST, "`%s` cannot be sent by `upload`", op_specs[op].name);
    task->detached = !GIVEN(&task->request, model) || finds_model[op];
    return task_then(task, handlers[op]);
}

static enum task_state unpack(struct task *task)
{
    // A frame of its own was put together from parts, or was checked when it first came.
    if (task->frame.size > MAX_REQUEST_BYTES && !task->own_frame)
        status_set(&task->status, STATUS_TOO_LARGE,
                   "the request has %zu bytes and the limit is %d: send the input in parts",
                   task->frame.size, MAX_REQUEST_BYTES);
    else
        task_reserve_scratch(task, task->values * BYTES_PER_VALUE);
    return task_compute(task, (double)task->values * WORK_PER_VALUE, unpack_request, dispatch);
}

static void count_values(struct task *task)
{
    task->values = unpack_count(task->frame);
}

static enum task_state parse(struct task *task)
{
    task->detached = true;
    return task_compute(task, (double)task->frame.size * COUNT_WORK_PER_BYTE, count_values, unpack);
}

struct task *task_new(struct engine *engine, struct span frame, int64_t now)
{
    struct task *task = engine->spare_task ? engine->spare_task : mem_resize(NULL, 1, sizeof *task);
    engine->spare_task = NULL;
    *task = (struct task){.engine = engine,
                          .now = MAX(now, 0),
                          .frame = frame,
                          .first_step = parse,
                          .step = parse,
                          .detached = true};
    engine->counters.requests++;
    return task;
}
