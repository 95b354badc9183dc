// The one way in which a change is stored. A handler checks its request, commits a change, and
// applies it in the same step; what is written, and what the reply waits for, is decided here.
#pragma once

#include "daemon/engine/task.h"

struct change {
    enum op op;     // the request's own, or one of the engine's
    bool transient; // it touches nothing that is stored
    // What was worked out by rules that a later version may change, for replay to use instead: see
    // `task->resolved`.
    struct span resolved;
    const struct model *added; // by `create` or `import`
};

// Whether the change could be committed now. If not, the task has failed.
bool journal_check(struct task *task, struct change change);
// Records a change that has passed that check. If the task has a `ticket`, its later slices are to
// be recorded too.
void journal_record(struct task *task, struct change change);
// Does both.
bool journal_commit(struct task *task, struct change change);
// Writing a large request at once would hold up the loop. So before it is committed, this records
// one more piece of it, and is false until all are written. The caller keeps snapshots away.
bool journal_stage(struct task *task, struct change change);
// Whether that has anything to do.
bool journal_needs_staging(const struct task *task, struct change change);
// Commits a change that may be large, a piece in each step. Until it has, or if it fails, this is
// false and `verdict` is what the step returns.
bool journal_commit_staged(struct task *task, struct change change, enum task_state *verdict);
// Marks one more slice of the task, so that replay interleaves requests as they were.
void journal_slice(struct task *task);
// For a reply that vouches for an earlier change: it waits until that is on disk, or fails.
void journal_await(struct task *task);
// The same for a reply that is worth having even if the disk has failed.
void journal_await_if_able(struct task *task);
// Records that an alert which is not stored has taken this number. It cannot fail.
void journal_skip(struct task *task, uint64_t number);

// Ends a change that has no record. A later record would be replayed onto a state that lacks it, so
// the model takes no other change until a snapshot has stored this one.
void journal_await_snapshot(struct task *task);
// Whether the task must wait for that.
bool journal_blocks(const struct task *task);
// Notes that the task took back text which the files may hold, so that a snapshot soon drops it.
void journal_note_erased(struct task *task);

enum record_kind {
    RECORD_REQUEST,
    RECORD_SLICE,
    // A large request, in pieces under one ticket. A crash may leave it without its last.
    RECORD_FIRST_PIECE,
    RECORD_PIECE,
    RECORD_LAST_PIECE,
    RECORD_KINDS,
};

struct record {
    enum record_kind kind;
    unsigned format;
    uint64_t ticket;
    int64_t time;
    struct span resolved, frame;
};

// Writes what comes before the frame.
void record_write_head(const struct record *record, struct writer *writer);
bool record_parse(struct span bytes, struct record *record);
// Starts the frame of a request that the engine writes itself.
struct map frame_begin(struct packer *packer, enum op op, struct span model);
