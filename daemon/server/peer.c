#include "daemon/server/peer.h"

enum {
    // One client's requests may take this part of the memory limit, within the two bounds.
    QUEUE_PARTS = 8,
    LEAST_QUEUE_BYTES = 24 << 20,
    MOST_QUEUE_BYTES = 1 << 30,
    BACKLOG_BYTES = 16 << 20, // of its replies
    // Of both, for all clients. What is past it counts toward the limit, and gets half of the room.
    ALLOWANCE_BYTES = 48 << 20,
    REDUCED_BYTES = 8 << 10, // replaces a client's bounds while that is used up
    OVERHEAD_BYTES = 256,    // counted for each message
    LARGE_BYTES = 4096, // ZeroMQ's own queue bounds smaller replies well enough by their number
};

struct peer {
    struct peers_shared *shared;
    struct job_queue queue;
    STAILQ_HEAD(, call) backlog; // replies that the socket would not take
    size_t queued_bytes, waiting_bytes, backlog_bytes;
    atomic_size_t sending_bytes;
    bool stopped_reading;
    int connection; // the descriptor of its last request
    size_t name_size;
    char name[];
};

// A large reply, which ZeroMQ frees on its own thread.
struct large_reply {
    struct peer *peer;
    atomic_size_t size; // 0 until it is offered to the socket
    char bytes[];
};

static void count_bytes(struct peer *peer, size_t *counter, size_t size)
{
    *counter += size + OVERHEAD_BYTES;
    peer->shared->held_bytes += size + OVERHEAD_BYTES;
}

static void uncount_bytes(struct peer *peer, size_t *counter, size_t size)
{
    *counter -= size + OVERHEAD_BYTES;
    peer->shared->held_bytes -= size + OVERHEAD_BYTES;
}

void peers_account(struct peers_shared *shared)
{
    struct engine *engine = shared->committer->scheduler->engine;
    size_t bytes = shared->held_bytes + shared->sending_bytes;
    size_t counted = bytes - MIN(bytes, ALLOWANCE_BYTES);
    engine_set_outside_bytes(engine, counted);
    shared->most_bytes = ALLOWANCE_BYTES + (counted + engine_room(engine)) / 2;
}

static bool is_past(const struct peer *peer, size_t bytes, size_t bound)
{
    const struct peers_shared *shared = peer->shared;
    return bytes >= REDUCED_BYTES &&
           (bytes >= bound || shared->held_bytes + shared->sending_bytes >= shared->most_bytes);
}

static bool is_not_reading(const struct peer *peer)
{
    return is_past(peer, peer->backlog_bytes + peer->sending_bytes, BACKLOG_BYTES);
}

static bool has_room_for(const struct peer *peer, size_t size)
{
    size_t part = peer->shared->counters->max_memory_bytes / QUEUE_PARTS;
    size_t bound = MIN(MAX(part, LEAST_QUEUE_BYTES), MOST_QUEUE_BYTES);
    return !is_past(peer, peer->queued_bytes + size, bound + size);
}

static bool has_too_many_replies(const struct peer *peer)
{
    return is_past(peer, peer->waiting_bytes + peer->backlog_bytes + peer->sending_bytes,
                   BACKLOG_BYTES);
}

// The peer may be freed as soon as its `sending_bytes` falls, so it is not touched after that.
static void large_reply_free(void *bytes, void *hint)
{
    (void)bytes;
    struct large_reply *large = hint;
    if (large->size) {
        struct peers_shared *shared = large->peer->shared;
        shared->sending_bytes -= large->size;
        large->peer->sending_bytes -= large->size;
        uv_async_send(&shared->reply_freed);
    }
    free(large);
}

static void set_reply(struct call *call, struct span reply)
{
    zmq_msg_t *message = &call->message;
    zmq_msg_close(message);
    if (reply.size < LARGE_BYTES) {
        if (zmq_msg_init_size(message, reply.size) != 0)
            abort();
    } else {
        struct large_reply *large = mem_resize(NULL, 1, sizeof *large + reply.size);
        *large = (struct large_reply){.peer = call->peer};
        if (zmq_msg_init_data(message, large->bytes, reply.size, large_reply_free, large) != 0)
            abort();
    }
    memcpy(zmq_msg_data(message), reply.data, reply.size);
}

static void set_refusal(struct call *call, struct span message, const struct status *status)
{
    struct packer refusal = refusal_for(message, status);
    set_reply(call, packer_span(&refusal));
    packer_free(&refusal);
    call->peer->shared->counters->errors++;
}

// A reply counts as unread until it is sent: in `sending_bytes` if large, else in `backlog_bytes`.
static void add_to_backlog(struct peer *peer, struct call *call)
{
    size_t size = zmq_msg_size(&call->message);
    if (size >= LARGE_BYTES) {
        OWNER(zmq_msg_data(&call->message), struct large_reply, bytes)->size = size;
        peer->sending_bytes += size;
        peer->shared->sending_bytes += size;
    }
    count_bytes(peer, &peer->backlog_bytes, size < LARGE_BYTES ? size : 0);
    STAILQ_INSERT_TAIL(&peer->backlog, call, link);
}

