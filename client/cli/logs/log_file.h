// Reads one log as events, with their lines and times.
#pragma once

#include "client/cli/logs/rotation.h"
#include "common/logs/log_clock.h"
#include "common/logs/parser.h"

struct log_file {
    // The event at hand, which is valid until the next.
    struct log_event event;
    uint64_t line;
    struct log_time time; // after `log_file_date`

    bool follows;       // set it to wait at the end of the file, and to go on after a rotation
    unsigned rotations; // so far; each starts the lines again
    bool dated;         // it has had a time stamp

    struct input_file input;
    const char *encoding;
    struct span unread; // of `input.text`
    bool begun, replaced;
    struct log_splitter *splitter;
    struct log_clock clock;
    struct rotation rotation;
    int64_t written; // when, at the latest; it gives the year or the day to stamps without one
};

enum log_step { LOG_EVENT, LOG_WAITS, LOG_ENDED, LOG_FAILED };

// As `input_open`. Close it even if this fails.
bool log_file_open(struct log_file *log, const char *path, const char *encoding,
                   struct status *status);
void log_file_close(struct log_file *log);

// Moves to the next event, unless it would have to wait for input.
enum log_step log_file_next(struct log_file *log, struct status *status);
// Moves to the event that waits only in case more of its lines follow, if there is one.
bool log_file_release(struct log_file *log);
// Sets the event's time from the stamp that a parser found in it.
void log_file_date(struct log_file *log, struct stamp stamp);

// Reads a whole log. `take` gets each event, and may end the reading by returning false.
bool log_file_each(const char *path, const char *encoding,
                   bool (*take)(struct log_file *log, void *context), void *context,
                   struct status *status);
