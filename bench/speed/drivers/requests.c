// requests ENDPOINT FILE CLIENTS WINDOW PAUSE: sends the file's requests, each a 32-bit size and
// a frame, over that many connections, with up to WINDOW unanswered on each and PAUSE microseconds
// between rounds. It unpacks every reply, and stops at an error. The latencies are those of a
// round: a request's, with one client and a window of one.
#include <unistd.h>

#include "bench/speed/drivers/connection.h"
#include "proto/codec/unpack.h"

struct client {
    struct connection *connection;
    size_t unanswered;
};

static void reply_await(struct client *client, msgpack_zone *zone)
{
    struct span frame = connection_receive(client->connection), message;
    msgpack_object reply;
    size_t offset = 0;
    if (msgpack_unpack(frame.data, frame.size, &offset, zone, &reply) != MSGPACK_UNPACK_SUCCESS)
        errx(2, "a reply is not msgpack");
    const msgpack_object *error = object_get(object_get(&reply, "error"), "message");
    if (error && object_span(error, &message))
        errx(2, "refused: %.*s", SPAN_ARGS(message));
    msgpack_zone_clear(zone);
    client->unanswered--;
}

static void request_send(struct client *client, struct span frame)
{
    connection_send(client->connection, frame);
    client->unanswered++;
}

static void client_connect(struct client *client, const char *endpoint, msgpack_zone *zone)
{
    client->connection = connection_open(endpoint);
    request_send(client, span_of("\x81\xa2op\xa4ping")); // so that the handshake is not timed
    connection_flush(client->connection);
    reply_await(client, zone);
}

// Reads replies until at most `kept` are due, or none once the requests have run out, and fills the
// window.
static void client_turn(struct client *client, struct span *requests, size_t window, size_t kept,
                        msgpack_zone *zone)
{
    while (client->unanswered > (requests->size ? kept : 0))
        reply_await(client, zone);
    while (requests->size && client->unanswered < window) {
        uint32_t size;
        memcpy(&size, span_take(requests, sizeof size), sizeof size);
        request_send(client, (struct span){span_take(requests, size), size});
    }
    connection_flush(client->connection);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(double_array rounds)
{
    double total = 0;
    ARRAY_EACH (round, rounds)
        total += *round;
    qsort(rounds.items, rounds.count, sizeof(double), ascending);
    printf("{\"seconds\": %g, \"median\": %g, \"p99\": %g, \"worst\": %g}\n", total,
           rounds.items[rounds.count / 2], rounds.items[rounds.count * 99 / 100],
           rounds.items[rounds.count - 1]);
}

int main(int count, char **arguments)
{
    if (count != 6)
        errx(2, "arguments: ENDPOINT FILE CLIENTS WINDOW PAUSE");
    struct span requests = file_map(arguments[2]);
    size_t client_count = strtoul(arguments[3], NULL, 10), window = strtoul(arguments[4], NULL, 10);
    useconds_t pause = (useconds_t)strtoul(arguments[5], NULL, 10);
    struct client *clients = mem_new(client_count, sizeof *clients);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    for (size_t i = 0; i < client_count; i++)
        client_connect(&clients[i], arguments[1], zone);

    // A lone client keeps the daemon busy by leaving half of its window unread.
    size_t kept = client_count == 1 ? window / 2 : 0;
    double_array rounds = {0};
    size_t unanswered;
    do {
        if (pause)
            usleep(pause);
        double began = clock_seconds(CLOCK_MONOTONIC);
        unanswered = 0;
        for (size_t i = 0; i < client_count; i++) {
            client_turn(&clients[i], &requests, window, kept, zone);
            if (client_count * window == 1 && clients->unanswered)
                reply_await(clients, zone);
            unanswered += clients[i].unanswered;
        }
        ARRAY_PUSH(rounds, clock_seconds(CLOCK_MONOTONIC) - began);
    } while (requests.size || unanswered);
    report(rounds);
    ARRAY_FREE(rounds);
    free(clients);
}
