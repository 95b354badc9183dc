#include "daemon/engine/transfer.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/engine/ops/handlers.h"

enum { PART_BYTES = MAX_REQUEST_BYTES / 4 };

// Takes `bytes`.
static struct transfer *transfer_new(struct engine *engine, struct span name, char *bytes,
                                     size_t size, int64_t now)
{
    struct transfer *transfer = NEW(struct transfer);
    *transfer = (struct transfer){
        .timer.kind = TIMER_TRANSFER, .used = now, .size = size, .held = size, .file = -1};
    transfer->bytes = bytes;
    transfer->number = registry_add(&engine->transfers, name, transfer);
    engine->counters.memory_bytes += sizeof *transfer + size;
    timer_set(&engine->timers, &transfer->timer, transfer_deadline(transfer));
    return transfer;
}

void transfer_free(struct engine *engine, struct transfer *transfer)
{
    if (!transfer)
        return;
    engine->counters.memory_bytes -= sizeof *transfer + transfer->held;
    engine->spilled_bytes -= transfer->size - transfer->held;
    if (transfer->file >= 0)
        engine->spill.close(transfer->file);
    timer_cancel(&engine->timers, &transfer->timer);
    registry_remove(&engine->transfers, transfer->number);
    free(transfer->bytes);
    free(transfer);
}

int64_t transfer_deadline(const struct transfer *transfer)
{
    return transfer->used + TRANSFER_IDLE_SECONDS * INT64_C(1000);
}

static struct transfer *find_transfer(struct task *task, bool outgoing)
{
    struct transfer *transfer = registry_find(&task->engine->transfers, task->request.transfer);
    if (transfer && transfer->outgoing == outgoing) {
        transfer->used = task->now;
        return transfer;
    }
    status_set(&task->status, STATUS_NOT_FOUND,
               "there is no transfer %s; after a restart or %d idle seconds, begin it again",
               quote(task->request.transfer).text, TRANSFER_IDLE_SECONDS);
    return NULL;
}

static struct transfer *begin_upload(struct task *task)
{
    struct engine *engine = task->engine;
    size_t size = (size_t)task->request.size;
    if (!task_reserve(task, size))
        return NULL;
    transfer_free(engine, registry_find(&engine->transfers, task->request.transfer));
    return transfer_new(engine, task->request.transfer, mem_resize(NULL, size, 1), size, task->now);
}

static enum task_state finish_upload(struct task *task, struct transfer *transfer)
{
    struct span frame = {transfer->bytes, transfer->size};
    char *bytes = transfer->bytes;
    transfer->bytes = NULL;
    transfer_free(task->engine, transfer);
    task->engine->counters.memory_bytes += frame.size;
    task->reserved += frame.size;
    return task_become(task, bytes, frame.size);
}

enum task_state op_upload(struct task *task)
{
    const struct request *request = &task->request;
    if ((size_t)request->offset + request->data.size > (size_t)request->size)
        return REFUSE(task, BAD_REQUEST, "the part reaches past `size`");
    struct transfer *transfer = request->offset ? find_transfer(task, false) : begin_upload(task);
    if (!transfer)
        return TASK_DONE;
    if ((size_t)request->offset != transfer->received || (size_t)request->size != transfer->size)
        return REFUSE(task, BAD_REQUEST, "the transfer is at `offset` %zu, of `size` %zu",
                      transfer->received, transfer->size);
    mem_move(transfer->bytes + transfer->received, request->data.data, request->data.size);
    transfer->received += request->data.size;
    return transfer->received < transfer->size ? TASK_DONE : finish_upload(task, transfer);
}

static bool read_part(const struct task *task, const struct transfer *transfer, size_t offset,
                      size_t size, char *part)
{
    struct span held = span_slice((struct span){transfer->bytes, transfer->held}, offset, size);
    mem_move(part, held.data, held.size);
    return held.size == size ||
           task->engine->spill.read(transfer->file, part + held.size, size - held.size,
                                    offset + held.size - transfer->held);
}

enum task_state op_download(struct task *task)
{
    struct transfer *transfer = find_transfer(task, true);
    if (!transfer)
        return TASK_DONE;
    size_t offset = (size_t)task->request.offset;
    if (offset >= transfer->size)
        return REFUSE(task, BAD_REQUEST, "`offset` must be under the size, %zu", transfer->size);
    size_t size = MIN(PART_BYTES, transfer->size - offset);
    pack_bytes_head(REPLY(task, "data"), size);
    char *part = pack_room(&task->packer, size);
    if (!part || !read_part(task, transfer, offset, size, part))
        return REFUSE(task, IO_ERROR, "the reply cannot be read back from the disk: ask again");
    task->packer.buffer.size += size;
    if (offset + size == transfer->size)
        transfer_free(task->engine, transfer);
    return TASK_DONE;
}

enum task_state transfer_large_reply(struct task *task)
{
    if (task->packer.buffer.size <= MAX_REQUEST_BYTES)
        return TASK_DONE;
    if (task->packer.buffer.size > MAX_TRANSFER_BYTES)
        return REFUSE(task, TOO_LARGE, "the reply is past the limit of 4 GiB");
    return transfer_spilled_reply(task, -1, 0);
}

enum task_state transfer_spilled_reply(struct task *task, int file, size_t size)
{
    struct packer whole = task->packer;
    // The start time keeps a client from joining parts from before and after a restart.
    char name[64];
    do
        snprintf(name, sizeof name, "reply-%" PRIx64 "-%" PRIx64, (uint64_t)task->engine->started,
                 ++task->engine->serials);
    while (registry_find(&task->engine->transfers, span_of(name)));
    struct transfer *transfer =
        transfer_new(task->engine, span_of(name), whole.buffer.data, whole.buffer.size, task->now);
    transfer->outgoing = true;
    transfer->file = file;
    transfer->size += size;
    task->engine->spilled_bytes += size;
    task->packer = (struct packer){0};
    pack_raw(&task->packer, (struct span){whole.buffer.data, task->reply_head_bytes});
    task_restart_reply(task);
    pack_string(REPLY(task, "transfer"), name);
    pack_uint(REPLY(task, "size"), transfer->size);
    return TASK_DONE;
}
