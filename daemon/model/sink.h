// Where a model writes what it makes of its input.
#pragma once

#include "common/base/choices.h"
#include "daemon/math/hmm/decoder.h"
#include "daemon/model/batch.h"

enum { MOST_EXPECTED = 3 };

// `template` is empty unless the source has templates.
struct symbol_name {
    struct span symbol, template;
};

struct expected {
    struct symbol_name name;
    double p;
    bool counted; // the alert is about how often it came in the sequence
    uint32_t usual, found;
};

struct alert {
    uint64_t number;
    uint64_t resolves;  // on a `resolved` alert, the number of the one that it ends; otherwise 0
    uint64_t signature; // what `policy_accept` takes; 0 if there is nothing to accept
    bool unstored;      // its input is not learned, so no text of it may reach the disk
    const char *reason;
    enum severity severity;
    int64_t time;        // in milliseconds since 1970, by the log's clock if it has one
    int16_t offset;      // of that clock, in minutes east of UTC
    struct span summary; // one sentence
    uint32_t line;
    struct span text, sequence; // the sequence's name may be empty
    struct symbol_name name;    // empty if the alert is about no one symbol
    double bits;
    uint64_t repeats; // how many like it were not shown since the last one
    struct expected expected[MOST_EXPECTED];
    size_t expected_count;
};

// The score of a sequence that has ended.
struct total {
    uint32_t line;
    uint64_t symbols, unknown;
    double log_prob;
};

// What a function is given is valid during the call only. Zeroed, a sink has no functions.
struct sink {
    // `probs` has the probability of each token, or is NULL if none was asked for.
    void (*batch)(struct sink *sink, const struct batch *batch, const double *probs);
    void (*total)(struct sink *sink, struct total total);
    void (*alert)(struct sink *sink, const struct alert *alert);
    void (*set_aside)(struct sink *sink, struct span summary); // of history that was not learned

    size_t accepted, collapsed; // symbols, and alerts held back as repeats
    size_t keyed;               // events in which the model's `key` or `key_field` was found
    struct decoded decoded;     // `impossible` counts as the stream's position does
    double_array belief;        // in each state; empty at the start of a sequence
};

static inline void sink_free(struct sink *sink)
{
    ARRAY_FREE(sink->decoded.states);
    ARRAY_FREE(sink->decoded.impossible);
    ARRAY_FREE(sink->belief);
}
