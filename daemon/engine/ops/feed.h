// What the ops that feed a stream share.
#pragma once

#include "daemon/engine/core.h"
#include "daemon/engine/intake.h"

// The task's work on a stream, which publishes its alerts.
struct intake intake_of(struct task *task, struct stream *stream, bool learn);
// Adds `alerts`, `collapsed` and `warm` to the reply, if the model watches.
void reply_alerts(struct task *task, const struct report *report);
