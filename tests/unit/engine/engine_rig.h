// An engine on a simulated clock, with its journal in memory and its messages written as JSON.
#pragma once

#include <jansson.h>

#include "daemon/engine/engine.h"

struct rig {
    struct engine *engine;
    int64_t now;
    bool disk_full;
    ARRAY(byte_array) records;
    ARRAY(byte_array) snapshot; // its parts
    ARRAY(void *) frames;
    ARRAY(json_t *) replies;
};

// cmocka fixtures whose state is a rig.
int rig_setup(void **state);
int rig_teardown(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

// Requests are JSON with single quotes, from printf's arguments. The rig owns the replies.
struct task *rig_start(struct rig *rig, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Steps a task, with any work that it sends off the loop, until its slice ends.
enum task_state rig_slice(struct task *task);
// Runs a task to its end, and frees it.
json_t *rig_finish(struct rig *rig, struct task *task);
json_t *rig_expect(json_t *reply, const char *code);
#define ASK(rig, ...) rig_expect(rig_finish(rig, rig_start(rig, __VA_ARGS__)), NULL)
#define REFUSED(rig, code, ...) rig_expect(rig_finish(rig, rig_start(rig, __VA_ARGS__)), code)

// Moves the clock on, and runs the timers that come due.
void rig_wait(struct rig *rig, int64_t milliseconds);
// Replaces the journal with a snapshot.
void rig_snapshot(struct rig *rig);
// Drops the engine, and recovers another from the snapshot and the journal.
void rig_crash(struct rig *rig);
// Whether the snapshot or the journal holds this text.
bool rig_stores(const struct rig *rig, const char *text);

json_int_t int_at(const json_t *reply, const char *key);
// How often `to` followed `from` in model m.
json_int_t rig_bigram(struct rig *rig, const char *from, const char *to);
