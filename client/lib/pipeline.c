#include "client/lib/pipeline.h"

#include <poll.h>
#include <sys/param.h>

#include "client/lib/client.h"
#include "client/lib/clock.h"
#include "client/lib/producer.h"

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

static void finish(struct pipeline *pipeline, struct exchange *exchange)
{
    exchange_finish(exchange);
    pipeline->unfinished--;
    pipeline->unfinished_bytes -= exchange->fields_size;
    while (pipeline->oldest && is_finished(pipeline->oldest))
        pipeline->oldest = TAILQ_NEXT(pipeline->oldest, link);
}

void pipeline_abandon(struct pipeline *pipeline, const struct status *status)
{
    while (pipeline->oldest) {
        struct exchange *exchange = pipeline->oldest;
        exchange->status = *status;
        if (exchange->producer)
            exchange->producer->stale = true;
        finish(pipeline, exchange);
    }
    pipeline->unanswered = 0;
    pipeline->stalled = false;
    pipeline->pause = 0;
    pipeline->patience_used = pipeline->disk_patience_used = 0;
}

// Sends what is due from `first` on, up to any exchange that later ones must wait for.
static void send_due(struct pipeline *pipeline, struct exchange *first)
{
    pipeline->stalled = false;
    EACH_FROM(exchange, first)
    {
        if (exchange->state != EXCHANGE_DUE)
            continue;
        if (!exchange_send(exchange, pipeline->owner, pipeline->transport)) {
            pipeline_abandon(pipeline, &(struct status){STATUS_NO_MEMORY,
                                                        "the client has no memory for a request"});
            return;
        }
        pipeline->unanswered++;
        pipeline->stalled = exchange_in_parts(exchange);
        if (pipeline->stalled)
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
static bool follows_trouble(const struct pipeline *pipeline, const struct exchange *exchange)
{
    const struct exchange *first = pipeline->oldest;
    while (first->producer != exchange->producer || is_finished(first))
        first = TAILQ_NEXT(first, link);
    return first != exchange || exchange->seq != exchange->sent_seq;
}

// Mends the numbering after a refusal. True if the request should go again.
static bool recover(struct pipeline *pipeline, struct exchange *exchange)
{
    struct producer *producer = exchange->producer;
    enum status_code code = exchange->status.code;
    bool gap = code == STATUS_OUT_OF_ORDER || code == STATUS_UNKNOWN_PRODUCER;
    pipeline->stalled = true;
    if (code == STATUS_IO_ERROR) {
        pipeline->pause = DISK_RETRY_MS;
        return true;
    }
    if (gap && follows_trouble(pipeline, exchange))
        return true;
    if (code == STATUS_UNKNOWN_PRODUCER && !producer->lasting && exchange->seq > 1) {
        renumber(producer, exchange, 1); // it was idle for so long that it expired
        return true;
    }
    producer->stale |= gap;
    renumber(producer, TAILQ_NEXT(exchange, link), exchange->seq);
    return false;
}

static bool is_spent(const struct pipeline *pipeline, int64_t used, int most)
{
    return used >= most || (pipeline->timeout >= 0 && used >= pipeline->timeout);
}

static void settle(struct pipeline *pipeline, struct exchange *exchange)
{
    bool refused = exchange->producer && exchange->status.code != STATUS_OK;
    if (!refused || !recover(pipeline, exchange)) {
        if (exchange->producer)
            pipeline->disk_patience_used = 0;
        finish(pipeline, exchange);
    } else if (exchange->status.code == STATUS_IO_ERROR &&
               is_spent(pipeline, pipeline->disk_patience_used, DISK_PATIENCE_MS)) {
        struct status status = exchange->status;
        pipeline_abandon(pipeline, &status);
    } else {
        exchange_rewind(exchange);
    }
}

static void take_frame(struct pipeline *pipeline, struct span frame)
{
    struct status status;
    struct reply *reply = reply_new(frame, &status);
    if (!reply) {
        pipeline_abandon(pipeline, &status);
        return;
    }
    const nextsym_value *id = nextsym_get(object_value(&reply->map), "id");
    struct exchange *exchange = pipeline->oldest;
    // Only a request that could not be parsed gets a reply with no id.
    while (exchange &&
           (exchange->state != EXCHANGE_SENT || (id && exchange->id != (uint64_t)nextsym_int(id))))
        exchange = TAILQ_NEXT(exchange, link);
    if (!exchange) {
        reply_free(reply); // to one that was abandoned
        return;
    }
    pipeline->unanswered--;
    pipeline->reached = true;
    pipeline->patience_used = 0;
    if (exchange_take(exchange, reply))
        settle(pipeline, exchange);
    else
        pipeline->stalled = true;
}

static void take_loss(struct pipeline *pipeline, const struct status *status)
{
    if (is_spent(pipeline, pipeline->patience_used + RECONNECT_MS,
                 pipeline->reached ? INT32_MAX : FIRST_CONTACT_MS)) {
        pipeline_abandon(pipeline, status);
        return;
    }
    EACH_FROM(exchange, pipeline->oldest)
    {
        if (!is_finished(exchange)) {
            exchange->resent |= exchange->state == EXCHANGE_SENT;
            exchange_rewind(exchange);
        }
    }
    pipeline->unanswered = 0;
    pipeline->stalled = pipeline->unfinished > 0;
    pipeline->pause = pipeline->stalled ? RECONNECT_MS : 0;
}

// The lesser of two times, where a negative one is for ever.
static int sooner(int64_t a, int64_t b)
{
    return (int)(a < 0 || b < 0 ? MAX(a, b) : MIN(a, b));
}

// This and the next are false if they were woken.
static bool resend(struct pipeline *pipeline, int fd, int milliseconds)
{
    int64_t began = clock_ms();
    bool woken = pipeline->pause && poll(&(struct pollfd){fd, POLLIN, 0}, 1,
                                         sooner(pipeline->pause, milliseconds)) != 0;
    int64_t slept = MIN(clock_ms() - began, pipeline->pause);
    pipeline->pause -= (int)slept;
    pipeline->patience_used += slept;
    pipeline->disk_patience_used += slept;
    if (!pipeline->pause)
        send_due(pipeline, pipeline->oldest);
    return !woken;
}

static bool receive(struct pipeline *pipeline, int fd, int milliseconds)
{
    struct transport *transport = pipeline->transport;
    bool timed = pipeline->unanswered && pipeline->timeout >= 0;
    int64_t left = timed ? MAX(pipeline->timeout - pipeline->patience_used, 0) : -1;
    int64_t began = clock_ms();
    struct span frame;
    struct status status;
    enum transport_event event =
        transport->receive(transport, fd, sooner(left, milliseconds), &frame, &status);
    if (pipeline->unanswered)
        pipeline->patience_used += clock_ms() - began;
    if (event == TRANSPORT_REPLY) {
        take_frame(pipeline, frame);
    } else if (event == TRANSPORT_LOST) {
        take_loss(pipeline, &status);
    } else if (event == TRANSPORT_FAILED) {
        pipeline_abandon(pipeline, &status);
    } else if (timed && pipeline->patience_used >= pipeline->timeout) {
        status_set(&status, STATUS_UNAVAILABLE,
                   "%s gave no reply in %g s; look at the daemon's log, or allow it longer",
                   transport->name, pipeline->timeout / 1000.0);
        pipeline_abandon(pipeline, &status);
    }
    return event != TRANSPORT_WOKEN;
}

static bool step(struct pipeline *pipeline, int fd, int milliseconds)
{
    bool due = pipeline->stalled && !pipeline->unanswered;
    return (due ? resend : receive)(pipeline, fd, milliseconds);
}

void pipeline_add(struct pipeline *pipeline, struct exchange *exchange)
{
    exchange->id = ++pipeline->last_id;
    TAILQ_INSERT_TAIL(&pipeline->exchanges, exchange, link);
    if (!pipeline->oldest)
        pipeline->oldest = exchange;
    pipeline->count++;
    pipeline->unfinished++;
    pipeline->unfinished_bytes += exchange->fields_size;
    if (exchange->producer)
        exchange->seq = ++exchange->producer->seq;
    while (pipeline->unfinished > pipeline->window ||
           (pipeline->unfinished > 1 && pipeline->unfinished_bytes > WINDOW_BYTES))
        step(pipeline, -1, -1);
    if (exchange->state == EXCHANGE_DUE && (!pipeline->stalled || pipeline->unfinished == 1))
        send_due(pipeline, exchange);
}

bool pipeline_wait(struct pipeline *pipeline, const struct exchange *exchange, int fd,
                   int milliseconds)
{
    int64_t end = clock_ms() + milliseconds, left = milliseconds;
    bool going = true;
    while (going && !(exchange && is_finished(exchange))) {
        going = step(pipeline, fd, (int)left);
        if (milliseconds >= 0) {
            left = end - clock_ms();
            going &= left > 0;
        }
    }
    return exchange && is_finished(exchange);
}

void pipeline_remove(struct pipeline *pipeline, struct exchange *exchange)
{
    while (!is_finished(exchange))
        step(pipeline, -1, -1);
    TAILQ_REMOVE(&pipeline->exchanges, exchange, link);
    pipeline->count--;
}
