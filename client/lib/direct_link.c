#include "client/lib/direct_link.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "client/lib/clock.h"
#include "client/lib/link_loss.h"
#include "proto/codec/endpoint.h"
#include "proto/codec/frames.h"

enum { READ_BYTES = 256 << 10, SOCKET_BUFFER_BYTES = 4 << 20 };

struct direct_link {
    struct transport transport;
    char endpoint[PATH_MAX];
    int socket;  // -1 while it is not connected
    bool broken; // nothing more can be sent, until `receive` has told of the loss
    struct packer output;
    size_t written; // of `output`
    struct frame_reader frames;
    struct span unread; // of `input`
    char input[READ_BYTES];
};

static void disconnect(struct direct_link *link)
{
    if (link->socket >= 0)
        close(link->socket);
    link->socket = -1;
    link->broken = false;
    link->written = link->unread.size = 0;
    packer_free(&link->output);
    frame_reader_free(&link->frames);
}

static bool connect_link(struct direct_link *link)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", endpoint_path(link->endpoint));
    link->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    setsockopt(link->socket, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    if (connect(link->socket, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    disconnect(link);
    return false;
}

static size_t unwritten(const struct direct_link *link)
{
    return link->broken ? 0 : link->output.buffer.size - link->written;
}

static void write_output(struct direct_link *link)
{
    struct packer *output = &link->output;
    if (!unwritten(link))
        return;
    ssize_t size =
        send(link->socket, output->buffer.data + link->written, unwritten(link), MSG_NOSIGNAL);
    link->broken = size < 0 && errno != EAGAIN && errno != EINTR;
    link->written += size > 0 ? (size_t)size : 0;
    if (link->written < output->buffer.size / 2)
        return;
    output->buffer.size -= link->written;
    memmove(output->buffer.data, output->buffer.data + link->written, output->buffer.size);
    link->written = 0;
}

// What the socket does not take now is written by a later call.
static void link_send(struct transport *transport, struct span frame)
{
    struct direct_link *link = (struct direct_link *)transport;
    if (link->broken || (link->socket < 0 && !connect_link(link))) {
        link->broken = true;
        return;
    }
    frame_write(&link->output, frame);
    if (!link->output.failed)
        write_output(link);
}

static enum transport_event report_loss(struct direct_link *link, struct status *status)
{
    disconnect(link);
    return link_explain_loss(link->endpoint, status);
}

// False once the connection has ended. Replies that came before that are all read first.
static bool read_input(struct direct_link *link)
{
    ssize_t size = read(link->socket, link->input, sizeof link->input);
    link->unread = (struct span){link->input, size > 0 ? (size_t)size : 0};
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

static enum transport_event link_receive(struct transport *transport, int fd, int milliseconds,
                                         struct span *frame, struct status *status)
{
    struct direct_link *link = (struct direct_link *)transport;
    int64_t end = clock_ms() + milliseconds;
    for (int left = milliseconds;; left = left > 0 ? (int)MAX(end - clock_ms(), 0) : left) {
        enum frame_event event = frame_next(&link->frames, &link->unread, SIZE_MAX, frame);
        if (event == FRAME_WHOLE)
            return TRANSPORT_REPLY;
        if (event != FRAME_NONE || link->output.failed) {
            disconnect(link);
            status_set(status, STATUS_NO_MEMORY, "the client has no memory for a message");
            return TRANSPORT_FAILED;
        }
        if (link->broken && link->socket < 0)
            return report_loss(link, status);
        struct pollfd items[] = {{link->socket, unwritten(link) ? POLLIN | POLLOUT : POLLIN, 0},
                                 {fd, POLLIN, 0}};
        int ready = poll(items, 2, left);
        if (ready <= 0 || !items[0].revents)
            return ready == 0 ? TRANSPORT_QUIET : TRANSPORT_WOKEN;
        write_output(link);
        if (items[0].revents & ~POLLOUT && !read_input(link))
            return report_loss(link, status);
    }
}

// The daemon gives up the queries of a client that has gone.
static void link_abandon(struct transport *transport, bool in_order)
{
    if (!in_order)
        disconnect((struct direct_link *)transport);
}

static bool link_close(struct transport *transport, struct status *status)
{
    (void)status;
    disconnect((struct direct_link *)transport);
    free(transport);
    return true;
}

struct transport *direct_link_new(const char *endpoint)
{
    struct direct_link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    link->transport = (struct transport){link_send, link_receive, link_close,
                                         .name = link->endpoint, .abandon = link_abandon};
    link->socket = -1;
    snprintf(link->endpoint, sizeof link->endpoint, "%s", endpoint);
    return &link->transport;
}

struct transport *direct_link_try(const char *endpoint)
{
    struct transport *transport = direct_link_new(endpoint);
    if (transport && connect_link((struct direct_link *)transport))
        return transport;
    free(transport);
    return NULL;
}
