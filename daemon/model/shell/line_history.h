// The part of a `lines` model that knows when and where its latest lines were learned.
#pragma once

#include "common/base/vocab.h"
#include "common/shell/command_filter.h"
#include "daemon/model/part.h"

struct line_use {
    symbol_id id;
    uint32_t place; // 0 if it is not known
};

struct line_history {
    const struct vocab *vocab;
    ARRAY(struct line_use) uses;   // oldest first
    struct command_filter *filter; // NULL until the first suggestion
};

// `vocab` is the model's.
struct part line_history_new(const struct vocab *vocab);
// Skips SYMBOL_END.
void line_history_push(struct line_history *history, const symbol_id *ids, size_t count,
                       uint32_t place);
