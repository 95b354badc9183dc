// The proof of a `forget`: the snapshot that stores it is searched for the secret as it is written,
// and so are the files that `salvage` kept.
#pragma once

#include "common/base/archive.h"
#include "common/base/bounds.h"
#include "common/base/secret.h"
#include "common/base/status.h"

struct folder;

// It is in shared memory, so that a snapshot's child can report to its parent.
struct purge {
    struct secret *secret;
    struct status outcome; // where the secret still is; STATUS_OK if nowhere
};
typedef ARRAY(struct purge *) purge_list;

// Takes the secret.
struct purge *purge_new(struct secret *secret);
// Accepts NULL.
void purge_free(struct purge *purge);

// Searches one record of a snapshot. Set `purges`, and zero the rest for each record.
struct inspection {
    const purge_list *purges;
    char model[MAX_NAME_BYTES + 1], section[32];
};
// For a writer's `inspect`, with an inspection as its context.
void purge_inspect(void *context, enum written kind, struct span bytes);

// Overwrites the secret in the `damaged-*` folders. An exact one is only reported, since nothing
// there tells where a symbol starts.
void purge_damaged(struct purge *purge, const struct folder *folder);
