// The insides of a watcher, shared by the files of this folder.
#pragma once

#include "common/logs/splitter.h"
#include "daemon/engine/watch/watch.h"
#include "daemon/math/anomaly/mix.h"
#include "daemon/math/anomaly/recurrence.h"
#include "daemon/math/anomaly/surprise.h"

enum { WARM_UP_LINES = 1000, MOST_KEPT_TEXT = 4096 };

// The fields of `observe` that bear on judgement.
struct terms {
    bool accept, all;
};

static inline struct terms terms_of(const struct request *request)
{
    return (struct terms){request->accept, request->all};
}

// What a log source knows of the event, or the ending, in a batch of one.
struct sighting {
    const struct log_event *event; // NULL for an ending
    struct span sequence;          // its name
    int64_t time;                  // by the log's clock
    bool whole;                    // the sequence is one job, rather than all that a program says
    bool trouble;
    struct terms terms; // of the request that brought it, which may be long gone
    bool unjudged;      // the ending comes from the client, and says nothing about the program
};

struct watcher {
    double budget;
    uint64_t lines; // seen so far, up to WARM_UP_LINES
    double novelty; // the recent share of symbols that had never been met
    struct surprise surprise;
    struct mixes *mixes;
    struct recurrences *recurrences;
    struct recurrences *unsaved; // for input that is not learned
};

struct watched {
    // Its symbols, or those since the last MIX_EVENTS. The first `settled` are past learning.
    id_array window;
    size_t settled;
    uint64_t number; // from `recurrences_open` while it is judged whole; otherwise 0
    bool open;       // it has had a symbol
    bool flagged;    // the window has an oddity, so it is not learned
    bool changed;    // the window has a lasting change, so its mix is not judged
    bool shaken;     // the last symbol was odd, so the next has no sound context
    // Its last line, for an alert at its end.
    byte_array text;
    uint32_t line;
};

// Drops the text that it holds.
void watched_forget(struct watched *watched);
