#include "client/lib/request_queue.h"

#include <poll.h>
#include <sys/param.h>

#include "client/lib/clock.h"
#include "client/lib/numbering.h"
#include "client/lib/reply_value.h"

enum {
    FIRST_CONTACT_MS = 1000, // for a daemon that is just starting
    DISK_PATIENCE_MS = 10000,
    RECONNECT_MS = 50,
    DISK_RETRY_MS = 250,
    WINDOW_BYTES = 16 << 20, // well under what the daemon holds for one client
};

#define EACH_FROM(item, first)                                                                     \
    for (struct exchange * (item) = (first); (item); (item) = TAILQ_NEXT(item, link))

static bool is_finished(const struct exchange *exchange)
{
    return exchange->state == EXCHANGE_FINISHED;
}

static void finish(struct request_queue *queue, struct exchange *exchange)
{
    exchange_finish(exchange);
    queue->unfinished--;
    queue->unfinished_bytes -= exchange->fields_size;
    while (queue->oldest && is_finished(queue->oldest))
        queue->oldest = TAILQ_NEXT(queue->oldest, link);
}

void request_queue_abandon(struct request_queue *queue, const struct status *status)
{
    bool changes = false;
    EACH_FROM(exchange, queue->oldest)
    changes |= !is_finished(exchange) && !exchange->query;
    if (queue->oldest && queue->transport->abandon)
        queue->transport->abandon(queue->transport, changes);
    while (queue->oldest) {
        struct exchange *exchange = queue->oldest;
        exchange->status = *status;
        if (exchange->producer)
            exchange->producer->stale = true;
        finish(queue, exchange);
    }
    queue->unanswered = 0;
    queue->stalled = false;
    queue->pause = 0;
    queue->waited_ms = queue->disk_waited_ms = 0;
}

// Sends what is due from `first` on, up to any exchange that later ones must wait for.
static void send_due(struct request_queue *queue, struct exchange *first)
{
    queue->stalled = false;
    EACH_FROM(exchange, first)
    {
        if (exchange->state != EXCHANGE_DUE)
            continue;
        if (!exchange_send(exchange, queue->owner, queue->transport)) {
            request_queue_abandon(
                queue,
                &(struct status){STATUS_NO_MEMORY, "the client has no memory for a request"});
            return;
        }
        queue->unanswered++;
        queue->stalled = exchange_in_parts(exchange);
        if (queue->stalled)
            return;
    }
}

// Gives `seq` and the numbers after it to the producer's exchanges from `first` on.
static void renumber(struct producer *producer, struct exchange *first, int64_t seq)
{
    EACH_FROM(exchange, first)
    if (exchange->producer == producer && !is_finished(exchange))
        exchange->seq = seq++;
    producer->seq = seq - 1;
}

// Whether its gap is only the effect of trouble with an earlier request.
static bool follows_trouble(const struct request_queue *queue, const struct exchange *exchange)
{
    const struct exchange *first = queue->oldest;
    while (first->producer != exchange->producer || is_finished(first))
        first = TAILQ_NEXT(first, link);
    return first != exchange || exchange->seq != exchange->sent_seq;
}

// Corrects the numbering after a refusal. True if the request should go again.
static bool recover(struct request_queue *queue, struct exchange *exchange)
{
    struct producer *producer = exchange->producer;
    enum status_code code = exchange->status.code;
    bool gap = code == STATUS_OUT_OF_ORDER || code == STATUS_UNKNOWN_PRODUCER;
    queue->stalled = true;
    if (code == STATUS_IO_ERROR) {
        queue->pause = DISK_RETRY_MS;
        return true;
    }
    if (gap && follows_trouble(queue, exchange))
        return true;
    if (code == STATUS_UNKNOWN_PRODUCER && !producer->lasting && exchange->seq > 1) {
        renumber(producer, exchange, 1); // it was idle for so long that it expired
        return true;
    }
    producer->stale |= gap;
    renumber(producer, TAILQ_NEXT(exchange, link), exchange->seq);
    return false;
}

static bool is_spent(const struct request_queue *queue, int64_t used, int most)
{
    return used >= most || (queue->timeout >= 0 && used >= queue->timeout);
}

static void settle(struct request_queue *queue, struct exchange *exchange)
{
    bool refused = exchange->producer && exchange->status.code != STATUS_OK;
    if (!refused || !recover(queue, exchange)) {
        if (exchange->producer)
            queue->disk_waited_ms = 0;
        finish(queue, exchange);
    } else if (exchange->status.code == STATUS_IO_ERROR &&
               is_spent(queue, queue->disk_waited_ms, DISK_PATIENCE_MS)) {
        struct status status = exchange->status;
        request_queue_abandon(queue, &status);
    } else {
        exchange_rewind(exchange);
    }
}

