// One client, on any transport: its requests wait their turn and then for the disk, and what it may
// hold is bounded.
#pragma once

#include <stdatomic.h>

#include "daemon/server/committer.h"

// What all sessions share. Set the first two members, and zero the rest.
struct sessions {
    struct committer *committer;
    struct counters *counters;
    size_t held_bytes;          // of requests, and of replies that wait for the disk
    atomic_size_t unsent_bytes; // of replies that their transport holds
    size_t most_bytes;          // of the two together
};

// One request. It is the first member of the transport's own struct, which holds its frame.
struct call {
    struct job job;
    struct waiter waiter;
    struct session *session;
};

// Each takes the call back. `reply` may also take the bytes, and leave the packer zeroed.
struct session_ops {
    void (*reply)(struct call *call, struct packer *reply);
    void (*discard)(struct call *call);
};

// It is the first member of the transport's own struct.
struct session {
    const struct session_ops *ops;
    struct sessions *shared;
    struct job_queue queue;
    size_t request_bytes, waiting_bytes;
    atomic_size_t unsent_bytes;
};

// Counts what is held toward the memory limit, and works out how much more may be. Once a turn.
void sessions_account(struct sessions *shared);

void session_init(struct session *session, struct sessions *shared, const struct session_ops *ops);
// Whether it holds nothing, and so may be freed.
bool session_idle(const struct session *session);

// Whether it may take one more request of this size.
bool session_has_room(const struct session *session, size_t size);
// Counts a request, of which only the size is known yet, and takes that back.
void session_hold(struct session *session, size_t size);
void session_unhold(struct session *session, size_t size);
// `call->job.frame` must be set.
void session_submit(struct session *session, struct call *call);
// Answers a request without running it.
void session_refuse(struct session *session, struct call *call, const struct status *status);
// Drops the requests that have not begun.
void session_withdraw(struct session *session);

// The transport counts the replies that it holds. The second may be called on any thread, and the
// session may be freed as soon as it has counted.
void session_add_unsent(struct session *session, size_t size);
void session_drop_unsent(struct session *session, size_t size);
// Whether its client has left too many replies unread.
bool session_is_backed_up(const struct session *session);
// Pauses or resumes its requests, by the replies that it now holds.
void session_pace(struct session *session);