static void send_backlog(struct peer *peer)
{
    for (struct call *call; (call = STAILQ_FIRST(&peer->backlog));) {
        size_t size = zmq_msg_size(&call->message);
        enum delivery delivery =
            call_send(call, &peer->shared->socket, (struct span){peer->name, peer->name_size});
        if (delivery == DELIVERY_FULL)
            return;
        // The requests of a client that has disconnected still run, unless it had stopped reading
        // replies.
        if (delivery == DELIVERY_GONE && peer->stopped_reading)
            peer_withdraw(peer);
        STAILQ_REMOVE_HEAD(&peer->backlog, link);
        uncount_bytes(peer, &peer->backlog_bytes, size < LARGE_BYTES ? size : 0);
        call_free(call);
    }
}

static void deliver(struct peer *peer, struct call *call)
{
    bool stalled = !STAILQ_EMPTY(&peer->backlog);
    add_to_backlog(peer, call);
    peer->stopped_reading = is_not_reading(peer) || (peer->stopped_reading && peer->queued_bytes);
    if (!stalled)
        send_backlog(peer);
}

static void release(struct waiter *waiter, const struct status *failure)
{
    struct call *call = OWNER(waiter, struct call, waiter);
    struct peer *peer = call->peer;
    uncount_bytes(peer, &peer->waiting_bytes, zmq_msg_size(&call->message));
    if (failure)
        set_refusal(call, message_span(&call->message), failure);
    deliver(peer, call);
}

static void finish(struct job_queue *queue, struct job *job)
{
    struct call *call = OWNER(job, struct call, job);
    struct peer *peer = call->peer;
    uncount_bytes(peer, &peer->queued_bytes, job->frame.size);
    set_reply(call, task_reply(job->task));
    count_bytes(peer, &peer->waiting_bytes, zmq_msg_size(&call->message));
    call->waiter.release = release;
    committer_await(peer->shared->committer, &call->waiter, job->task);
    task_free(job->task);
    job_queue_pause(queue, has_too_many_replies(peer));
}

struct peer *peer_new(struct peers_shared *shared, struct span name)
{
    struct peer *peer = mem_resize(NULL, 1, sizeof *peer + name.size);
    *peer = (struct peer){.shared = shared, .name_size = name.size};
    memcpy(peer->name, name.data, name.size);
    job_queue_init(&peer->queue, shared->committer->scheduler, finish);
    STAILQ_INIT(&peer->backlog);
    return peer;
}

void peer_free(struct peer *peer)
{
    for (struct call *call; (call = STAILQ_FIRST(&peer->backlog));) {
        STAILQ_REMOVE_HEAD(&peer->backlog, link);
        call_free(call);
    }
    free(peer);
}

bool peer_idle(const struct peer *peer)
{
    return job_queue_idle(&peer->queue) && !peer->waiting_bytes && !peer->backlog_bytes &&
           !peer->sending_bytes;
}

static void refuse(struct peer *peer, struct incoming *incoming)
{
    struct status status;
    if (incoming->malformed)
        status_set(&status, STATUS_BAD_REQUEST, "a request is one frame, holding one msgpack map");
    else
        status_set(&status, STATUS_NO_MEMORY,
                   "too many requests are waiting: read replies before sending "
                   "more, and send this one again");
    struct call *call = call_new(incoming, peer);
    set_refusal(call, call->job.frame, &status);
    deliver(peer, call);
}

void peer_receive(struct peer *peer, struct incoming *incoming)
{
    // A client that names itself can come back on another connection.
    peer->queue.abandoned = false;
    peer->connection = zmq_msg_get(&incoming->body, ZMQ_SRCFD);
    if (!incoming->malformed && has_room_for(peer, zmq_msg_size(&incoming->body))) {
        struct call *call = call_new(incoming, peer);
        count_bytes(peer, &peer->queued_bytes, call->job.frame.size);
        job_queue_submit(&peer->queue, &call->job);
    } else if (is_not_reading(peer)) {
        peer->shared->counters->dropped_requests++;
    } else {
        refuse(peer, incoming);
    }
}

int peer_connection(const struct peer *peer)
{
    return peer->connection;
}

void peer_abandon(struct peer *peer)
{
    job_queue_abandon(&peer->queue);
}

bool peer_retry(struct peer *peer)
{
    send_backlog(peer);
    job_queue_pause(&peer->queue, has_too_many_replies(peer));
    return peer->backlog_bytes;
}

void peer_withdraw(struct peer *peer)
{
    for (struct job *job; (job = job_queue_withdraw(&peer->queue));) {
        uncount_bytes(peer, &peer->queued_bytes, job->frame.size);
        peer->shared->counters->dropped_requests++;
        call_free(OWNER(job, struct call, job));
    }
}
