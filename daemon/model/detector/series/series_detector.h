// A *series* is the events of one kind of line from one program, or all those of a program, a host
// or the log. These detectors judge a series over time. Times are in seconds.
//
// A detector has two states for each series: what is *usual*, which the model holds, and what is
// *recent*, which each stream holds. Both are structs of doubles that start as zeros.
#pragma once

#include "daemon/math/anomaly/peak.h"
#include "daemon/model/detector/priority.h"
#include "daemon/model/sink.h"

// Each kind holds the next.
enum series_kind { SERIES_LOG, SERIES_HOST, SERIES_PROGRAM, SERIES_LINE, SERIES_KINDS };

struct series_subject {
    const struct event *event; // NULL if only time has passed
    enum series_kind kind;
    enum priority priority; // of a line
    double now, last;       // the latter of the event before, or `now` if the stream has had none
    double uncounted;       // events up to `last` that it has not been asked about
    double count, age;      // the events that the model has had, and over how long
    double troubled;        // how many of those were warnings or worse
    double log_age;
    double watched; // the time for which such events could have come, and would have been counted
    bool learn;     // `usual` may change
    bool open;      // its last judgement found something that lasts
    double_array *usual, *recent;
    const double_array *whole_log; // its recent state for that series
};

enum finding_kind {
    FINDING_NONE,
    FINDING_ONCE,   // it is about this event alone; the others last until a judgement finds none
    FINDING_EXCESS, // there is more of something
    FINDING_DROP,   // there are fewer events
    FINDING_STOP,   // there are none
};

// What a summary calls the series. Either may be empty.
struct series_name {
    struct span template, source;
};

struct series_finding {
    enum finding_kind kind;
    enum severity severity;
    double due;       // when to judge again if no event comes; it starts as infinity
    uint64_t subject; // for FINDING_ONCE: the same for repeats in this series
    // The rest is for `describe`, which writes the summary.
    void (*describe)(const struct series_finding *finding, struct series_name name,
                     byte_array *text);
    double found, low, high, seconds;
    enum unit unit;
    struct span field, value;
};

struct series_detector {
    const char *reason;
    // It is asked about every event of a line, and its states may grow. Otherwise it is asked about
    // each series, at most every few seconds unless that is a line of trouble.
    bool each_event;
    size_t usual_size, recent_size; // the least, in bytes
    // What it learns must wait as a `peak` does, since the policy may yet set it aside.
    void (*judge)(const struct series_subject *subject, struct series_finding *finding);
    void (*treat)(double_array *usual, enum treatment treatment);
};
