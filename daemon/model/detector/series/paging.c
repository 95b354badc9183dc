#include "daemon/model/detector/series/paging.h"

#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/keyed.h"

// Whether it is within the times a day that the same thing may wake someone. Lasting trouble
// without a level, such as guesses at passwords, has one allowance for all of a program's lines.
static bool may_page(struct ingest *ingest, const struct symptom *symptom,
                     const struct alert *alert)
{
    struct occurrence occurrence = {.signature = alert->signature, .time = alert->time};
    double pages_a_day = symptom->lasts || symptom->priority == PRIORITY_FATAL ? 3 : 1;
    if (symptom->lasts && symptom->priority == PRIORITY_TROUBLE) {
        occurrence.signature = signature_of(SIGNATURE_SERIES, symptom->place.program, UINT64_MAX);
        pages_a_day = 2;
    }
    return recurrences_page(policy_recurrences(ingest->model->policy, ingest->learn), occurrence,
                            pages_a_day);
}

// Each detector raises one alert in an incident. A new line is always shown, as it may be the
// cause.
static void add_to(struct ingest *ingest, struct incident *incident, uint32_t reason,
                   struct alert alert)
{
    alert.severity = SEVERITY_LOW;
    if (incident->number && (!(incident->reasons & reason) || ingest->stream->keyed->options.all))
        outlet_send(ingest, alert);
    else if (incident->number)
        ingest->sink->collapsed++;
    incident->reasons |= reason;
}

struct incident *paging_report(struct ingest *ingest, const struct symptom *symptom,
                               uint32_t reason, struct alert alert)
{
    struct incidents *incidents = &ingest->stream->keyed->monitor.incidents;
    struct incident *incident = incidents_explain(incidents, symptom);
    if (incident) {
        add_to(ingest, incident, reason, alert);
        return incident;
    }
    alert.severity = symptom->severity == SEVERITY_HIGH &&
                     !incidents_in_storm(incidents, symptom) && may_page(ingest, symptom, &alert);
    uint64_t number = outlet_send(ingest, alert);
    if (!symptom->lasts && alert.severity == SEVERITY_LOW)
        return NULL;
    incident = incidents_open(incidents, symptom);
    incident->number = number;
    incident->reasons = reason;
    bytes_append(&incident->summary, alert.summary);
    return incident;
}
