// What the record of an `observe` holds beside the request, because replay could not work it out.
#pragma once

#include "daemon/model/stream.h"

// `symbols`, unless NULL, are those of a text with labels: another tokenizer might not give one for
// each label. `resumed`, unless NULL, is a stream whose unlearned input was not journalled, but has
// moved its position on. Writes nothing if both are NULL.
void resolved_write(const struct token_list *symbols, const struct stream *resumed,
                    struct writer *writer);
// These two read in this order. The first returns whether there were symbols, which point into the
// reader's input.
bool resolved_read_symbols(struct reader *reader, struct token_list *symbols);
void resolved_read_progress(struct reader *reader, struct stream *stream);
