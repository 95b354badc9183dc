#include "daemon/server/peer.h"

enum {
    QUEUE_BYTES = 64 << 20,   // of one client's requests
    BACKLOG_BYTES = 16 << 20, // of its replies
    COMMON_BYTES = 256 << 20, // of both, for all clients: past it, each bound falls to...
    SCARCE_BYTES = 1 << 20,
    OVERHEAD_BYTES = 256, // counted for each message
    LARGE_BYTES = 4096,   // ZeroMQ's own queue bounds smaller replies well enough by their number
};

struct peer {
    struct commons *commons;
    struct lane lane;
    STAILQ_HEAD(, call) backlog; // replies that the socket would not take
    size_t queued_bytes, waiting_bytes, backlog_bytes;
    atomic_size_t lent_bytes;
    bool given_up, went_deaf;
    size_t name_size;
    char name[];
};

// A large reply, which ZeroMQ frees on its own thread.
struct loan {
    struct peer *peer;
    atomic_size_t size; // 0 until it is offered to the socket
    char bytes[];
};

static void charge(struct peer *peer, size_t *account, size_t size)
{
    *account += size + OVERHEAD_BYTES;
    peer->commons->held_bytes += size + OVERHEAD_BYTES;
}

static void refund(struct peer *peer, size_t *account, size_t size)
{
    *account -= size + OVERHEAD_BYTES;
    peer->commons->held_bytes -= size + OVERHEAD_BYTES;
}

static bool is_past(const struct peer *peer, size_t bytes, size_t bound)
{
    const struct commons *commons = peer->commons;
    return bytes >= SCARCE_BYTES &&
           (bytes >= bound || commons->held_bytes + commons->lent_bytes >= COMMON_BYTES);
}

static bool is_deaf(const struct peer *peer)
{
    return is_past(peer, peer->backlog_bytes + peer->lent_bytes, BACKLOG_BYTES);
}

static bool is_full(const struct peer *peer)
{
    return is_past(peer, peer->queued_bytes, QUEUE_BYTES);
}

static bool is_owed_too_much(const struct peer *peer)
{
    return is_past(peer, peer->waiting_bytes + peer->backlog_bytes + peer->lent_bytes,
                   BACKLOG_BYTES);
}

// The client may be freed as soon as its count falls.
static void loan_return(void *bytes, void *hint)
{
    (void)bytes;
    struct loan *loan = hint;
    if (loan->size) {
        struct commons *commons = loan->peer->commons;
        commons->lent_bytes -= loan->size;
        loan->peer->lent_bytes -= loan->size;
        uv_async_send(&commons->returned);
    }
    free(loan);
}

static void set_reply(struct call *call, struct span reply)
{
    zmq_msg_t *message = &call->message;
    zmq_msg_close(message);
    if (reply.size < LARGE_BYTES) {
        if (zmq_msg_init_size(message, reply.size) != 0)
            abort();
    } else {
        struct loan *loan = mem_resize(NULL, 1, sizeof *loan + reply.size);
        *loan = (struct loan){.peer = call->peer};
        if (zmq_msg_init_data(message, loan->bytes, reply.size, loan_return, loan) != 0)
            abort();
    }
    memcpy(zmq_msg_data(message), reply.data, reply.size);
}

static void set_refusal(struct call *call, struct span message, const struct status *status)
{
    struct packer refusal = refusal_for(message, status);
    set_reply(call, packer_span(&refusal));
    packer_free(&refusal);
    call->peer->commons->counters->errors++;
}

// Counts a reply as unread until it has left: by a loan if it is large, else in the backlog.
static void add_to_backlog(struct peer *peer, struct call *call)
{
    size_t size = zmq_msg_size(&call->message);
    if (size >= LARGE_BYTES) {
        OWNER(zmq_msg_data(&call->message), struct loan, bytes)->size = size;
        peer->lent_bytes += size;
        peer->commons->lent_bytes += size;
    }
    charge(peer, &peer->backlog_bytes, size < LARGE_BYTES ? size : 0);
    STAILQ_INSERT_TAIL(&peer->backlog, call, link);
}

