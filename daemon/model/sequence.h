// One sequence in progress: its context, how far it has been learned, and the HMM's view of it.
#pragma once

#include "daemon/math/hmm/decoder.h"
#include "daemon/math/hmm/filter.h"
#include "daemon/model/model.h"

// How many symbols back an HMM looks when it first turns to a sequence. Following every sequence
// all the time would slow learning, and a learned HMM has forgotten earlier symbols anyway.
enum { RECENT_SYMBOLS = 128 };

// Zeroed, it is at its start.
struct sequence {
    struct context context; // for predictions; the cursor's lags behind if learning waits
    struct cursor cursor;
    uint64_t length;
    id_array recent;            // the last symbols, unless the HMM is given
    double_array recent_values; // for a model of numbers, a vector for each of those
    uint32_t label_plus_one;    // of the last symbol, if it had one
    bool by_client_key;         // it is one of a stream's `open_keys`

    // These are NULL, or have seen every symbol since they were made.
    struct filter *filter;
    struct decoder *decoder;
    uint32_t states; // how many they were made for

    // The score so far, for `totals`.
    uint32_t first_line;
    uint64_t unknown;
    double log_prob;

    struct window *window; // the alert policy's own, NULL until it needs one
};

// A log's own sequences have none, since their states are wanted at once.
static inline bool sequence_has_decoder(const struct sequence *sequence, const struct model *model)
{
    return sequence->by_client_key || !model->source.ops->keyed;
}

// Leaves it zeroed. It learns nothing: see `pipeline_cut`.
void sequence_clear(struct sequence *sequence);
// Moves `context`, `length` and `recent` on.
void sequence_push(struct sequence *sequence, const struct model *model, const struct batch *batch);
// Drops the filter and the decoder.
void sequence_unfollow(struct sequence *sequence);
// The recent symbols, which the caller frees.
struct corpus sequence_recent(const struct sequence *sequence, const struct model *model);
// A filter that has seen the sequence, which the caller frees. The HMM must have states.
struct filter *sequence_filter(const struct sequence *sequence, struct model *model,
                               bool skip_unknown);

// Drops the symbols that the map drops from all that it holds.
void sequence_prune(struct sequence *sequence, struct symbol_map map);
// Beside the struct itself.
size_t sequence_bytes(const struct sequence *sequence);
void sequence_save(const struct sequence *sequence, struct writer *writer);
struct sequence sequence_load(struct reader *reader, const struct model *model);
struct sequence sequence_load_by_key(struct reader *reader, const struct model *model);
