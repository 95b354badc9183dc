// The open sequences of a stream whose events are interleaved, and the clock that ends them.
#pragma once

#include "daemon/model/detector/series/monitor.h"
#include "daemon/model/sequence.h"

enum { MOST_KEYED_SEQUENCES = 50000 };

struct keyed_sequence {
    TAILQ_ENTRY(keyed_sequence) link;
    struct sequence sequence;
    uint32_t number; // of its name
    int64_t time;    // of its last event, by the log's clock
    size_t bytes;    // as last counted
    bool counted;
};

struct keyed {
    struct log_clock clock;
    int64_t fed;                  // when text last came
    struct watch_options options; // with which it came
    struct registry names;
    TAILQ_HEAD(keyed_list, keyed_sequence) open; // the one that is longest idle first
    bool latest_closed;
    size_t sequence_bytes;
    struct monitor monitor; // the alert policy's own
};

struct keyed *keyed_new(void);
// Accepts NULL.
void keyed_free(struct keyed *keyed);

// Finds or opens the event's sequence, and makes it the latest. An event without a key belongs to
// that of its host and program.
struct keyed_sequence *keyed_find(struct keyed *keyed, const struct event *event, int64_t time);
// It learns nothing: see `pipeline_cut`.
void keyed_remove(struct keyed *keyed, struct keyed_sequence *entry);
// Sets what an event gets from its sequence and stream.
void keyed_describe(const struct keyed *keyed, const struct keyed_sequence *entry,
                    const struct settings *settings, struct event *event);
// The sequence of the last event; NULL if that is closed.
const struct sequence *keyed_latest(const struct keyed *keyed);

// The silence that ends a sequence.
int64_t keyed_idle_milliseconds(const struct settings *settings);
// When the next sequence ends by silence; INT64_MAX if none is open.
int64_t keyed_idle_deadline(const struct keyed *keyed, const struct settings *settings);
// When its series are next to be judged without an event; INT64_MAX if never.
int64_t keyed_check_deadline(const struct keyed *keyed);
// When an event that waits for more lines is taken as it is.
int64_t keyed_release_time(const struct keyed *keyed);

void keyed_prune(struct keyed *keyed, struct symbol_map map);
// Drops the sequences whose names hold the secret, and the raw text of all the others.
void keyed_forget(struct keyed *keyed, struct span secret);
// Takes time for the sequences that have had events since the last call.
size_t keyed_count_bytes(struct keyed *keyed);
void keyed_save(const struct keyed *keyed, struct writer *writer);
// Into a new one.
void keyed_load(struct keyed *keyed, const struct model *model, struct reader *reader);
