#include "daemon/server/session.h"

#include "proto/codec/pack.h"
#include "proto/codec/unpack.h"

enum {
    // One client's requests may take this part of the memory limit, within the two bounds.
    QUEUE_PARTS = 8,
    LEAST_QUEUE_BYTES = 24 << 20,
    MOST_QUEUE_BYTES = 1 << 30,
    BACKLOG_BYTES = 16 << 20, // of its replies
    // Of both, for all clients. What is past it counts toward the limit, and gets half of the room.
    ALLOWANCE_BYTES = 48 << 20,
    REDUCED_BYTES = 8 << 10, // replaces a client's bounds while that is used up
    // Counted beside each request, and each reply that waits in its task.
    CALL_BYTES = 256,
    TASK_BYTES = 2048,
};

void sessions_account(struct sessions *shared)
{
    struct engine *engine = shared->committer->scheduler->engine;
    size_t bytes = shared->held_bytes + shared->unsent_bytes;
    size_t counted = bytes - MIN(bytes, ALLOWANCE_BYTES);
    engine_set_outside_bytes(engine, counted);
    shared->most_bytes = ALLOWANCE_BYTES + (counted + engine_room(engine)) / 2;
}

static bool is_past(const struct session *session, size_t bytes, size_t bound)
{
    const struct sessions *shared = session->shared;
    return bytes >= REDUCED_BYTES &&
           (bytes >= bound || shared->held_bytes + shared->unsent_bytes >= shared->most_bytes);
}

bool session_has_room(const struct session *session, size_t size)
{
    size_t part = session->shared->counters->max_memory_bytes / QUEUE_PARTS;
    size_t bound = MIN(MAX(part, LEAST_QUEUE_BYTES), MOST_QUEUE_BYTES);
    return !is_past(session, session->request_bytes + size, bound + size);
}

bool session_is_backed_up(const struct session *session)
{
    return is_past(session, session->unsent_bytes, BACKLOG_BYTES);
}

void session_pace(struct session *session)
{
    job_queue_pause(
        &session->queue,
        is_past(session, session->waiting_bytes + session->unsent_bytes, BACKLOG_BYTES));
}

void session_hold(struct session *session, size_t size)
{
    session->request_bytes += size + CALL_BYTES;
    session->shared->held_bytes += size + CALL_BYTES;
}

void session_unhold(struct session *session, size_t size)
{
    session->request_bytes -= size + CALL_BYTES;
    session->shared->held_bytes -= size + CALL_BYTES;
}

void session_add_unsent(struct session *session, size_t size)
{
    session->shared->unsent_bytes += size;
    session->unsent_bytes += size;
}

void session_drop_unsent(struct session *session, size_t size)
{
    session->shared->unsent_bytes -= size;
    session->unsent_bytes -= size;
}

static void answer(struct call *call)
{
    struct session *session = call->session;
    struct task *task = call->job.task;
    session_unhold(session, call->job.frame.size);
    session->ops->reply(call, task_reply_packer(task));
    task_free(task);
    session_pace(session);
}

static void release(struct waiter *waiter, const struct status *failure)
{
    struct call *call = OWNER(waiter, struct call, waiter);
    size_t size = TASK_BYTES + task_reply(call->job.task).size;
    call->session->waiting_bytes -= size;
    call->session->shared->held_bytes -= size;
    if (failure)
        task_settle(call->job.task, failure);
    answer(call);
}

// The reply to a query waits only so as not to pass the client's earlier ones.
static void finish(struct job_queue *queue, struct job *job)
{
    struct session *session = OWNER(queue, struct session, queue);
    struct call *call = OWNER(job, struct call, job);
    if (task_durability(job->task) == DURABILITY_NONE && !session->waiting_bytes) {
        answer(call);
        return;
    }
    size_t size = TASK_BYTES + task_reply(job->task).size;
    session->waiting_bytes += size;
    session->shared->held_bytes += size;
    call->waiter.release = release;
    committer_await(session->shared->committer, &call->waiter, job->task);
    session_pace(session);
}

void session_init(struct session *session, struct sessions *shared, const struct session_ops *ops)
{
    *session = (struct session){.ops = ops, .shared = shared};
    job_queue_init(&session->queue, shared->committer->scheduler, finish);
}

bool session_idle(const struct session *session)
{
    return job_queue_idle(&session->queue) && !session->request_bytes && !session->unsent_bytes;
}

void session_submit(struct session *session, struct call *call)
{
    call->session = session;
    session_hold(session, call->job.frame.size);
    job_queue_submit(&session->queue, &call->job);
}

void session_refuse(struct session *session, struct call *call, const struct status *status)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object id;
    struct packer refusal = {0};
    pack_refusal(&refusal, zone && unpack_field(call->job.frame, "id", zone, &id) ? &id : NULL,
                 status);
    msgpack_zone_free(zone);
    session->shared->counters->errors++;
    call->session = session;
    session->ops->reply(call, &refusal);
    packer_free(&refusal);
}

void session_withdraw(struct session *session)
{
    for (struct job *job; (job = job_queue_withdraw(&session->queue));) {
        session_unhold(session, job->frame.size);
        session->shared->counters->dropped_requests++;
        session->ops->discard(OWNER(job, struct call, job));
    }
}
