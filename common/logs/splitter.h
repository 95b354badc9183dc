// Splits a log, cut at any byte, into events: lines, each with the stack trace that follows it.
#pragma once

#include "common/base/archive.h"

// What is past this, in a line or an event, is dropped.
enum { MOST_EVENT_BYTES = 64 << 10 };

struct log_event {
    struct span text;      // as it came, but with LF between its lines and none at the end
    struct span head;      // its first line without colour codes, in NFC; a stray byte is a digit
    struct span exception; // the kind that its stack trace names, or empty
    uint32_t lines;        // how many it has, blank ones apart
    uint32_t line;         // where it starts, from 1, modulo 2^32
};

struct log_splitter;

struct log_splitter *log_splitter_new(void);
void log_splitter_free(struct log_splitter *splitter);

// Takes from `text` until an event is complete, which is when the next begins. False once all of
// `text` is taken. The event is valid until the next call.
bool log_splitter_next(struct log_splitter *splitter, struct span *text, struct log_event *event);
// Whether an event has whole lines, and waits only in case a trace follows.
bool log_splitter_waits(const struct log_splitter *splitter);
// Gives up that event, if there is one. The rest of a trace that it has begun is then dropped.
bool log_splitter_release(struct log_splitter *splitter, struct log_event *event);
// At the end of input: call until false. A fresh input may follow; lines go on being counted.
bool log_splitter_finish(struct log_splitter *splitter, struct log_event *event);
// Drops any line or event that it holds with `secret` in it.
void log_splitter_forget(struct log_splitter *splitter, struct span secret);

size_t log_splitter_bytes(const struct log_splitter *splitter);
void log_splitter_save(const struct log_splitter *splitter, struct writer *writer);
struct log_splitter *log_splitter_load(struct reader *reader);
