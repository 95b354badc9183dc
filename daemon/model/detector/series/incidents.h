// The incidents of one stream. Findings that come together in one place are taken to have one
// cause, and so share an incident, which has one alert. Times are in seconds, by the stream's
// clock.
#pragma once

#include "common/base/archive.h"
#include "daemon/model/detector/priority.h"
#include "daemon/model/sink.h"

// The keys of the series that something is within; 0 where it is wider than that.
struct location {
    uint64_t host, program;
};

struct symptom {
    uint64_t series; // its key
    struct location place;
    enum priority priority;
    enum severity severity;
    double since, now; // the former is the earliest at which it may have begun
    bool absence;      // events are missing, as follows from most other faults
    bool lasts;        // it is no single line
};

struct incident {
    uint64_t id;
    uint64_t number; // of its alert; 0 if none was shown
    uint64_t series; // of its first symptom
    struct location place;
    enum priority priority;
    enum severity severity;
    double began, opened; // the former is the `since` of its first symptom
    bool in_storm;        // it opened among several others
    uint32_t conditions;  // the lasting findings that must pass before it is resolved
    uint32_t reasons;     // a bit for each detector that has raised an alert in it
    byte_array summary;   // of its alert
};

// Zeroed, there are none.
struct incidents {
    ARRAY(struct incident) open; // the oldest first
    uint64_t last_id;
};

// Pointers to incidents hold until the next is opened or removed.

// An incident that accounts for the symptom, and is no less severe; or NULL.
struct incident *incidents_explain(struct incidents *incidents, const struct symptom *symptom);
// Whether so many that are as serious have just woken someone that one more need not.
bool incidents_in_storm(const struct incidents *incidents, const struct symptom *symptom);
// When there are too many, an old one is dropped unresolved.
struct incident *incidents_open(struct incidents *incidents, const struct symptom *symptom);
// NULL if it is gone.
struct incident *incidents_find(struct incidents *incidents, uint64_t id);
void incidents_remove(struct incidents *incidents, struct incident *incident);

void incidents_free(struct incidents *incidents);
void incidents_drop_text(struct incidents *incidents);
size_t incidents_bytes(const struct incidents *incidents);
void incidents_save(const struct incidents *incidents, struct writer *writer);
void incidents_load(struct incidents *incidents, struct reader *reader);
