// Keeps requests until they are answered, and sends them again until each is applied once.
#pragma once

#include "client/lib/exchange.h"

// Zeroed but for `transport` and `owner`, and with `exchanges` initialised, it is empty.
struct request_queue {
    struct transport *transport;
    const char *owner;
    int timeout;   // in milliseconds; negative for none
    size_t window; // the most that may be unfinished

    TAILQ_HEAD(exchanges, exchange) exchanges; // oldest first, until they are removed
    struct exchange *oldest;                   // that is unfinished
    size_t count, unfinished, unfinished_bytes, unanswered;
    uint64_t last_id;

    bool reached; // a reply has come
    bool stalled; // some exchanges are due, and go once nothing is unanswered
    int pause;    // milliseconds to wait before they do
    int64_t waited_ms, disk_waited_ms;
};

// Takes over the exchange, and sends it once the window has room.
void request_queue_add(struct request_queue *queue, struct exchange *exchange);
// Whether the exchange is finished. Waits as `nextsym_wait` does.
bool request_queue_wait(struct request_queue *queue, const struct exchange *exchange, int fd,
                        int milliseconds);
// Waits for the exchange to finish, and hands it back.
void request_queue_remove(struct request_queue *queue, struct exchange *exchange);
// Finishes with this failure all that are unfinished.
void request_queue_abandon(struct request_queue *queue, const struct status *status);
