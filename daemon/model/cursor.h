// Where the learning of one sequence has got to.
#pragma once

#include "daemon/math/counts/counts.h"
#include "daemon/math/hmm/learner.h"

// Zeroed, it is at the start of a sequence.
struct cursor {
    struct context context;
    struct track *track; // NULL until a learner needs it
};

void cursor_free(struct cursor *cursor);
// Drops the symbols that the map drops. A context that held one starts afresh.
void cursor_prune(struct cursor *cursor, struct symbol_map map);
size_t cursor_bytes(const struct cursor *cursor);
void cursor_save(const struct cursor *cursor, struct writer *writer);
struct cursor cursor_load(struct reader *reader, uint32_t symbol_limit, bool may_have_track);

// The same for a context alone.
void context_prune(struct context *context, struct symbol_map map);
void context_save(const struct context *context, struct writer *writer);
struct context context_load(struct reader *reader, uint64_t symbol_limit);
