#include "client.h"

enum {
    QUEUE_BYTES = 64 << 20,   // of one client's requests
    BACKLOG_BYTES = 16 << 20, // of its replies
    COMMON_BYTES = 256 << 20, // of both, for all clients: past it, each bound falls to...
    SCARCE_BYTES = 1 << 20,
    OVERHEAD_BYTES = 256, // counted for each message
    LARGE_BYTES = 4096,   // ZeroMQ's own queue bounds smaller replies well enough by their number
};

struct client {
    struct commons *commons;
    struct lane lane;
    STAILQ_HEAD(, exchange) backlog; // replies that the socket would not take
    size_t queued_bytes, waiting_bytes, backlog_bytes;
    atomic_size_t lent_bytes;
    bool given_up, went_deaf;
    size_t name_size;
    char name[];
};

// A large reply, which ZeroMQ frees on its own thread.
struct loan {
    struct client *client;
    size_t size; // 0 until it is offered to the socket
    char bytes[];
};

static void charge(struct client *client, size_t *account, size_t size)
{
    *account += size + OVERHEAD_BYTES;
    client->commons->held_bytes += size + OVERHEAD_BYTES;
}

static void refund(struct client *client, size_t *account, size_t size)
{
    *account -= size + OVERHEAD_BYTES;
    client->commons->held_bytes -= size + OVERHEAD_BYTES;
}

static bool is_past(const struct client *client, size_t bytes, size_t bound)
{
    const struct commons *commons = client->commons;
    return bytes >= SCARCE_BYTES &&
           (bytes >= bound || commons->held_bytes + commons->lent_bytes >= COMMON_BYTES);
}

static bool is_deaf(const struct client *client)
{
    return is_past(client, client->backlog_bytes + client->lent_bytes, BACKLOG_BYTES);
}

static bool is_full(const struct client *client)
{
    return is_past(client, client->queued_bytes, QUEUE_BYTES);
}

static bool is_owed_too_much(const struct client *client)
{
    return is_past(client, client->waiting_bytes + client->backlog_bytes + client->lent_bytes,
                   BACKLOG_BYTES);
}

// The client may be freed as soon as its count falls.
static void loan_return(void *bytes, void *hint)
{
    (void)bytes;
    struct loan *loan = hint;
    if (loan->size) {
        struct commons *commons = loan->client->commons;
        commons->lent_bytes -= loan->size;
        loan->client->lent_bytes -= loan->size;
        uv_async_send(&commons->returned);
    }
    free(loan);
}

static void set_reply(struct exchange *exchange, struct span reply)
{
    zmq_msg_t *message = &exchange->message;
    zmq_msg_close(message);
    if (reply.size < LARGE_BYTES) {
        if (zmq_msg_init_size(message, reply.size) != 0)
            abort();
    } else {
        struct loan *loan = mem_resize(NULL, 1, sizeof *loan + reply.size);
        *loan = (struct loan){.client = exchange->client};
        if (zmq_msg_init_data(message, loan->bytes, reply.size, loan_return, loan) != 0)
            abort();
    }
    memcpy(zmq_msg_data(message), reply.data, reply.size);
}

static void set_refusal(struct exchange *exchange, struct span message, const struct status *status)
{
    struct packer refusal = refusal_pack(message, status);
    set_reply(exchange, packer_span(&refusal));
    packer_free(&refusal);
    exchange->client->commons->counters->errors++;
}

// Counts a reply as unread until it has left: by a loan if it is large, else in the backlog.
static void add_to_backlog(struct client *client, struct exchange *exchange)
{
    size_t size = zmq_msg_size(&exchange->message);
    if (size >= LARGE_BYTES) {
        OWNER(zmq_msg_data(&exchange->message), struct loan, bytes)->size = size;
        client->lent_bytes += size;
        client->commons->lent_bytes += size;
    }
    charge(client, &client->backlog_bytes, size < LARGE_BYTES ? size : 0);
    STAILQ_INSERT_TAIL(&client->backlog, exchange, link);
}

