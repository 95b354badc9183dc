#include "daemon/model/detector/series/conditions.h"

#include "daemon/model/detector/alert.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_part.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/series/paging.h"
#include "daemon/model/detector/wording.h"
#include "daemon/model/keyed.h"

enum { HOUR_SECONDS = 3600, DAY_SECONDS = 24 * HOUR_SECONDS };
// A harmless condition that lasts this long is a lasting change.
enum { LASTING_SECONDS = HOUR_SECONDS };
enum { SHORT_SECONDS = 300, RARE_TIMES_A_DAY = 2 };
// A daily job may skip a long weekend.
enum { DAILY_LAPSE_SECONDS = 4 * DAY_SECONDS, SUPPRESSED_SECONDS = 600 };

static double clock_of(const struct check *check)
{
    return check->monitor->now + check->monitor->start;
}

static struct condition *condition_of(const struct check *check)
{
    return &check->track->conditions[check->detector];
}

static struct watch_options options_of(const struct check *check)
{
    return check->ingest->stream->keyed->options;
}

static void treat(const struct check *check, enum treatment treatment)
{
    if (check->ingest->learn)
        series_detectors[check->detector]->treat(&check->profile->series.states[check->detector],
                                                 treatment);
}

// ---- Alerts

static struct span source_name(const struct check *check)
{
    const struct track *track = check->track;
    if (track->kind == SERIES_LINE)
        track = series_find(&check->monitor->tracks, track->series.source);
    return track ? bytes_span(&track->text) : span_of("");
}

static void draft_begin(struct alert_draft *draft, const struct check *check, const char *reason)
{
    const struct monitor *monitor = check->monitor;
    const struct model *model = check->ingest->model;
    const struct track *track = check->track;
    const struct track *line =
        track->kind == SERIES_LINE ? track : series_find(&monitor->tracks, track->latest);
    struct span symbol = track->series.id != SYMBOL_UNKNOWN
                             ? vocab_text(model->vocab, track->series.id)
                         : track->kind == SERIES_LINE ? check->template
                                                      : span_of("");
    *draft = (struct alert_draft){0};
    draft->alert = (struct alert){
        .signature = track->series.key + check->detector,
        .reason = reason,
        .time = llround(1000 * (clock_of(check) + monitor->stamp_shift)),
        .offset = monitor->offset,
        .line = line ? line->line : 0,
        .text = line ? bytes_span(&line->text) : span_of(""),
        .sequence = source_name(check),
        .name = alert_name(model, symbol, &draft->template),
    };
}

static void draft_finding(struct alert_draft *draft, const struct check *check,
                          const struct series_finding *finding)
{
    draft_begin(draft, check, series_detectors[check->detector]->reason);
    struct alert *alert = &draft->alert;
    finding->describe(finding, (struct series_name){alert->name.template, alert->sequence},
                      &draft->summary);
    alert->summary = bytes_span(&draft->summary);
}

static void send_resolved(const struct check *check, const struct incident *incident,
                          const char *outcome)
{
    struct alert_draft draft;
    draft_begin(&draft, check, "resolved");
    bytes_printf(&draft.summary, "%s after ", outcome);
    say_duration(&draft.summary, ceil(MAX(clock_of(check) - incident->began, 1)));
    bytes_append(&draft.summary, span_of(incident->summary.count ? ": " : ""));
    bytes_append(&draft.summary, bytes_span(&incident->summary));
    draft.alert.summary = bytes_span(&draft.summary);
    draft.alert.resolves = incident->number;
    outlet_send(check->ingest, draft.alert);
    alert_draft_free(&draft);
}

static bool is_muted(const struct check *check)
{
    return check->track->kind == SERIES_LINE &&
           outlet_mutes(check->ingest, bytes_span(&check->track->text));
}

