// What a source knows about a symbol, beyond its text.
#pragma once

#include "common/base/symbol.h"
#include "common/logs/level.h"
#include "common/logs/log_clock.h"
#include "common/logs/log_value.h"

#define NO_TIME INT64_MIN

// How a model that watches is to treat some input.
struct watch_options {
    bool accept; // take it as normal
    bool train;  // with `accept`: it is history, so set aside what stands out
    bool all;    // show repeated alerts too
};

// Its spans are valid until the source reads on.
struct event {
    symbol_id id;
    struct span text;               // as it came
    struct span key, host, program; // each empty if it has none
    struct span process;            // empty unless the program's lines are followed for each apart
    struct stamp stamp;
    struct log_values values;
    enum level level;
    uint32_t lines;
    bool trouble; // by its level or its words
    bool last;    // it ends its sequence

    // The stream sets the rest. The end of a sequence is an event that has only these.
    struct span sequence; // its name
    struct log_time when; // when it happened, by its stamp
    int64_t time;         // by the log's clock, which starts at the wall's and never jumps back
    struct watch_options options; // of the request that brought its text
    bool job;                     // the sequence is one job, rather than all that a program says
    bool timed;                   // it is no job, and its log has stamps
    bool unjudged; // the client ended the sequence, which says nothing of the program
};
