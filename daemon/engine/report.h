// What `observe` gathers for its reply while the input goes by.
#pragma once

#include "daemon/engine/state/stream.h"

// Up to BATCH_SYMBOLS symbols of one stream, with the ends of sequences among them.
struct batch {
    const struct token *tokens;
    const symbol_id *ids; // SYMBOL_END where a token has no text; SYMBOL_UNKNOWN if not learning
    size_t count;
    const struct token *labels;      // one for each token, or NULL
    const struct sighting *sighting; // the log event behind a batch of one, or NULL
};

enum { BATCH_SYMBOLS = 4096 };

// Zeroed, it is empty.
struct report {
    size_t accepted, collapsed; // symbols, and alerts held back as repeats
    struct list symbols, ends, ids, lines, bits, totals, alerts;
    struct decoded decoded; // `impossible` counts as the stream's position does
    double_array belief;
};

void report_free(struct report *report);
// Counts a batch, and adds what the request asks for about it. It must not be learned yet.
void report_symbols(struct report *report, const struct request *request,
                    const struct batch *batch);
// Adds the batch's `bits` and `totals`, from its probabilities and whether each symbol is unknown.
void report_scores(struct report *report, const struct request *request, struct sequence *sequence,
                   const struct batch *batch, const double *probs, const bool *unknown);
void report_pack(const struct report *report, const struct request *request, struct stream *stream,
                 struct map *reply);

// Packs an array of the names of states.
void pack_states(struct packer *packer, const struct vocab *names, const hmm_state *states,
                 size_t count);
// The sum of the logarithms, with few calls to log().
double log_product(const double *probs, size_t count);
