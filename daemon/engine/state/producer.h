// A named sender, whose requests are numbered so that each is applied exactly once.
#pragma once

#include "daemon/engine/state/model.h"

struct producer {
    struct timer timer;
    struct model *model;
    uint32_t number;
    bool busy; // its last request is still being applied
    bool has_checkpoint;
    int64_t seq, used;
    byte_array checkpoint;
};

// Records that the request's `seq` is taken, with its checkpoint, and returns its producer. That
// is new if need be, and NULL if the request names none.
struct producer *producer_advance(struct model *model, const struct request *request, int64_t now);
// Takes it out of its model too.
void producer_free(struct producer *producer);
int64_t producer_deadline(const struct producer *producer);

void producer_save(const struct producer *producer, struct writer *writer);
// Into the model.
void producer_load(struct model *model, struct reader *reader);
