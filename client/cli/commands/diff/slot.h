// The values at one place in a template, on both sides, and whether they have changed.
#pragma once

#include "client/cli/commands/diff/excerpts.h"
#include "common/base/rng.h"
#include "common/logs/log_value.h"

enum side { SIDE_BEFORE, SIDE_AFTER, SIDES };

struct slot_value {
    double number;                 // in the unit's base, such as seconds; NaN if it is text
    byte_array text;               // as it was written
    const struct excerpt *excerpt; // of its coming after the change
    uint64_t hash, counts[SIDES];  // for a distinct value
};

// Zeroed and given its `id`, it is empty.
struct slot {
    uint32_t id;
    byte_array name;
    uint64_t counts[SIDES], numbers[SIDES];
    ARRAY(struct slot_value) samples[SIDES]; // of the numbers, drawn evenly
    double least, most, latest;              // of the numbers before
    uint64_t rises, falls;                   // likewise, from one to the next
    bool measures;                           // it has a unit
    ARRAY(struct slot_value) distinct;
    bool many; // too many distinct values to keep
    struct rng rng;
};

void slot_add(struct slot *slot, enum side side, const struct log_value *value,
              struct excerpts *excerpts);
void slot_free(struct slot *slot);

struct value_change {
    struct span name;
    const struct slot_value *before, *after; // typical ones; NULL if nothing has changed
    double evidence;                         // in nats
    bool from_zero;
};

// It points into the slot, whose samples it sorts.
struct value_change slot_change(struct slot *slot);
