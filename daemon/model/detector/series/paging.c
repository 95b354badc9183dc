#include "daemon/model/detector/series/paging.h"

#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/keyed.h"

// How often in a day the same thing may wake someone.
static double pages_a_day(const struct symptom *symptom)
{
    bool often =
        symptom->lasts ? symptom->gravity != GRAVITY_TROUBLE : symptom->gravity == GRAVITY_FATAL;
    return often ? 3 : 1;
}

// Each detector has its say once in an incident. A new line is always shown, as it may be the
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
    struct recurrences *recurrences = policy_recurrences(ingest->model->policy, ingest->learn);
    struct oddity oddity = {.signature = alert.signature, .time = alert.time};
    alert.severity = symptom->severity == SEVERITY_HIGH && !incidents_crowd(incidents, symptom) &&
                     recurrences_page(recurrences, oddity, pages_a_day(symptom));
    uint64_t number = outlet_send(ingest, alert);
    if (!symptom->lasts && alert.severity == SEVERITY_LOW)
        return NULL;
    incident = incidents_open(incidents, symptom);
    incident->number = number;
    incident->reasons = reason;
    bytes_append(&incident->summary, alert.summary);
    return incident;
}
