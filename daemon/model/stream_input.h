// Feeding a stream. Each function works on `ingest->stream`.
#pragma once

#include "daemon/model/ingest.h"

// Whether `text` may follow once `erase` held characters are taken back, and then the end of input
// if `last`. `stream` is NULL if the text starts afresh. Changes nothing.
bool stream_check_text(const struct model *model, const struct stream *stream, size_t erase,
                       struct span text, bool last, struct status *status);

// Comes first, so that the sink gets the states of recent symbols if the options ask for states.
void stream_begin(struct ingest *ingest);
// Sets `ingest->learn`, and pauses or resumes the stream if that changes.
void stream_set_learning(struct ingest *ingest, bool learn);

void stream_feed_text(struct ingest *ingest, struct span text);
// For the stream's own sequence. Ends of empty sequences are dropped, in place. `labels` may be
// NULL, and otherwise there are no such ends.
void stream_feed_tokens(struct ingest *ingest, struct token *tokens, size_t count,
                        const struct token *labels);
// The same for the sequence of a key, which the last token may end.
void stream_feed_key(struct ingest *ingest, struct span key, struct token *tokens, size_t count,
                     const struct token *labels);
// Takes the held text as whole.
void stream_flush(struct ingest *ingest);
// Ends its sequences, or else cuts them off. The held text stays held.
void stream_close(struct ingest *ingest, bool ended);
// Runs the timers of its sequences that are due at `ingest->now`.
void stream_tick(struct ingest *ingest);
