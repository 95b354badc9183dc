// One source of input to a model.
#pragma once

#include "daemon/engine/state/sequence.h"
#include "daemon/math/counts/recency.h"

#define STREAM_UNNAMED UINT32_MAX

struct stream {
    struct timer timer;
    struct model *model;
    LIST_ENTRY(stream) link;
    uint32_t number; // of its name, or STREAM_UNNAMED
    bool busy;       // a request is between two slices
    bool paused;     // its last input was not to be learned, so none of what it holds is stored
    bool begun;      // it has had input, and no restart has lost what that left
    int64_t used;
    uint64_t position; // symbols so far, over all sequences
    size_t bytes;      // as counted in the model's `client_bytes`

    // Text goes through one of these. A log has sequences of its own, beside the one below.
    struct tokenizer *tokenizer;
    struct log_source *log;
    struct sequence sequence;
    struct recency *recency; // NULL unless predictions use it
};

// Adds it to the model. With an empty name, it is for one request.
struct stream *stream_new(struct model *model, struct span name);
// Takes it out of its model too. It learns nothing: see `intake_close`.
void stream_free(struct stream *stream);
// Loses all that a restart loses of a paused stream.
void stream_blank(struct stream *stream);

// The sequence that predictions continue.
const struct sequence *stream_sequence(const struct stream *stream);
int64_t stream_expiry(const struct stream *stream);
// When it expires, or a timer of its log runs out.
int64_t stream_deadline(const struct stream *stream);
// Brings its timer and its model's memory up to date, after a change.
void stream_account(struct stream *stream);
// Drops the symbols that the map drops from all that it holds.
void stream_prune(struct stream *stream, struct symbol_map map);

void stream_save(const struct stream *stream, struct writer *writer);
// Into the model.
void stream_load(struct model *model, struct reader *reader);