static void send_backlog(struct peer *peer)
{
    for (struct call *call; (call = STAILQ_FIRST(&peer->backlog));) {
        size_t size = zmq_msg_size(&call->message);
        enum delivery delivery =
            call_send(call, &peer->commons->port, (struct span){peer->name, peer->name_size});
        if (delivery == DELIVERY_FULL)
            return;
        // One that sends and leaves is still served; one that left a full backlog is not.
        if (delivery == DELIVERY_GONE && peer->went_deaf)
            peer_withdraw(peer);
        STAILQ_REMOVE_HEAD(&peer->backlog, link);
        refund(peer, &peer->backlog_bytes, size < LARGE_BYTES ? size : 0);
        call_free(call);
    }
}

static void deliver(struct peer *peer, struct call *call)
{
    bool stalled = !STAILQ_EMPTY(&peer->backlog);
    add_to_backlog(peer, call);
    peer->went_deaf = is_deaf(peer) || (peer->went_deaf && peer->queued_bytes);
    if (!stalled)
        send_backlog(peer);
}

static void release(struct waiter *waiter, const struct status *failure)
{
    struct call *call = OWNER(waiter, struct call, waiter);
    struct peer *peer = call->peer;
    refund(peer, &peer->waiting_bytes, zmq_msg_size(&call->message));
    if (failure)
        set_refusal(call, message_span(&call->message), failure);
    deliver(peer, call);
}

static void finish(struct lane *lane, struct job *job)
{
    struct call *call = OWNER(job, struct call, job);
    struct peer *peer = call->peer;
    refund(peer, &peer->queued_bytes, job->frame.size);
    peer->given_up = peer->given_up && peer->queued_bytes;
    set_reply(call, task_reply(job->task));
    charge(peer, &peer->waiting_bytes, zmq_msg_size(&call->message));
    call->waiter.release = release;
    keeper_await(peer->commons->keeper, &call->waiter, task_durability(job->task));
    task_free(job->task);
    lane_pause(lane, is_owed_too_much(peer));
}

struct peer *peer_new(struct commons *commons, struct span name)
{
    struct peer *peer = mem_resize(NULL, 1, sizeof *peer + name.size);
    *peer = (struct peer){.commons = commons, .name_size = name.size};
    memcpy(peer->name, name.data, name.size);
    lane_init(&peer->lane, commons->keeper->scheduler, finish);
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
    return lane_idle(&peer->lane) && !peer->waiting_bytes && !peer->backlog_bytes &&
           !peer->lent_bytes;
}

static void refuse(struct peer *peer, struct arrival *arrival)
{
    struct status status;
    if (arrival->malformed)
        status_set(&status, STATUS_BAD_REQUEST, "a request is one frame, holding one msgpack map");
    else
        status_set(&status, STATUS_NO_MEMORY,
                   "too many of this client's requests are waiting: read replies before sending "
                   "more, and send this one again");
    struct call *call = call_new(arrival, peer);
    set_refusal(call, call->job.frame, &status);
    deliver(peer, call);
}

void peer_receive(struct peer *peer, struct arrival *arrival)
{
    if (!arrival->malformed && !is_full(peer)) {
        struct call *call = call_new(arrival, peer);
        charge(peer, &peer->queued_bytes, call->job.frame.size);
        lane_submit(&peer->lane, &call->job);
    } else if (is_deaf(peer)) {
        peer->commons->counters->dropped_requests++;
    } else {
        refuse(peer, arrival);
    }
}

bool peer_crowding(const struct peer *peer)
{
    return is_full(peer) && !peer->given_up && !is_deaf(peer);
}

void peer_give_up(struct peer *peer)
{
    peer->given_up = true;
}

bool peer_retry(struct peer *peer)
{
    send_backlog(peer);
    lane_pause(&peer->lane, is_owed_too_much(peer));
    return peer->backlog_bytes;
}

void peer_withdraw(struct peer *peer)
{
    for (struct job *job; (job = lane_withdraw(&peer->lane));) {
        refund(peer, &peer->queued_bytes, job->frame.size);
        peer->commons->counters->dropped_requests++;
        call_free(OWNER(job, struct call, job));
    }
}
