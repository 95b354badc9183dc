#include "daemon/model/detector/series/incidents.h"

enum { MOST_INCIDENTS = 64 };
// How long after an incident opens a finding may begin and be part of it; less if the incident is
// only a line, which may have passed at once.
enum { SAME_CAUSE_SECONDS = 300, AFTER_LINE_SECONDS = 60 };
enum { STORM_INCIDENTS = 3, STORM_SECONDS = 600 };

static bool overlaps(struct location a, struct location b)
{
    return (!a.host || !b.host || a.host == b.host) &&
           (!a.program || !b.program || a.program == b.program);
}

static bool explains(const struct incident *incident, const struct symptom *symptom)
{
    if (!symptom->lasts && symptom->priority >= PRIORITY_ERROR) // it says something of its own
        return false;
    bool as_severe = symptom->severity == SEVERITY_LOW || (incident->severity == SEVERITY_HIGH &&
                                                           incident->priority >= symptom->priority);
    // Many that fall silent together have one cause, wherever they are.
    bool related = overlaps(incident->place, symptom->place) ||
                   (symptom->absence && incident->in_storm && incident->conditions);
    bool soon = incident->conditions ? symptom->since <= incident->opened + SAME_CAUSE_SECONDS
                                     : symptom->since <= incident->opened + AFTER_LINE_SECONDS &&
                                           symptom->now <= incident->opened + SAME_CAUSE_SECONDS;
    return as_severe && related && soon && (incident->number || symptom->absence);
}

// That of its own series comes first, so that a new error is resolved when its rate is.
struct incident *incidents_explain(struct incidents *incidents, const struct symptom *symptom)
{
    struct incident *found = NULL;
    ARRAY_EACH (incident, incidents->open)
        if ((!found || incident->series == symptom->series) && explains(incident, symptom))
            found = incident;
    return found;
}

// A mere word of trouble, or a new warning, is never a second page.
bool incidents_in_storm(const struct incidents *incidents, const struct symptom *symptom)
{
    size_t count = 0;
    ARRAY_EACH (incident, incidents->open)
        count += incident->number && incident->severity == SEVERITY_HIGH &&
                 incident->priority >= symptom->priority &&
                 symptom->now <= incident->opened + STORM_SECONDS;
    bool minor = symptom->priority == PRIORITY_TROUBLE ||
                 (!symptom->lasts && symptom->priority < PRIORITY_ERROR);
    return count >= (minor ? 1 : STORM_INCIDENTS);
}

void incidents_remove(struct incidents *incidents, struct incident *incident)
{
    ARRAY_FREE(incident->summary);
    size_t after = --incidents->open.count - (size_t)(incident - incidents->open.items);
    mem_move(incident, incident + 1, after * sizeof *incident);
}

// The oldest of those that matter least: first those with nothing to resolve, then the low ones.
static struct incident *least_needed(struct incidents *incidents)
{
    struct incident *least = incidents->open.items;
    ARRAY_EACH (incident, incidents->open)
        if (2U * (incident->conditions > 0) + incident->severity <
            2U * (least->conditions > 0) + least->severity)
            least = incident;
    return least;
}

struct incident *incidents_open(struct incidents *incidents, const struct symptom *symptom)
{
    size_t recent = 0;
    ARRAY_EACH (incident, incidents->open)
        recent += symptom->now <= incident->opened + STORM_SECONDS;
    if (incidents->open.count == MOST_INCIDENTS)
        incidents_remove(incidents, least_needed(incidents));
    ARRAY_PUSH(incidents->open, (struct incident){.id = ++incidents->last_id,
                                                  .series = symptom->series,
                                                  .place = symptom->place,
                                                  .priority = symptom->priority,
                                                  .severity = symptom->severity,
                                                  .began = symptom->since,
                                                  .opened = symptom->now,
                                                  .in_storm = recent >= STORM_INCIDENTS});
    return &incidents->open.items[incidents->open.count - 1];
}

struct incident *incidents_find(struct incidents *incidents, uint64_t id)
{
    ARRAY_EACH (incident, incidents->open)
        if (incident->id == id)
            return incident;
    return NULL;
}

void incidents_drop_text(struct incidents *incidents)
{
    ARRAY_EACH (incident, incidents->open)
        ARRAY_FREE(incident->summary);
}

void incidents_free(struct incidents *incidents)
{
    incidents_drop_text(incidents);
    ARRAY_FREE(incidents->open);
}

size_t incidents_bytes(const struct incidents *incidents)
{
    size_t bytes = ARRAY_BYTES(incidents->open);
    ARRAY_EACH (incident, incidents->open)
        bytes += ARRAY_BYTES(incident->summary);
    return bytes;
}

void incidents_save(const struct incidents *incidents, struct writer *writer)
{
    write_uint(writer, incidents->last_id);
    write_uint(writer, incidents->open.count);
    ARRAY_EACH (incident, incidents->open) {
        const uint64_t numbers[] = {
            incident->id,       incident->number,   incident->place.host, incident->place.program,
            incident->priority, incident->severity, incident->conditions, incident->reasons,
            incident->series};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            write_uint(writer, numbers[i]);
        write_double(writer, incident->began);
        write_double(writer, incident->opened);
        write_uint(writer, incident->in_storm);
        write_span(writer, bytes_span(&incident->summary));
    }
}

void incidents_load(struct incidents *incidents, struct reader *reader)
{
    incidents->last_id = read_uint(reader);
    for (size_t left = read_below(reader, MOST_INCIDENTS + 1); left; left--) {
        struct incident incident = {.id = read_uint(reader)};
        incident.number = read_uint(reader);
        incident.place.host = read_uint(reader);
        incident.place.program = read_uint(reader);
        incident.priority = read_below(reader, PRIORITIES);
        incident.severity = read_bool(reader);
        incident.conditions = read_below(reader, UINT32_MAX);
        incident.reasons = read_below(reader, UINT32_MAX);
        incident.series = read_uint(reader);
        incident.began = read_double(reader);
        incident.opened = read_double(reader);
        incident.in_storm = read_bool(reader);
        bytes_append(&incident.summary, read_span(reader));
        ARRAY_PUSH(incidents->open, incident);
    }
}
