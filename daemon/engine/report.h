// The sink of a request that feeds a stream: it packs what the model makes of the input.
#pragma once

#include "daemon/engine/task.h"
#include "daemon/model/ingest.h"

struct stretch {
    size_t start, size;
};

// It may be written to on any thread.
struct report {
    struct sink sink;
    struct task *task;
    struct list symbols, ends, keys, settled, ids, lines, bits, totals, alerts, set_aside;
    ARRAY(struct stretch) unpublished; // of `alerts`
    uint64_t unstored_number; // of its last alert that is not stored, until that is journalled
};

// Sets up a zeroed report, and returns the task's work on a stream, which writes to it. The stream
// goes on learning or not, as it did.
struct ingest report_begin(struct report *report, struct task *task, struct stream *stream);
void report_free(struct report *report);

// Journals the numbers that alerts on unlearned input have taken. On the loop only.
void report_record_numbers(struct report *report);
// Does that, and hands the new alerts to subscribers. On the loop only.
void report_publish(struct report *report);

// Alerts that a timer raised have no reader, so they wait in the stream for its next reply.
void report_keep_unsent(const struct report *report, struct stream *stream);
void report_take_unsent(struct report *report, struct stream *stream);

// Adds `keyed`. Also adds `alerts`, `collapsed` and `warm` to the reply, if the model watches.
void report_pack_alerts(const struct report *report);
// Adds `accepted`, and what the request asked for about its input.
void report_pack(const struct report *report, const struct stream *stream);