static void send_backlog(struct client *client)
{
    for (struct exchange *exchange; (exchange = STAILQ_FIRST(&client->backlog));) {
        size_t size = zmq_msg_size(&exchange->message);
        enum delivery delivery = exchange_send(exchange, &client->commons->port,
                                               (struct span){client->name, client->name_size});
        if (delivery == DELIVERY_FULL)
            return;
        // One that sends and leaves is still served; one that left a full backlog is not.
        if (delivery == DELIVERY_GONE && client->went_deaf)
            client_withdraw(client);
        STAILQ_REMOVE_HEAD(&client->backlog, link);
        refund(client, &client->backlog_bytes, size < LARGE_BYTES ? size : 0);
        exchange_free(exchange);
    }
}

static void deliver(struct client *client, struct exchange *exchange)
{
    bool stalled = !STAILQ_EMPTY(&client->backlog);
    add_to_backlog(client, exchange);
    client->went_deaf = is_deaf(client) || (client->went_deaf && client->queued_bytes);
    if (!stalled)
        send_backlog(client);
}

static void release(struct waiter *waiter, const struct status *failure)
{
    struct exchange *exchange = OWNER(waiter, struct exchange, waiter);
    struct client *client = exchange->client;
    refund(client, &client->waiting_bytes, zmq_msg_size(&exchange->message));
    if (failure)
        set_refusal(exchange, message_span(&exchange->message), failure);
    deliver(client, exchange);
}

static void finish(struct lane *lane, struct job *job)
{
    struct exchange *exchange = OWNER(job, struct exchange, job);
    struct client *client = exchange->client;
    refund(client, &client->queued_bytes, job->frame.size);
    client->given_up = client->given_up && client->queued_bytes;
    set_reply(exchange, task_reply(job->task));
    charge(client, &client->waiting_bytes, zmq_msg_size(&exchange->message));
    exchange->waiter.release = release;
    keeper_await(client->commons->keeper, &exchange->waiter, task_durability(job->task));
    task_free(job->task);
    lane_pause(lane, is_owed_too_much(client));
}

struct client *client_new(struct commons *commons, struct span name)
{
    struct client *client = mem_resize(NULL, 1, sizeof *client + name.size);
    *client = (struct client){.commons = commons, .name_size = name.size};
    memcpy(client->name, name.data, name.size);
    lane_init(&client->lane, commons->keeper->scheduler, finish);
    STAILQ_INIT(&client->backlog);
    return client;
}

void client_free(struct client *client)
{
    for (struct exchange *exchange; (exchange = STAILQ_FIRST(&client->backlog));) {
        STAILQ_REMOVE_HEAD(&client->backlog, link);
        exchange_free(exchange);
    }
    free(client);
}

bool client_idle(const struct client *client)
{
    return lane_idle(&client->lane) && !client->waiting_bytes && !client->backlog_bytes &&
           !client->lent_bytes;
}

static void refuse(struct client *client, struct arrival *arrival)
{
    struct status status;
    if (arrival->malformed)
        status_set(&status, STATUS_BAD_REQUEST, "a request is one frame, holding one msgpack map");
    else
        status_set(&status, STATUS_NO_MEMORY,
                   "too many of this client's requests are waiting: read replies before sending "
                   "more, and send this one again");
    struct exchange *exchange = exchange_new(arrival, client);
    set_refusal(exchange, exchange->job.frame, &status);
    deliver(client, exchange);
}

void client_receive(struct client *client, struct arrival *arrival)
{
    if (!arrival->malformed && !is_full(client)) {
        struct exchange *exchange = exchange_new(arrival, client);
        charge(client, &client->queued_bytes, exchange->job.frame.size);
        lane_submit(&client->lane, &exchange->job);
    } else if (is_deaf(client)) {
        client->commons->counters->dropped_requests++;
    } else {
        refuse(client, arrival);
    }
}

bool client_crowding(const struct client *client)
{
    return is_full(client) && !client->given_up && !is_deaf(client);
}

void client_give_up(struct client *client)
{
    client->given_up = true;
}

bool client_retry(struct client *client)
{
    send_backlog(client);
    lane_pause(&client->lane, is_owed_too_much(client));
    return client->backlog_bytes;
}

void client_withdraw(struct client *client)
{
    for (struct job *job; (job = lane_withdraw(&client->lane));) {
        refund(client, &client->queued_bytes, job->frame.size);
        client->commons->counters->dropped_requests++;
        exchange_free(OWNER(job, struct exchange, job));
    }
}
