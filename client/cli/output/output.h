// Standard output and standard error. A row is tab-separated in a pipe, an object under --json,
// and part of an aligned table on a terminal. Users' text is escaped in all three.
#pragma once

#include "client/cli/output/style.h"
#include "common/base/span.h"
#include "common/base/status.h"
#include "nextsym.h"

struct output;

struct output *output_new(void);
void output_free(struct output *out);
void output_set_json(struct output *out, bool json);
bool output_is_json(const struct output *out);
// Whether a person is reading: standard output is a terminal, and --json was not given.
bool output_is_terminal(const struct output *out);

enum { USUAL_COLUMNS = 80 };
// The width of that terminal; 0 if it is not known.
size_t output_columns(void);

// ---- Rows. `key` names the JSON member, and heads the column on a terminal.

void row_text(struct output *out, const char *key, struct span text);
void row_int(struct output *out, const char *key, int64_t number);
void row_real(struct output *out, const char *key, double number);
// Part of a reply. Nil, or NULL, is an empty cell; an array or a map is JSON.
void row_value(struct output *out, const char *key, const nextsym_value *value);
// A cell for each entry of a map.
void row_entries(struct output *out, const nextsym_value *map);
// For the next cell, on a terminal.
void row_style(struct output *out, enum style style);
// A row of a name and a value for each entry of a reply but `except`; in JSON, one object.
void output_entries(struct output *out, const nextsym_value *reply, const char *except);
// A row with no cells is an empty line, except in JSON.
void row_end(struct output *out);
// Rows after this have other columns.
void output_new_table(struct output *out);

// ---- Free text

// Users' text: as it is in a pipe, and with control characters escaped on a terminal.
void output_text(struct output *out, struct span text);
// These two escape nothing.
void output_raw(struct output *out, struct span bytes);
void output_printf(struct output *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Styles what follows, on a terminal without NO_COLOR. End with STYLE_PLAIN.
void output_style(struct output *out, enum style style);
// A value as one line of JSON.
void output_json(struct output *out, const nextsym_value *value);

// ---- Standard error

// A line that starts with "nextsym: ", after any output so far. Users' text may be part of it.
void output_note(struct output *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
// A line that the next one replaces, on a terminal only. Call it as often as you like.
void output_progress(struct output *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// ---- Writing

void output_flush(struct output *out);
// Whether a write has failed, or the reader has gone. Then stop, by returning false.
bool output_closed(const struct output *out);
// Flushes, and clears the progress. False if a write failed, other than on a closed pipe.
bool output_finish(struct output *out, struct status *status);
