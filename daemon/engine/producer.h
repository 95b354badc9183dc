// A named sender, whose requests are numbered so that each is applied exactly once.
#pragma once

#include "daemon/engine/task.h"

struct producer {
    struct timer timer;
    struct entry *entry;
    uint32_t number;
    bool busy; // its last request is still being applied
    bool has_checkpoint;
    int64_t seq, used;
    byte_array checkpoint;
};

// Whether the request's `seq` is the next one, or it has none. If not, `verdict` is what the step
// returns.
bool producer_admit(struct task *task, enum task_state *verdict);
bool producer_has_applied(const struct entry *entry, const struct request *request);
// For a request that creates its model: whether it has been applied already, and so is answered.
bool producer_answer_repeat(struct task *task, const struct entry *entry);
bool producer_check_numbering(const struct request *request, struct status *status);
// Records that the request's `seq` is taken, with its checkpoint, and returns its producer. That
// is new if need be, and NULL if the request names none.
struct producer *producer_advance(struct task *task);
// Takes it out of its model too.
void producer_free(struct producer *producer);
int64_t producer_deadline(const struct producer *producer);

// Drops the checkpoints that hold the secret. Numbering goes on.
void producers_forget(struct entry *entry, const struct secret *secret);
void producers_save(const struct entry *entry, struct writer *writer);
void producers_load(struct entry *entry, struct reader *reader);
