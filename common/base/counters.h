// The figures that `stats` reports, as X(name, kind, help). A counter only rises while the daemon
// runs; a gauge goes both ways.
#pragma once

#include <stdint.h>

#define DAEMON_COUNTERS(X)                                                                         \
    X(uptime_seconds, gauge, "Time since the start.")                                              \
    X(memory_bytes, gauge, "Memory that counts toward the limit.")                                 \
    X(max_memory_bytes, gauge, "The memory limit.")                                                \
    X(requests, counter, "Requests taken up.")                                                     \
    X(errors, counter, "Requests refused.")                                                        \
    X(connections, gauge, "Clients connected.")                                                    \
    X(refused_connections, counter, "Connections turned away.")                                    \
    X(dropped_requests, counter, "Requests dropped because their client reads no replies.")        \
    X(refused_lines, counter, "Lines from a pull socket that were refused.")                       \
    X(syncs, counter, "Syncs of the write-ahead log.")                                             \
    X(snapshots, counter, "Snapshots completed.")                                                  \
    X(io_errors, counter, "Failed writes, syncs and snapshots.")                                   \
    X(unloaded_models, gauge, "Stored models that this version cannot load.")                      \
    X(log_bytes, gauge, "Size of the write-ahead log.")

// Each entry of the reply's `models` has these, beside its `name` and `tokens`.
#define MODEL_COUNTERS(X)                                                                          \
    X(observed, counter, "Symbols learned.")                                                       \
    X(vocabulary, gauge, "Distinct symbols.")                                                      \
    X(ngrams, gauge, "Distinct n-grams of all orders.")                                            \
    X(streams, gauge, "Streams open.")                                                             \
    X(memory_bytes, gauge, "Memory held.")                                                         \
    X(alerts, counter, "Alerts raised.")                                                           \
    X(sampled_symbols, counter, "Symbols scored, as a sample, just before they were learned.")     \
    X(sampled_bits, counter, "The surprise of those symbols, in bits.")

struct counters {
#define X(name, kind, help) uint64_t name;
    DAEMON_COUNTERS(X)
#undef X
};
