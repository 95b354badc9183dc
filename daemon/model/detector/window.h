// What the policy holds of one sequence in progress: its symbols, up to MIX_EVENTS at a time.
#pragma once

#include "common/base/vocab.h"

enum { MOST_KEPT_TEXT = 4096 };

struct window {
    id_array ids;
    size_t settled;     // of those, how many have been learned or passed over
    uint64_t job;       // from `recurrences_open` while it is judged as a whole; otherwise 0
    bool open;          // the sequence has had a symbol
    bool flagged;       // the window has an anomaly, so it is not learned
    bool changed;       // the window has a lasting change, so its mix is not judged
    bool after_anomaly; // the last symbol was anomalous or recent, so the next has no sound context
    // Its last line, for an alert at its end.
    byte_array text;
    uint32_t line;
    int64_t time;          // that the client gave for it, or NO_TIME
    double_array readings; // of a sequence of numbers: see readings.c
};

// Accepts NULL.
void window_free(struct window *window);
// Starts the sequence's next window.
void window_clear(struct window *window);
void window_drop_text(struct window *window);
// A window that holds a symbol that the map drops is emptied, and never learned.
void window_prune(struct window *window, struct symbol_map map);
size_t window_bytes(const struct window *window);
void window_save(const struct window *window, struct writer *writer);
struct window *window_load(struct reader *reader, const struct vocab *vocab);
