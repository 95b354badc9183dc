// Which of a miner's entries a shape belongs to. Nothing here changes the miner.
#pragma once

#include "common/logs/miner_entries.h"

struct match {
    uint32_t found; // an entry
    // The words in which the shape differs from what was found; or else those to mask in a new
    // template, so that it takes in the many shapes like this one.
    uint64_t places;
    bool crowded; // it met a full family, or no room, and so depends on the owner
};

// Where nothing is found, `name` is that of the template to add. A shape that is masked further is
// sought again, since that too may have joined a template.
struct match match_shape(const struct miner *miner, struct span shape, uint32_t owner,
                         byte_array *name);
// The template of which a shape that joins none is an alias, or TEMPLATE_NONE.
uint32_t match_alias(const struct miner *miner, const struct miner_query *query, struct span name);
