// What follows from a skeleton: its header, its template and the slots of its values. The slow
// steps are taken once for each skeleton, and no result depends on whether it was kept.
#pragma once

#include "common/logs/access.h"
#include "common/logs/miner.h"
#include "common/logs/slots.h"

// A line whose skeleton has status or exit codes has a second layout, for its template, which is
// filed under their values too.
struct layout {
    struct header header;
    struct extent host, program, process;
    struct place message;
    struct codes codes;
    struct access access;
    bool fields_follow; // the message may be JSON or logfmt
    bool bare;          // the message is at most one word
    struct miner_answer answer;
    bool learned; // the template was not merely found: its text covers this skeleton
    uint32_t first_slot, slot_count;
};

// Zeroed, it is ready.
struct layouts {
    struct skeleton skeleton; // of the present line, which its user makes
    size_t key_size;          // the key is the skeleton's text and what is written after it
    struct vocab *keys;
    ARRAY(struct layout) items;
    slot_array slots;
    byte_array shape;
    struct span exception;
    bool shaped; // `shape` is that of the present skeleton
    bool full;
};

// It is ready again afterwards.
void layouts_free(struct layouts *layouts);
size_t layouts_bytes(const struct layouts *layouts);

// These give layouts that are valid until the next call. `level` is NULL if the skeleton has a
// header of its own; otherwise it is all message. `exception` is that of the event's stack trace.
struct layout *layouts_find(struct layouts *layouts, const enum level *level,
                            struct span exception);
// Takes what that gave, and a query without its shape. If there is no template, `layouts->shape` is
// the name that it would have had.
const struct layout *layouts_match(struct layouts *layouts, struct layout *layout,
                                   struct miner *miner, struct miner_query *query);
