// What two sides of a comparison hold, by template. Before is a list of baselines: the good logs,
// or the windows that lead up to --at.
#pragma once

#include "client/cli/commands/diff/slot.h"
#include "client/cli/commands/diff/timeline.h"
#include "client/cli/logs/log_moment.h"
#include "common/logs/parser.h"

struct tally {
    uint64_t counts[SIDES];       // before counts all earlier events, in a baseline or not
    ARRAY(uint64_t) in_baselines; // may be shorter than the list, which means 0
    struct timeline timelines[SIDES];
    const struct excerpt *excerpts[SIDES]; // the first of each side
    ARRAY(struct slot) slots;

    // Of the events after:
    enum level level;
    bool trouble, traced;
    uint64_t position;       // of the first, in events
    uint64_t familiar_until; // how many events with known templates came before the last

    // With --at, of the windows that are too old to be baselines: the one being counted, and the
    // highest count.
    int64_t old_window;
    uint64_t old_count, old_most;
};

// A stretch of a log.
struct stretch {
    struct period period; // with --at, counted from that
    uint64_t events, stamped;
};

struct comparison {
    bool by_time;
    struct moment at;
    int64_t window;
    struct log_time start;       // `at`, in the log's zone
    struct log_time first, last; // of the whole log

    ARRAY(struct stretch) baselines; // by time, the nearest first
    struct stretch after;
    struct period graphed; // the part of before that the timelines cover
    uint64_t familiar;     // events after with known templates

    struct miner *miner;
    struct log_parser *parser;
    ARRAY(struct tally) tallies; // by template
    struct excerpts excerpts;
};

void comparison_init(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

// The last of `logs` is the bad one. Each may have several files, whose paths must outlive the
// comparison.
bool comparison_read_logs(struct comparison *comparison, struct cli *cli,
                          const struct log_paths *logs, size_t count);
// Set `at` and `window` first.
bool comparison_read_by_time(struct comparison *comparison, struct cli *cli,
                             const struct log_paths *log);

// Whether its times say how long it took, rather than being a few among other text.
bool stretch_is_timed(const struct stretch *stretch);
