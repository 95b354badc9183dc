// One client's input to a model, and where it has got to.
#pragma once

#include "daemon/math/counts/recency.h"
#include "daemon/model/alerts/mutes.h"
#include "daemon/model/sequence.h"

#define STREAM_UNNAMED UINT32_MAX

struct stream {
    struct timer timer;
    struct model *model;
    LIST_ENTRY(stream) link;
    uint32_t number; // of its name, or STREAM_UNNAMED
    bool busy;       // a request is between two slices
    bool paused;     // its last input was not to be learned, so its progress is not stored
    bool begun;      // it has had input, and no restart has lost what that left
    bool stored;     // a journalled request has named it
    int64_t used;
    int64_t stored_use;      // the last use that was journalled
    size_t bytes;            // as counted in the model's `stream_bytes`
    struct recency *recency; // NULL unless predictions use it

    // Its progress.
    uint64_t position;   // symbols so far, over all sequences
    void *input;         // what the source holds of its text
    struct keyed *keyed; // the sequences of a keyed source, beside the one below; otherwise NULL
    struct open_keys *open_keys; // those that its client names; NULL until it does
    struct sequence sequence;
    struct mutes ignored; // the `ignore` of its latest request

    // Alerts that its timers raised, in the holder's encoding, until its client next asks.
    byte_array unsent;
    size_t unsent_count;
};

// Adds it to the model. With an empty name, it is for one request.
struct stream *stream_new(struct model *model, struct span name);
// Takes it out of its model too. It learns nothing: see `stream_close`.
void stream_free(struct stream *stream);
// Loses its progress, as a restart does to a paused stream.
void stream_reset(struct stream *stream);
void stream_drop_unsent(struct stream *stream);

// The sequence that predictions continue.
const struct sequence *stream_sequence(const struct stream *stream);
int64_t stream_expiry(const struct stream *stream);
// When it expires, or `stream_tick` has work.
int64_t stream_deadline(const struct stream *stream);
// Multiplications that ending all its sequences may take.
double stream_peak_work(const struct stream *stream);
// Brings its timer and its model's memory up to date, after a change.
void stream_account(struct stream *stream);
// Drops the symbols that the map drops from all that it holds.
void stream_prune(struct stream *stream, struct symbol_map map);

void stream_save_progress(const struct stream *stream, struct writer *writer);
void stream_load_progress(struct stream *stream, struct reader *reader);
// All the model's streams that are `stored`.
void streams_save(const struct model *model, struct writer *writer);
void streams_load(struct model *model, struct reader *reader);
