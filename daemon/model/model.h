// A model: a vocabulary, the parts that learn from its symbols, and the streams that feed them.
#pragma once

#include <sys/queue.h>

#include "common/base/registry.h"
#include "common/base/timers.h"
#include "daemon/math/counts/estimator.h"
#include "daemon/model/cursor.h"
#include "daemon/model/hmm/hidden.h"
#include "daemon/model/source/source.h"

struct model {
    struct settings settings;
    char *settings_text;

    struct vocab *vocab; // it may hold symbols without a count
    part_list parts;
    // The parts that have a role of their own.
    struct source source;
    struct counts *counts;
    struct hidden *hidden;
    struct policy *policy; // NULL unless it watches, as are the next two
    struct alert_history *history;
    struct mutes *mutes;
    struct line_history *line_history; // NULL unless its symbols are lines

    struct rng rng;
    uint64_t observed, since_fade;
    bool faded;

    struct registry streams;
    LIST_HEAD(, stream) all_streams; // also those without a name, which last for one request
    size_t stream_bytes;

    // Since it was made or loaded: alerts, and the surprise of a sample of its input.
    uint64_t alerts, next_sample, sampled_symbols;
    double sampled_bits;

    timer_heap timers; // of its streams, and any that its holder adds
    void *holder;
};

static inline enum tokens model_tokens(const struct model *model)
{
    return (enum tokens)model->settings.tokens;
}

// Zeroed for a model of symbols.
static inline struct value_format model_format(const struct model *model)
{
    return model->hidden->format ? *model->hidden->format : (struct value_format){0};
}

// Its state is NULL if the model has no part with that tag.
struct part model_part(const struct model *model, struct span tag);

// Teaches the counts and the HMM, as `counts_learn` does.
void model_learn(struct model *model, struct cursor *cursor, const symbol_id *ids, size_t count,
                 double *probs);
// Teaches the HMM a batch of numbers.
void model_learn_values(struct model *model, struct cursor *cursor, const struct batch *batch);
// Leaves the cursor's sequence without an ending, and starts afresh.
void model_cut(struct model *model, struct cursor *cursor);
// A map that keeps every symbol, for free().
symbol_id *model_identity_map(const struct model *model);

// Whether `model_merge` can add the other.
bool model_check_merge(const struct model *into, const struct model *from, struct status *status);
// Returns what `hidden_merge` does. Afterwards the other is fit only to be freed.
const char *model_merge(struct model *into, struct model *from);

size_t model_bytes(const struct model *model);
// Multiplications that learning this much may take beyond its usual cost for each symbol.
double model_peak_work(const struct model *model, struct amount amount);
// The most by which learning this much can raise `model_bytes`.
size_t model_growth(const struct model *model, struct amount amount);
