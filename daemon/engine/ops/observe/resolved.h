// What the record of an `observe` holds beside the request, because replay could not work it out.
#pragma once

#include "daemon/model/stream.h"

struct resolved {
    // Those of a text with labels, or NULL: another tokenizer might not give one for each label.
    const struct token_list *symbols;
    // A stream whose progress replay cannot know, or NULL: its last input was not journalled, or it
    // is in the middle of this request.
    const struct stream *stream;
    // If a snapshot holds the first part of the request: how long that is, and the size of a slice.
    size_t applied, slice;
};

// Writes nothing if there is nothing to tell.
void resolved_write(struct resolved resolved, struct writer *writer);
// Reads all but the stream. Any symbols go to `symbols`, and point into the reader's input.
struct resolved resolved_read(struct reader *reader, struct token_list *symbols);
// Reads the rest into the stream.
void resolved_read_stream(struct reader *reader, struct stream *stream);
