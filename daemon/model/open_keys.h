// The open sequences that a stream's client has named by key. Unlike a log's, they end only when
// the client says so.
#pragma once

#include "daemon/model/sequence.h"

struct open_key {
    TAILQ_ENTRY(open_key) link;
    struct sequence sequence;
    uint32_t number; // of its key
    size_t bytes;    // as last counted
};

struct open_keys {
    struct registry keys;
    TAILQ_HEAD(, open_key) all; // the oldest first, so that they close in the same order on replay
    size_t sequence_bytes;
};

struct open_keys *open_keys_new(void);

// Finds or opens the key's sequence.
struct open_key *open_keys_add(struct open_keys *open, struct span key);
// Comes after a change of its sequence.
void open_keys_account(struct open_keys *open, struct open_key *entry);
// It learns nothing: see `pipeline_cut`.
void open_keys_remove(struct open_keys *open, struct open_key *entry);

// The rest take NULL as a set without sequences.
void open_keys_free(struct open_keys *open);
// NULL if the key has no open sequence.
const struct sequence *open_keys_find(const struct open_keys *open, struct span key);
void open_keys_prune(struct open_keys *open, struct symbol_map map);
// Drops the sequences whose keys hold the secret.
void open_keys_forget(struct open_keys *open, struct span secret);
size_t open_keys_bytes(const struct open_keys *open);
void open_keys_save(const struct open_keys *open, struct writer *writer);
struct open_keys *open_keys_load(struct reader *reader, const struct model *model);
