// Splits a log, cut at any byte, into events: lines, each with the lines that go on from it, such
// as a stack trace. Where lines have wrappers, each program's are followed apart, and events come
// in the order in which they began.
#pragma once

#include "common/base/archive.h"
#include "common/logs/clean.h"
#include "common/logs/wrapper.h"

struct log_event {
    struct span text; // as it came, but with LF between its lines and none at the end
    struct span head; // its first line without colour codes, in NFC; a stray byte is a letter
    // That line's wrapper, whose content is clean, whole and one line; or NULL.
    const struct wrapper *wrapper;
    struct span rest;      // the other lines, clean and unwrapped, each after an LF
    struct span exception; // the kind that its stack trace names, or empty
    bool traced;           // it has a stack trace
    uint32_t lines;        // how many it has, blank ones apart
    uint32_t line;         // where it starts, from 1, modulo 2^32
};

// The first line as its program wrote it.
static inline struct span log_event_content(const struct log_event *event)
{
    return event->wrapper ? event->wrapper->content : event->head;
}

struct log_splitter;

struct log_splitter *log_splitter_new(void);
void log_splitter_free(struct log_splitter *splitter);

// Takes from `text` until an event is complete, which is when its program's next begins. Call until
// false, when all of `text` is taken. The event is valid until the next call.
bool log_splitter_next(struct log_splitter *splitter, struct span *text, struct log_event *event);
// Whether an event has whole lines, and waits only in case more follow.
bool log_splitter_waits(const struct log_splitter *splitter);
// Gives up the first such event: call until false. The rest of a trace that it has begun is then
// dropped.
bool log_splitter_release(struct log_splitter *splitter, struct log_event *event);
// At the end of input: call until false. A fresh input may follow; lines go on being counted.
bool log_splitter_finish(struct log_splitter *splitter, struct log_event *event);
// Drops any line or event that it holds with `secret` in it.
void log_splitter_forget(struct log_splitter *splitter, struct span secret);

size_t log_splitter_bytes(const struct log_splitter *splitter);
void log_splitter_save(const struct log_splitter *splitter, struct writer *writer);
struct log_splitter *log_splitter_load(struct reader *reader);
