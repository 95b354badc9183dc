// The way of input through a stream: numbered, followed by the HMM, scored, learned and reported.
#pragma once

#include "daemon/engine/report.h"

// One request's work on one stream.
struct intake {
    struct model *model;
    struct stream *stream;
    const struct request *request;
    int64_t now;
    enum using using;
    // If false, the request was not journalled: nothing that a snapshot saves may change.
    bool learn;
    struct report report;
    // Hears of each alert, unless it is NULL.
    void (*publish)(void *context, struct span alert);
    void *context;
};

// These four work on the intake's stream.
void intake_text(struct intake *intake, struct span text);
// Takes the held text as whole.
void intake_flush(struct intake *intake);
// Ends its sequences, or else cuts them off. The held text stays held.
void intake_close(struct intake *intake, bool ended);
// For its own sequence. Ends of empty sequences are dropped, in place. `labels` may be NULL, and
// otherwise there are no such ends.
void intake_tokens(struct intake *intake, struct token *tokens, size_t count,
                   const struct token *labels);

// For any sequence of the stream. No end may close an empty sequence.
void intake_batch(struct intake *intake, struct sequence *sequence, const struct batch *batch);
// Leaves a sequence without an ending, and clears it.
void intake_cut(struct intake *intake, struct sequence *sequence);
// Counts an alert, one packed map, and sends it with the reply and to subscribers.
void intake_alert(struct intake *intake, struct span alert);
