// The start of a task: parsing its request, and handing it to its op's handler.
#include "daemon/engine/ops/handlers.h"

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
    if (symbols && !task_reserve_scratch(task, (size_t)symbols->via.array.size * BYTES_PER_SYMBOL))
        return TASK_DONE;
    task->detached = !GIVEN(&task->request, model) || finds_model[op];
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
    *task = (struct task){.engine = engine,
                          .now = MAX(now, 0),
                          .frame = frame,
                          .first_step = parse,
                          .step = parse,
                          .detached = true};
    engine->counters.requests++;
    return task;
}
