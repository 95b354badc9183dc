// The latest alerts of a model that watches, and the counter that numbers them.
#pragma once

#include "common/base/vocab.h"
#include "daemon/model/part.h"
#include "daemon/model/sink.h"

// Past either of these the oldest alert is dropped.
enum { HISTORY_ALERTS = 1000, HISTORY_BYTES = 2 << 20 };

struct alert_history;

// `vocab` is the model's.
struct part alert_history_part_new(const struct vocab *vocab);

// Numbers the alert, and keeps a copy. One that is `unstored` is left out of snapshots, and has
// bounds of its own, so that it changes nothing of what is saved but the counter.
void alert_history_add(struct alert_history *history, struct alert *alert);
// Takes the numbers up to this one as used.
void alert_history_skip(struct alert_history *history, uint64_t number);
// The highest number that was given out, and that of an alert which was dropped to make room.
uint64_t alert_history_latest(const struct alert_history *history);
uint64_t alert_history_dropped(const struct alert_history *history);
// Finds the first alert with a higher number. Its texts last until the history changes.
bool alert_history_after(const struct alert_history *history, uint64_t number, struct alert *alert);
