// Which templates differ between the sides of a comparison, and how.
#pragma once

#include "client/cli/commands/diff/comparison.h"

enum change_kind { CHANGE_NEW, CHANGE_MISSING, CHANGE_MORE, CHANGE_FEWER, CHANGE_VALUE };

struct change {
    enum change_kind kind;
    uint32_t template;
    const struct tally *tally;
    const struct excerpt *excerpt;
    double expected;           // the count, over as long as the side after
    double evidence;           // in nats
    bool precedented;          // some old window had as many, as with a nightly job
    struct value_change value; // for CHANGE_VALUE
    double novelty;            // of its words, from 0 to 1
    double score;              // higher is more telling
};

typedef ARRAY(struct change) change_array;

// Appends them, in no order. They point into the comparison.
void changes_find(struct comparison *comparison, change_array *changes);
const char *change_name(enum change_kind kind);