static void take_frame(struct request_queue *queue, struct span frame)
{
    struct status status;
    struct reply *reply = reply_new(frame, &status);
    if (!reply) {
        request_queue_abandon(queue, &status);
        return;
    }
    const nextsym_value *id = nextsym_get(object_value(&reply->map), "id");
    struct exchange *exchange = queue->oldest;
    // Only a request that could not be parsed gets a reply with no id.
    while (exchange &&
           (exchange->state != EXCHANGE_SENT || (id && exchange->id != (uint64_t)nextsym_int(id))))
        exchange = TAILQ_NEXT(exchange, link);
    if (!exchange) {
        reply_free(reply); // to one that was abandoned
        return;
    }
    queue->unanswered--;
    queue->reached = true;
    queue->waited_ms = 0;
    if (exchange_take(exchange, reply))
        settle(queue, exchange);
    else
        queue->stalled = true;
}

static void take_loss(struct request_queue *queue, const struct status *status)
{
    if (is_spent(queue, queue->waited_ms + RECONNECT_MS,
                 queue->reached ? INT32_MAX : FIRST_CONTACT_MS)) {
        request_queue_abandon(queue, status);
        return;
    }
    EACH_FROM(exchange, queue->oldest)
    {
        if (!is_finished(exchange)) {
            exchange->resent |= exchange->state == EXCHANGE_SENT;
            exchange_rewind(exchange);
        }
    }
    queue->unanswered = 0;
    queue->stalled = queue->unfinished > 0;
    queue->pause = queue->stalled ? RECONNECT_MS : 0;
}

// The lesser of two times, where a negative one is for ever.
static int sooner(int64_t a, int64_t b)
{
    return (int)(a < 0 || b < 0 ? MAX(a, b) : MIN(a, b));
}

// This function and the next return false if `fd` or a signal ended the wait.
static bool resend(struct request_queue *queue, int fd, int milliseconds)
{
    int64_t began = clock_ms();
    bool woken = queue->pause &&
                 poll(&(struct pollfd){fd, POLLIN, 0}, 1, sooner(queue->pause, milliseconds)) != 0;
    int64_t slept = MIN(clock_ms() - began, queue->pause);
    queue->pause -= (int)slept;
    queue->waited_ms += slept;
    queue->disk_waited_ms += slept;
    if (!queue->pause)
        send_due(queue, queue->oldest);
    return !woken;
}

static bool receive(struct request_queue *queue, int fd, int milliseconds)
{
    struct transport *transport = queue->transport;
    bool timed = queue->unanswered && queue->timeout >= 0;
    int64_t left = timed ? MAX(queue->timeout - queue->waited_ms, 0) : -1;
    int64_t began = timed ? clock_ms() : 0;
    struct span frame;
    struct status status;
    enum transport_event event =
        transport->receive(transport, fd, sooner(left, milliseconds), &frame, &status);
    if (queue->unanswered)
        queue->waited_ms += clock_ms() - began;
    if (event == TRANSPORT_REPLY) {
        take_frame(queue, frame);
    } else if (event == TRANSPORT_LOST) {
        take_loss(queue, &status);
    } else if (event == TRANSPORT_FAILED) {
        request_queue_abandon(queue, &status);
    } else if (timed && queue->waited_ms >= queue->timeout) {
        status_set(&status, STATUS_UNAVAILABLE,
                   "%s gave no reply in %g s; look at the daemon's log, or allow it longer",
                   transport->name, queue->timeout / 1000.0);
        request_queue_abandon(queue, &status);
    }
    return event != TRANSPORT_WOKEN;
}

static bool step(struct request_queue *queue, int fd, int milliseconds)
{
    bool due = queue->stalled && !queue->unanswered;
    return (due ? resend : receive)(queue, fd, milliseconds);
}

void request_queue_add(struct request_queue *queue, struct exchange *exchange)
{
    exchange->id = ++queue->last_id;
    TAILQ_INSERT_TAIL(&queue->exchanges, exchange, link);
    if (!queue->oldest)
        queue->oldest = exchange;
    queue->count++;
    queue->unfinished++;
    queue->unfinished_bytes += exchange->fields_size;
    if (exchange->producer)
        exchange->seq = ++exchange->producer->seq;
    while (queue->unfinished > queue->window ||
           (queue->unfinished > 1 && queue->unfinished_bytes > WINDOW_BYTES))
        step(queue, -1, -1);
    if (exchange->state == EXCHANGE_DUE && (!queue->stalled || queue->unfinished == 1))
        send_due(queue, exchange);
}

bool request_queue_wait(struct request_queue *queue, const struct exchange *exchange, int fd,
                        int milliseconds)
{
    int64_t end = milliseconds > 0 ? clock_ms() + milliseconds : 0, left = milliseconds;
    bool going = true;
    while (going && !(exchange && is_finished(exchange))) {
        going = step(queue, fd, (int)left);
        if (milliseconds >= 0 && !(exchange && is_finished(exchange))) {
            left = end - clock_ms();
            going &= left > 0;
        }
    }
    return exchange && is_finished(exchange);
}

void request_queue_remove(struct request_queue *queue, struct exchange *exchange)
{
    while (!is_finished(exchange))
        step(queue, -1, -1);
    TAILQ_REMOVE(&queue->exchanges, exchange, link);
    queue->count--;
}
