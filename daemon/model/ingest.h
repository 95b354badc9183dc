// One caller's work on one stream: the options for its input, and where the results go.
#pragma once

#include "daemon/model/sink.h"
#include "daemon/model/stream.h"

struct ingest_options {
    const struct predictor *predictor; // for `score` and `totals`
    bool score;                        // give the sink each symbol's probability
    bool totals;                       // give it each sequence's
    bool decode;                       // give it the HMM's states
    bool skip_unknown;
    uint32_t place; // where the input arose; 0 if that is not known
    struct watch_options watch;
};

struct ingest {
    struct model *model;
    struct stream *stream;
    struct ingest_options options;
    struct sink *sink;
    struct span key; // of the sequence being fed, if the client named it
    int64_t now;
    // For alerts, if the client gave them: when each of the symbols still to come happened, in
    // milliseconds since 1970, and what the columns of numbers are called.
    struct {
        const int64_t *items;
        size_t count;
    } times;
    struct {
        const struct span *items;
        size_t count;
    } names;
    // If false, the input was not journalled, so nothing that a snapshot saves may change.
    bool learn;
};

// That of the next symbol, or NO_TIME.
static inline int64_t ingest_take_time(struct ingest *ingest)
{
    if (!ingest->times.count)
        return NO_TIME;
    ingest->times.count--;
    return *ingest->times.items++;
}
