// The job of an `observe`. All is checked and its memory set aside (admit.c); then it is
// journalled, and applied in slices, between which other requests run (apply.c).
#pragma once

#include "daemon/engine/ops/observe/captions.h"
#include "daemon/engine/ops/observe/runs.h"
#include "daemon/engine/ops/reading.h"
#include "daemon/engine/report.h"

struct observation {
    const struct predictor *predictor;
    struct array_rules rules;
    void *input; // the source's, for text that comes with labels
    const struct source_ops *source;
    struct token_list symbols, labels;
    struct corpus states;        // the distinct labels
    size_t size, slice, applied; // in bytes of text, or in symbols
    struct amount new_amount;    // what the model may not know of the input, at most
    bool measured;               // that is from the symbols themselves, not from the size
    bool erased;                 // it took back text that may be on the disk
    run_array runs;              // if the request has `keys`
    size_t next_run, decoded;    // runs applied whole, and the states that they brought
    struct captions captions;
    struct change change;
    struct writer resolved;
    struct report report;
    struct ingest ingest; // its `stream` is set once the request is being applied
    struct producer *producer;
};

// The input was turned into symbols beforehand, and does not pass the stream's source.
static inline bool has_tokens(const struct observation *job)
{
    return job->symbols.tokens.count;
}

static inline bool closes_sequence(const struct request *request)
{
    return request->end || !GIVEN(request, stream);
}

// Whether its next slice can run now: on the loop, or else under the model's lock.
bool observation_may_run(const struct task *task, const struct stream *stream);
// Applies a request that was admitted. `stream` is NULL if it has none yet.
enum task_state observation_begin(struct task *task, struct stream *stream);
void observation_end(struct task *task);
