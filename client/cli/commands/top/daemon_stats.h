// What successive replies of `stats` say of the daemon and each model.
#pragma once

#include "common/base/bounds.h"
#include "common/base/registry.h"
#include "nextsym.h"

enum { TREND_LENGTH = 120 };

struct trend {
    char name[MAX_NAME_BYTES + 1];
    double observed, memory_bytes, alerts, sampled_symbols, sampled_bits; // as last reported
    double rate;              // symbols a second; NaN until there are two replies
    double bits;              // a symbol, in the latest interval that had any; or NaN
    bool alerted;             // in the latest interval
    float past[TREND_LENGTH]; // `bits` in each interval, latest last; NaN where it had none
};

// Zeroed, it is empty.
struct daemon_stats {
    struct registry trends;
    ARRAY(struct trend *) ranked; // busiest first
    int64_t time;                 // of the latest reply, in milliseconds; 0 before the first
    double uptime_seconds, memory_bytes, max_memory_bytes, connections, requests, errors;
    double request_rate;
};

void daemon_stats_free(struct daemon_stats *daemon);
void daemon_stats_update(struct daemon_stats *daemon, const nextsym_value *stats, int64_t time);
