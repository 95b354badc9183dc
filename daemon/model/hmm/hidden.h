// A model's HMM, of whichever kind.
#pragma once

#include "daemon/math/hmm/learner.h"
#include "daemon/model/batch.h"
#include "daemon/model/corpus.h"
#include "daemon/model/hmm/named.h"
#include "daemon/model/part.h"
#include "daemon/model/settings.h"

// The first member of each kind's state.
struct hidden {
    const struct hidden_kind *kind;
    uint64_t replacements;       // how often a fit or a merge has replaced its parameters
    struct value_format *format; // the model's, if it is one of numbers
};

// What a function returns is valid until the HMM next changes.
struct hidden_kind {
    struct part_ops part;  // its tag is the name that `info` gives
    const char *no_states; // the error while it has none
    bool is_default;       // it predicts unless a request names another predictor
    bool open_alphabet;    // its symbols come from the input, and some mass is left for new ones

    // Whether these settings ask for it.
    bool (*wanted)(const struct settings *settings);
    // NULL if `settings->given` is damaged. `vocab` is the model's.
    struct hidden *(*create)(const struct settings *settings, struct vocab *vocab);

    // These need states. `states` itself is NULL for a kind that never has any.
    const struct vocab *(*states)(const struct hidden *hidden);
    const struct vocab *(*symbols)(const struct hidden *hidden);
    const struct hmm *(*chain)(struct hidden *hidden);
    const struct hmm_table *(*table)(struct hidden *hidden);
    // Fills a zeroed row with P(symbol | state).
    void (*emission)(struct hidden *hidden, struct span symbol, double *row);

    // The rest may be NULL.
    // Whether `table` is at hand, for a kind that makes it after each change.
    bool (*has_table)(const struct hidden *hidden);
    // Whether it has learned this one of its `symbols`.
    bool (*knows)(const struct hidden *hidden, symbol_id id);
    // How often learning has changed the meaning of its states.
    uint64_t (*epoch)(const struct hidden *hidden);
    // Learns without labels. It makes the sequence's track when it first needs one.
    void (*learn)(struct hidden *hidden, struct track **track, const struct batch *batch);
    // The multiplications that learning so many symbols may take beyond their own.
    double (*replay_work)(const struct hidden *hidden, size_t symbols);
    // Learns what a track holds as a sequence without an ending.
    void (*cut)(struct hidden *hidden, struct track *track);
    // Learns from the batch's labels. `label_plus_one` is the sequence's latest, or 0.
    void (*learn_labels)(struct hidden *hidden, uint32_t *label_plus_one,
                         const struct batch *batch);
    // Wipes the symbols that it holds in their order.
    void (*wipe_history)(struct hidden *hidden);
    // For a kind that numbers its own symbols, and so has no `prune`.
    void (*forget)(struct hidden *hidden, struct span symbol);
    // Goes on from an HMM with as many states, fitted to `evidence` symbols, of which its states
    // had these `shares`, if that is known. It may take its parts.
    void (*adopt)(struct hidden *hidden, struct named_hmm *fitted, uint64_t evidence,
                  const double *shares);
    // For two of this kind, as `hidden_check_merge` and `hidden_merge`.
    bool (*check_merge)(const struct hidden *into, const struct hidden *from,
                        struct status *status);
    const char *(*merge)(struct hidden *into, struct hidden *from, struct symbol_map map);
};

// 0 if there is no HMM, or it has seen no label yet.
uint32_t hidden_state_count(const struct hidden *hidden);
// Whether it has states, which the functions down to `hidden_evidence` need.
bool hidden_check(const struct hidden *hidden, struct status *status);

static inline const struct vocab *hidden_states(const struct hidden *hidden)
{
    return hidden->kind->states(hidden);
}

static inline const struct vocab *hidden_symbols(const struct hidden *hidden)
{
    return hidden->kind->symbols(hidden);
}

static inline const struct hmm *hidden_chain(struct hidden *hidden)
{
    return hidden->kind->chain(hidden);
}

static inline const struct hmm_table *hidden_table(struct hidden *hidden)
{
    return hidden->kind->table(hidden);
}

// Whether a loaded HMM emits what the model reads.
bool hidden_has_format(struct hidden *hidden);
// Whether it has learned enough to have parameters.
bool hidden_check_learned(struct hidden *hidden, struct status *status);
// The numbers in its table, and the bytes that `hidden_table` would allocate now.
size_t hidden_table_size(const struct hidden *hidden);
size_t hidden_table_growth(const struct hidden *hidden);
struct named_hmm hidden_copy(struct hidden *hidden);
bool hidden_knows(const struct hidden *hidden, struct span symbol);
// The evidence of a corpus. It borrows from the corpus; `evidence_free` frees the rest.
struct evidence hidden_evidence(struct hidden *hidden, const struct corpus *corpus,
                                bool skip_unknown);
void evidence_free(struct evidence *evidence);

// Rises whenever the states may have changed their meaning.
uint64_t hidden_epoch(const struct hidden *hidden);
bool hidden_check_merge(const struct hidden *into, const struct hidden *from,
                        struct status *status);
// Returns "added", "kept" or "replaced", or NULL if `into` is no HMM. `map` leads from the other
// model's numbers to this one's. It may take the other's parts.
const char *hidden_merge(struct hidden *into, struct hidden *from, struct symbol_map map);
