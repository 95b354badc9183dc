// What one stream holds about its series: a *track* for each, their timers, and its incidents.
#pragma once

#include "daemon/model/detector/series/incidents.h"
#include "daemon/model/detector/series/profiles.h"

enum { MOST_TRACK_TEXT = 1024, NEVER_JUDGED = -3600, CACHED_LINES = 256 };

// A finding that lasts, from when it is found until it has passed.
struct condition {
    enum finding_kind kind; // FINDING_NONE if there is none
    enum severity severity;
    uint64_t incident; // the one that it holds open, or 0
    double opened;     // by the stream's clock
    bool harmless;     // it is learned when it has passed
    bool suppressed;   // it is not shown for now
};

struct track {
    struct series series;
    enum series_kind kind;
    enum priority priority;
    uint64_t host;       // the key of its host, or 0
    double last, judged; // the times of its last event, and of the last that was judged
    double due;
    uint64_t uncounted, uncounted_troubled; // events since that
    struct condition conditions[SERIES_DETECTOR_COUNT];
    // Of a line, its last event. Of the others, their name and the key of their last line.
    byte_array text;
    uint32_t line;
    uint64_t latest;

    // These are worked out again when they are needed.
    struct track *parent;
    struct profile *profile;
    struct profile *blank; // stands in while the model has none, and the stream does not learn
    uint64_t profile_changes;
    size_t place;      // among the timers
    uint8_t set_aside; // a bit for each detector whose finding in some history was told of
};

// Its time is in seconds from its first event, less those in which the whole log was silent.
struct monitor {
    struct series_table tracks;
    ARRAY(struct track *) timers;      // a heap of all tracks but that of the log
    struct track *log;                 // NULL before the first event
    struct track *current;             // of the event under judgement
    struct track *by_id[CACHED_LINES]; // a cache of the line that last had each template
    struct incidents incidents;
    double now;
    double start;       // the stream's clock at time 0, in seconds
    double stamp_shift; // what to add to that clock for the time that a stamp would give
    int16_t offset;     // of the stamps, as in `log_time`
};

static inline bool track_has_stopped(const struct track *track)
{
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        if (track->conditions[i].kind == FINDING_STOP)
            return true;
    return false;
}

static inline bool track_has_condition(const struct track *track)
{
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        if (track->conditions[i].kind)
            return true;
    return false;
}

// Leaves it zeroed, and so ready.
void monitor_clear(struct monitor *monitor);
// The track of the event's line, with all its parents. They are added as needed.
struct track *monitor_track(struct monitor *monitor, const struct event *event,
                            struct span template);
void monitor_keep_text(struct monitor *monitor, struct track *track, struct span text);
void monitor_set_due(struct monitor *monitor, struct track *track, double due);
// Whether the whole log is silent. Time then stands still for the other series.
bool monitor_is_silent(const struct monitor *monitor);
// Whether the line of the event under judgement is in an incident.
bool monitor_in_incident(const struct monitor *monitor);
// By the stream's clock, when it next has something to judge; INT64_MAX if it has not.
int64_t monitor_deadline(const struct monitor *monitor);

void monitor_prune(struct monitor *monitor, struct symbol_map map);
// Drops the names that hold the secret, and all other text.
void monitor_forget(struct monitor *monitor, struct span secret);
size_t monitor_bytes(const struct monitor *monitor);
void monitor_save(const struct monitor *monitor, struct writer *writer);
// Into a zeroed one.
void monitor_load(struct monitor *monitor, const struct vocab *vocab, struct reader *reader);
