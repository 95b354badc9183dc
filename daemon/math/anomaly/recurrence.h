// What has been flagged before. An anomaly that keeps coming back is a lasting change, and is then
// taken as normal; one that has just been reported is not reported again.
#pragma once

#include "common/base/archive.h"

enum { MOST_ANOMALIES = 4096 };

// Reports of each rank have a flood limit of their own, so that the lesser never hide the more
// serious.
enum { FLOOD_RANKS = 5 };

// How an anomaly comes to be taken as normal.
enum learning_rule {
    LEARN_ORDINARY,   // by coming often, or on a few occasions
    LEARN_TROUBLE,    // on many occasions within a day, as a routine error does
    LEARN_UNLEVELLED, // it is trouble with no level: twice a day or more, for some days
    LEARN_HISTORY,    // on a few occasions: it is trouble, but in input that is mostly normal
    LEARN_NEVER,
};

struct occurrence {
    uint64_t signature; // the same for repeats of one anomaly
    int64_t time;       // in milliseconds
    // Its sequence's number from `recurrences_open`, if that is judged as a whole. Such an anomaly
    // lasts if it is in a fair share of sequences. With 0, it lasts if it simply keeps coming.
    uint64_t sequence;
    enum learning_rule learning;
};

struct recurrences;

struct recurrences *recurrences_new(void);
void recurrences_free(struct recurrences *recurrences);

// Numbers a new sequence, from 1.
uint64_t recurrences_open(struct recurrences *recurrences);
// Counts events that raised no flag, which earn room for more reports.
void recurrences_pass(struct recurrences *recurrences, size_t events);

enum recurrence { RECURRENCE_NEW, RECURRENCE_REPEAT, RECURRENCE_LASTING };

// Counts an anomaly. Past MOST_ANOMALIES, a new one takes the place of one that has been seen
// little.
enum recurrence recurrences_note(struct recurrences *recurrences, struct occurrence occurrence);
// Makes an anomaly lasting at once, if it has been noted.
void recurrences_accept(struct recurrences *recurrences, uint64_t signature);
// The same, whether or not it has been.
void recurrences_make_lasting(struct recurrences *recurrences, uint64_t signature);
bool recurrences_lasting(const struct recurrences *recurrences, uint64_t signature);
// Whether to report the anomaly just noted: not if it has been since it was last absent for an
// hour, nor in a flood of reports, unless `forced`. If so, `held` gets the number of its repeats
// that were not reported.
bool recurrences_report(struct recurrences *recurrences, struct occurrence occurrence,
                        unsigned rank, bool forced, uint64_t *held);
// Whether reports of that rank have been over half their flood limit within the last minute.
bool recurrences_flooded(const struct recurrences *recurrences, unsigned rank, int64_t time);
// Whether the anomaly may wake someone now, if it may so many times in a day. If so, that counts.
bool recurrences_page(struct recurrences *recurrences, struct occurrence occurrence,
                      double pages_a_day);
// Forgets every anomaly.
void recurrences_clear(struct recurrences *recurrences);

size_t recurrences_bytes(const struct recurrences *recurrences);
void recurrences_save(const struct recurrences *recurrences, struct writer *writer);
// Version 1 had no pages or occasions, and two ranks.
struct recurrences *recurrences_load(struct reader *reader, unsigned version);
