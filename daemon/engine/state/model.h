// A model: a vocabulary, counts and an HMM, with the streams and producers that feed them.
#pragma once

#include <sys/queue.h>

#include "common/base/counters.h"
#include "common/base/registry.h"
#include "common/base/timers.h"
#include "daemon/engine/state/cursor.h"
#include "daemon/math/counts/estimator.h"

struct model_figures {
#define X(name, kind, help) uint64_t name;
    MODEL_COUNTERS(X)
#undef X
};

struct model {
    struct settings settings;
    char *settings_text;

    // What it has learned. The vocabulary may hold symbols without a count.
    struct vocab *vocab;
    struct counts *counts;
    struct hidden hidden;
    struct templates *templates; // of a `log` model
    struct watcher *watcher;     // of one that watches
    struct rng rng;
    uint64_t observed, since_fade;
    bool faded;

    struct registry streams, producers;
    LIST_HEAD(, stream) all_streams; // also those without a name, which last for one request
    size_t client_bytes;             // of the streams and producers

    // For `stats`, since the daemon started: alerts, and the surprise of a sample of its input.
    uint64_t alerts, next_sample, sampled_symbols;
    double sampled_bits;

    // Its place in the engine.
    uint32_t number;
    uint64_t serial;  // tells it from an earlier model of the same name
    uint64_t forgets; // tells whether a copy of its symbols may hold a forgotten one
    timer_heap *timers;
    unsigned feeders;             // tasks that are between two slices of their input
    struct task *owner;           // a task that has it alone, or will once the feeders are done
    struct model_figures figures; // as of its last change, and so safe to read beside an owner
};

// NULL if a pattern among the settings is refused.
struct model *model_new(const struct settings *settings, struct status *status);
void model_free(struct model *model);

static inline enum tokens model_tokens(const struct model *model)
{
    return (enum tokens)model->settings.tokens;
}

static inline bool model_skips_unknown(const struct model *model, const struct request *request)
{
    return model->settings.skip_unknown || request->skip_unknown;
}

// Not for USING_HMM.
static inline const struct estimator *estimator_of(enum using using)
{
    return using == USING_BIGRAM ? &bigram_estimator : &ngram_estimator;
}

// Teaches the counts and a learned HMM, as `counts_learn` does.
void model_learn(struct model *model, struct cursor *cursor, const symbol_id *ids, size_t count,
                 double *probs);
// Leaves the cursor's sequence without an ending, and starts afresh.
void model_cut(struct model *model, struct cursor *cursor);
// Halves the counts. Symbols left without one may lose their numbers.
void model_fade(struct model *model);
// Takes the symbols that the map drops out of all that holds symbols in their order.
void model_prune_buffers(struct model *model, struct symbol_map map);
// Removes the symbols that the map drops, which have no count, from the model and its streams.
void model_remove_symbols(struct model *model, struct symbol_map map);
// A map that keeps every symbol, for free().
symbol_id *model_identity_map(const struct model *model);

// Whether `model_merge` can add the other.
bool model_check_merge(const struct model *into, const struct model *from, struct status *status);
// Returns what `hidden_merge` does. Afterwards the other is fit only to be freed.
const char *model_merge(struct model *into, struct model *from);

// The most by which learning this much can raise its memory.
size_t model_growth(const struct model *model, size_t symbols, size_t new_symbols,
                    size_t text_bytes);
struct model_figures model_measure(const struct model *model);

// The settings and, with `data`, what it has learned; never its streams or producers.
void model_save(const struct model *model, bool data, struct writer *writer);
// NULL if the reader failed.
struct model *model_load(struct reader *reader);
