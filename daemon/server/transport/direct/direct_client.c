#include "daemon/server/transport/direct/direct_client.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/bounds.h"

enum {
    READ_BYTES = 256 << 10,
    SHORT_READ_BYTES = 4 << 10, // while the sessions are short of memory
    READ_AHEAD_BYTES = 4 << 20, // of requests: more would not make it faster
};

struct direct_call {
    struct call call;
    char frame[];
};

static void mark_due(struct direct_client *client)
{
    if (!client->is_due)
        TAILQ_INSERT_TAIL(&client->clients->due, client, due_link);
    client->is_due = true;
}

static void unmark_due(struct direct_client *client)
{
    if (client->is_due)
        TAILQ_REMOVE(&client->clients->due, client, due_link);
    client->is_due = false;
}

// ---- Replies

static void add_reply(struct call *call, struct packer *reply)
{
    struct direct_client *client = (struct direct_client *)call->session;
    free(call);
    mark_due(client);
    if (client->gone)
        return;
    session_add_unsent(&client->session, FRAME_HEAD_BYTES + reply->buffer.size);
    outbox_add(&client->output, reply);
}

static void discard(struct call *call)
{
    free(call);
}

static void drop_output(struct direct_client *client, size_t size)
{
    session_drop_unsent(&client->session, size);
    outbox_drop(&client->output, size);
}

// What it has sent is still applied, unless it had stopped reading replies.
static void note_gone(struct direct_client *client)
{
    if (session_is_backed_up(&client->session))
        direct_client_stop(client);
    client->gone = true;
    client->stalled = false;
    job_queue_abandon(&client->session.queue);
    for (struct span rest; (rest = outbox_next(&client->output)).size;)
        drop_output(client, rest.size);
}

static void write_output(struct direct_client *client)
{
    struct span rest = outbox_next(&client->output);
    if (!rest.size || client->stalled)
        return;
    ssize_t size = TEMP_FAILURE_RETRY(send(client->descriptor, rest.data, rest.size, MSG_NOSIGNAL));
    if (size < 0 && errno != EAGAIN) {
        note_gone(client);
        return;
    }
    drop_output(client, (size_t)MAX(size, 0));
    client->stalled = outbox_next(&client->output).size;
}

// ---- Requests

static struct call *call_new(struct span frame)
{
    struct direct_call *call = mem_resize(NULL, 1, sizeof *call + frame.size);
    mem_move(call->frame, frame.data, frame.size);
    call->call = (struct call){.job.frame = {call->frame, frame.size}};
    return &call->call;
}

static void drop_admitted(struct direct_client *client)
{
    if (client->admitted)
        session_unhold(&client->session, client->admitted);
    client->admitted = 0;
}

static void refuse_size(struct direct_client *client, size_t size)
{
    struct status status;
    status_set(&status, STATUS_TOO_LARGE,
               "the request has %zu bytes and the limit is %d: send the input in parts", size,
               MAX_REQUEST_BYTES);
    session_refuse(&client->session, call_new(span_of("")), &status);
}

static void take_input(struct direct_client *client, struct span input)
{
    struct span frame;
    for (enum frame_event event;
         (event = frame_next(&client->input, &input, MAX_REQUEST_BYTES, &frame)) != FRAME_NONE;) {
        if (event == FRAME_NO_MEMORY)
            abort();
        drop_admitted(client);
        if (event == FRAME_WHOLE)
            session_submit(&client->session, call_new(frame));
        else
            refuse_size(client, frame.size);
    }
}

static void end_input(struct direct_client *client)
{
    client->input_ended = true;
    drop_admitted(client);
    frame_reader_free(&client->input);
}

// A client may close only its own side, and wait for its replies.
static bool has_hung_up(const struct direct_client *client)
{
    struct pollfd state = {client->descriptor, 0, 0};
    return poll(&state, 1, 0) > 0;
}

static void read_input(struct direct_client *client)
{
    char buffer[READ_BYTES];
    bool roomy = session_has_room(&client->session, READ_BYTES);
    size_t rest = client->admitted + FRAME_HEAD_BYTES - client->input.held.buffer.size;
    size_t most =
        roomy ? READ_BYTES : MIN(READ_BYTES, MAX(SHORT_READ_BYTES, client->admitted ? rest : 0));
    ssize_t size = TEMP_FAILURE_RETRY(read(client->descriptor, buffer, most));
    if (size > 0) {
        take_input(client, (struct span){buffer, (size_t)size});
    } else if (size == 0 || errno != EAGAIN) {
        end_input(client);
        if (has_hung_up(client))
            note_gone(client);
    }
}

// A request that is partly read has its whole size counted before more of it is read.
static bool admit_more(struct direct_client *client)
{
    struct session *session = &client->session;
    size_t pending = frame_pending(&client->input);
    if (client->input_ended || client->admitted)
        return !client->input_ended;
    if (session->request_bytes >= READ_AHEAD_BYTES || session_is_backed_up(session) ||
        !session_has_room(session, pending))
        return false;
    if (pending)
        session_hold(session, client->admitted = pending);
    return true;
}

// ---- The connection

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct direct_client *client = OWNER(poll, struct direct_client, poll);
    // After an error libuv stops watching, but what the client sent can still be read.
    if (status < 0) {
        client->events = 0;
        note_gone(client);
    }
    if (events & UV_WRITABLE)
        client->stalled = false;
    if ((status < 0 || events & UV_READABLE) && admit_more(client))
        read_input(client);
    mark_due(client);
}

static void watch(struct direct_client *client, int events)
{
    if (events != client->events)
        uv_poll_start(&client->poll, events, on_ready);
    client->events = events;
}

void direct_client_update(struct direct_client *client)
{
    write_output(client);
    session_pace(&client->session);
    if (client->input_ended && session_idle(&client->session)) {
        direct_client_close(client);
        return;
    }
    bool reads = admit_more(client);
    watch(client, (reads ? UV_READABLE : 0) | (client->stalled ? UV_WRITABLE : 0));
    // One that waits for room, or for its last requests, is looked at again each turn.
    if (reads && !client->session.queue.paused)
        unmark_due(client);
}

void direct_client_open(struct direct_clients *clients, uv_loop_t *loop, int descriptor)
{
    static const struct session_ops ops = {add_reply, discard};
    struct direct_client *client = NEW(struct direct_client);
    session_init(&client->session, clients->sessions, &ops);
    client->clients = clients;
    client->descriptor = descriptor;
    if (uv_poll_init(loop, &client->poll, descriptor) != 0)
        abort();
    LIST_INSERT_HEAD(&clients->all, client, link);
    clients->sessions->counters->connections++;
    watch(client, UV_READABLE);
}

void direct_client_stop(struct direct_client *client)
{
    end_input(client);
    session_withdraw(&client->session);
    mark_due(client);
}

static void free_client(uv_handle_t *poll)
{
    struct direct_client *client = OWNER(poll, struct direct_client, poll);
    close(client->descriptor);
    frame_reader_free(&client->input);
    outbox_free(&client->output);
    free(client);
}

void direct_client_close(struct direct_client *client)
{
    unmark_due(client);
    LIST_REMOVE(client, link);
    client->clients->sessions->counters->connections--;
    uv_close((uv_handle_t *)&client->poll, free_client);
}
