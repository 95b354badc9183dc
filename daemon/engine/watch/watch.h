// A model that watches: it raises alerts, and decides which of its input is learned.
#pragma once

#include "daemon/engine/intake.h"

// What a model knows of normal sequences.
struct watcher;
// What it holds of one sequence in progress.
struct watched;

struct watcher *watcher_new(const struct settings *settings);
void watcher_free(struct watcher *watcher);
void watched_free(struct watched *watched);

// Takes a batch in place of `model_learn`, which it calls itself, now or later, and only if
// `intake->learn`. The sequence has not yet moved past the batch. Alerts go to `intake_alert`.
void watch_batch(struct intake *intake, struct sequence *sequence, const struct batch *batch);
// The sequence, which has a `watched`, is cut off: that is no anomaly. It is cleared afterwards.
void watch_cut(struct intake *intake, struct sequence *sequence);
// Whether the warm-up is over.
bool watcher_warm(const struct watcher *watcher);

void watcher_fade(struct watcher *watcher);
// The symbols that the map drops leave no trace. The others keep their numbers.
void watcher_prune(struct watcher *watcher, struct symbol_map map);
void watched_prune(struct watched *watched, struct symbol_map map);
void watcher_merge(struct watcher *into, const struct watcher *from, struct symbol_map map);

// These take constant time.
size_t watcher_bytes(const struct watcher *watcher);
size_t watched_bytes(const struct watched *watched);

void watcher_save(const struct watcher *watcher, struct writer *writer);
// Into the model's fresh watcher, once its vocabulary and counts are loaded.
void watcher_load(struct model *model, struct reader *reader);
void watched_save(const struct watched *watched, struct writer *writer);
struct watched *watched_load(struct reader *reader, const struct model *model);
