// `log` models: raw lines become events, events become symbols, and each joins its own sequence.
#pragma once

#include "daemon/engine/intake.h"

// ---- What the model holds: its templates, and its compiled patterns

struct templates;

// NULL if a pattern is refused.
struct templates *templates_new(const struct settings *settings, struct status *status);
void templates_free(struct templates *templates);
// Appends a token for each event of a whole text, and learns nothing. Their text is kept in the
// list's storage.
void templates_tokens(struct model *model, struct span text, struct token_list *out);
// The array for the reply to `templates`.
void templates_pack(const struct model *model, struct packer *packer);
// Adds the other's templates, and fills `to` with what each of its symbols is in `into`.
void templates_merge(struct model *into, const struct model *from, symbol_id *to);
// The symbols that the map drops leave no trace. The others keep their numbers.
void templates_prune(struct templates *templates, struct symbol_map map);
// Takes constant time.
size_t templates_bytes(const struct templates *templates);
void templates_save(const struct templates *templates, struct writer *writer);
// Into the model's fresh templates, once its vocabulary is loaded.
void templates_load(struct model *model, struct reader *reader);

// ---- What a stream holds: the text of an unfinished event, and the open sequences

struct log_source;

struct log_source *log_source_new(void);
void log_source_free(struct log_source *source);

// These four work on `intake->stream->log`, through `intake_batch` and `intake_cut`.
void log_source_feed(struct intake *intake, struct span text);
// Takes the held text as a whole event.
void log_source_flush(struct intake *intake);
// Closes every sequence: as `end: true` does if `ended`, and otherwise as cut off.
void log_source_close(struct intake *intake, bool ended);
// Runs the timers that are due at `intake->now`. The stream's next reply gets their alerts too.
void log_source_tick(struct intake *intake);
// When a timer is next due; INT64_MAX if none is. Takes constant time.
int64_t log_source_deadline(const struct log_source *source, const struct model *model);

// The sequence of the last event; NULL if that is closed.
const struct sequence *log_source_latest(const struct log_source *source);
// Calls `sequence_prune` on each sequence.
void log_source_prune(struct log_source *source, struct symbol_map map);
// Drops any raw text that holds the secret.
void log_source_forget(struct log_source *source, struct span secret);
// Takes constant time.
size_t log_source_bytes(const struct log_source *source);
void log_source_save(const struct log_source *source, struct writer *writer);
struct log_source *log_source_load(struct reader *reader, const struct model *model);
