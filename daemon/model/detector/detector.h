// A detector judges input, and keeps its own statistics of what is normal. It raises no alert and
// teaches the model nothing: the policy decides both.
#pragma once

#include "daemon/math/anomaly/mix.h"
#include "daemon/math/counts/estimator.h"
#include "daemon/model/batch.h"
#include "daemon/model/part.h"
#include "daemon/model/settings.h"

// The points at which input is judged.
enum scope {
    SCOPE_SYMBOL, // each symbol, and the end of each sequence
    SCOPE_WINDOW, // a sequence at its end, or every MIX_EVENTS symbols, unless it had an anomaly
    SCOPE_COUNT,
};

// What is judged. The model has not learned it yet.
struct subject {
    struct counts *counts;
    const struct context *context; // what came before the symbol
    symbol_id id;                  // SYMBOL_END at the end of a sequence
    uint64_t count;                // how often it has been learned
    uint64_t name;                 // if not 0, it stands for the symbol in signatures
    struct token token;
    const struct event *event; // NULL unless the source is keyed
    const struct mix *mix;     // of the window, in SCOPE_WINDOW
    double ending;             // at the end of a sequence, its probability; otherwise 1
    bool templated;            // symbols are templates
    bool job;                  // the sequence is judged and learned as a whole
    bool trusted;              // the input is taken as normal, whatever is found
    bool history;              // it is trusted, but what stands out may yet be set aside
    bool unfamiliar; // it follows or holds something new or anomalous, so statistics say little
};

// Zeroed, it finds nothing wrong.
struct finding {
    const char *reason; // of the alert; NULL if the subject is normal
    uint64_t signature; // the same for repeats of one anomaly
    double bits;        // of surprise; a detector may set this for its own use on normal input too
    bool novel;         // the symbol has never been learned
    // Set if the anomaly is how often one symbol came in the window.
    bool counted;
    symbol_id id;
    uint32_t usual, found;
    double usual_share;
};

// What the policy made of a finding.
enum decision {
    DECISION_NORMAL, // there was none, or it is a lasting change, or the input is trusted
    DECISION_FIRST,  // an anomaly that is new
    DECISION_REPEAT, // one that has come before
};

// A function that would do nothing is NULL.
struct detector_kind {
    struct part_ops part;
    // Returns its state. `settings` and `vocab` are the model's, and last as long.
    void *(*create)(const struct settings *settings, const struct vocab *vocab);
    struct {
        void (*judge)(const void *state, const struct subject *subject, struct finding *finding);
        // Follows each judgement of input that is learned.
        void (*learn)(void *state, const struct subject *subject, const struct finding *finding,
                      enum decision decision);
    } scopes[SCOPE_COUNT];
    // Whether it has seen enough sequences for their endings to be judged.
    bool (*knows_endings)(const void *state);
    // Follows the end of some history. It unlearns what stands out, appends why, and returns how
    // many sequences it has looked at.
    uint64_t (*screen)(void *state, set_aside_array *reasons);
};

// Signatures are stored, so these keep their values.
enum signature_kind { SIGNATURE_NEW, SIGNATURE_ORDER, SIGNATURE_MIX, SIGNATURE_SERIES };

// Never 0.
uint64_t signature_of(enum signature_kind kind, uint64_t first, uint64_t second);
// That of a new symbol: `name` is its number, or the hash of its text if it has none.
uint64_t signature_of_new(uint64_t name);
// Whether its sequence is all that a program says, with stamps. Its counts and pauses are then left
// to the detectors of series, which know of time.
bool subject_is_timed(const struct subject *subject);
// The `ngram` probability of a symbol in the subject's context.
double subject_probability(const struct subject *subject, symbol_id id);