// It is like a new line: repeats collapse, and so does a flood.
static void show_once(const struct check *check, const struct series_finding *finding)
{
    struct ingest *ingest = check->ingest;
    struct policy *policy = ingest->model->policy;
    if (options_of(check).accept || !policy_warm(policy) || is_muted(check) ||
        track_has_condition(check->track))
        return;
    struct recurrences *recurrences = policy_recurrences(policy, ingest->learn);
    struct alert_draft draft;
    draft_finding(&draft, check, finding);
    draft.alert.signature = signature_of(SIGNATURE_SERIES, draft.alert.signature, finding->subject);
    struct occurrence occurrence = {.signature = draft.alert.signature, .time = draft.alert.time};
    recurrences_note(recurrences, occurrence);
    if (!recurrences_lasting(policy->recurrences, occurrence.signature)) {
        if (recurrences_report(recurrences, occurrence, 0, options_of(check).all,
                               &draft.alert.repeats))
            outlet_send(ingest, draft.alert);
        else
            ingest->sink->collapsed++;
    }
    alert_draft_free(&draft);
}

// ---- Daily jobs. What a series did at some hour of its first day may be what it does every day.

static uint32_t hour_bit(const struct check *check, double clock)
{
    double local = clock + check->monitor->stamp_shift + 60.0 * check->monitor->offset;
    return 1U << (llround(floor(local / HOUR_SECONDS)) % 24 + 24) % 24;
}

static void note_daily(const struct check *check, double opened)
{
    struct profile *profile = check->profile;
    double lasted = clock_of(check) - opened;
    if (!check->ingest->learn || check->track->priority >= PRIORITY_ERROR ||
        profile->age >= DAY_SECONDS || lasted > DAY_SECONDS * 0.75)
        return;
    for (int hour = 0; hour <= lasted / HOUR_SECONDS + 1; hour++)
        profile->daily_hours |= hour_bit(check, MIN(opened + hour * HOUR_SECONDS, clock_of(check)));
    profile->daily_age = profile->age;
}

static bool is_daily(const struct check *check)
{
    struct profile *profile = check->profile;
    double clock = clock_of(check), age = profile->age + check->monitor->now - check->track->last;
    uint32_t near =
        hour_bit(check, clock - HOUR_SECONDS / 2.0) | hour_bit(check, clock + HOUR_SECONDS / 2.0);
    if (!(profile->daily_hours & near) || age < DAY_SECONDS ||
        profile->age > profile->daily_age + DAILY_LAPSE_SECONDS)
        return false;
    if (check->ingest->learn)
        profile->daily_age = profile->age;
    return true;
}

// ---- Conditions

// With an `outcome`, the last condition to leave an incident resolves it.
static void leave_incident(const struct check *check, const char *outcome)
{
    struct incidents *incidents = &check->monitor->incidents;
    struct incident *incident = incidents_find(incidents, condition_of(check)->incident);
    condition_of(check)->incident = 0;
    if (!incident || !incident->conditions || --incident->conditions)
        return;
    if (incident->number && outcome)
        send_resolved(check, incident, outcome);
    incidents_remove(incidents, incident);
}

// A condition is routine the third time in a day: if it is a short lull; if it is short and in
// history; or if its line has a word of trouble but no level. An error never is.
static bool is_routine(const struct check *check)
{
    const struct condition *condition = condition_of(check);
    bool brief = clock_of(check) <= condition->opened + SHORT_SECONDS &&
                 (condition->kind >= FINDING_DROP || options_of(check).train);
    if (!check->ingest->learn || check->track->priority >= PRIORITY_ERROR ||
        !(brief || check->track->priority == PRIORITY_TROUBLE))
        return false;
    struct occurrence occurrence = {
        .signature = signature_of(SIGNATURE_SERIES, check->track->series.key, check->detector),
        .time = llround(1000 * (clock_of(check) + check->monitor->stamp_shift))};
    return !recurrences_page(check->ingest->model->policy->recurrences, occurrence,
                             RARE_TIMES_A_DAY);
}

static void end_condition(const struct check *check, const char *outcome)
{
    struct condition *condition = condition_of(check);
    treat(check, TREAT_AS_MORE);
    if (condition->harmless || is_routine(check))
        treat(check, TREAT_AS_NORMAL);
    else
        note_daily(check, condition->opened);
    leave_incident(check, outcome);
    *condition = (struct condition){0};
}

static struct symptom symptom_of(const struct check *check, const struct series_finding *finding)
{
    const struct track *track = check->track;
    bool absence = finding->kind >= FINDING_DROP;
    return (struct symptom){
        .series = track->series.key,
        .place = {track->host, track->series.source},
        .priority = absence ? PRIORITY_WARNING : MAX(track->priority, PRIORITY_WARNING),
        .severity = finding->severity,
        .since = clock_of(check) - (absence ? finding->seconds : 0),
        .now = clock_of(check),
        .absence = absence,
        .lasts = true,
    };
}

// An incident that has no alert still accounts for the silences that follow from it.
static struct incident *keep_quiet(const struct check *check, const struct symptom *symptom)
{
    struct incidents *incidents = &check->monitor->incidents;
    struct incident *incident = incidents_explain(incidents, symptom);
    return incident ? incident : incidents_open(incidents, symptom);
}

// Whether it is the first of its series and reason that this stream has told of.
static bool is_first_set_aside(const struct check *check)
{
    uint8_t told = check->track->set_aside;
    check->track->set_aside |= (uint8_t)(1U << check->detector);
    return told != check->track->set_aside;
}

static void announce(const struct check *check, const struct series_finding *finding)
{
    struct ingest *ingest = check->ingest;
    struct condition *condition = condition_of(check);
    struct symptom symptom = symptom_of(check, finding);
    bool history = options_of(check).train, high = finding->severity == SEVERITY_HIGH;
    bool quiet = condition->suppressed || history || check->in_break ||
                 (!high && !policy_warm(ingest->model->policy));
    struct alert_draft draft = {0};
    if (!quiet || history)
        draft_finding(&draft, check, finding);
    struct incident *incident =
        quiet ? keep_quiet(check, &symptom)
              : paging_report(ingest, &symptom, 1U << check->detector, draft.alert);
    if (history && high && !condition->suppressed && !check->in_break && !incident->conditions &&
        is_first_set_aside(check))
        outlet_set_aside(ingest, draft.alert.summary);
    alert_draft_free(&draft);
    condition->harmless = incident->severity == SEVERITY_LOW;
    if (incident->severity == finding->severity) {
        condition->incident = incident->id;
        incident->conditions++;
    }
}

static bool is_suppressed(const struct check *check, enum severity severity)
{
    return is_muted(check) || (severity == SEVERITY_HIGH && is_daily(check));
}

static void hold_condition(const struct check *check, struct series_finding *finding)
{
    struct condition *condition = condition_of(check);
    bool begins = !condition->kind;
    treat(check, begins ? TREAT_AS_INCIDENT : TREAT_AS_MORE);
    if (begins)
        *condition = (struct condition){.kind = finding->kind, .opened = clock_of(check)};
    if (begins || finding->severity > condition->severity ||
        (condition->suppressed && !is_suppressed(check, condition->severity))) {
        leave_incident(check, NULL);
        condition->severity = finding->severity = MAX(finding->severity, condition->severity);
        condition->suppressed = is_suppressed(check, finding->severity);
        announce(check, finding);
    }
    if (condition->suppressed && !check->in_break)
        finding->due = MIN(finding->due, check->monitor->now + SUPPRESSED_SECONDS);
    if (condition->harmless && condition->kind != FINDING_STOP && check->ingest->learn &&
        clock_of(check) >= condition->opened + LASTING_SECONDS)
        end_condition(check, "Taken as normal");
}

void conditions_update(const struct check *check, struct series_finding *finding)
{
    struct watch_options options = options_of(check);
    struct condition *condition = condition_of(check);
    if (finding->kind > FINDING_ONCE && options.accept && !options.train && !condition->kind) {
        treat(check, TREAT_AS_INCIDENT);
        treat(check, TREAT_AS_NORMAL);
    } else if (finding->kind > FINDING_ONCE) {
        hold_condition(check, finding);
    } else if (condition->kind) {
        end_condition(check, "Over");
    }
    if (finding->kind == FINDING_ONCE)
        show_once(check, finding);
}
