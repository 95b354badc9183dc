#include "daemon/model/detector/series/checks.h"

#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/series/conditions.h"
#include "daemon/model/keyed.h"

// A series is judged once in this time, or at this many events, unless it is a line of trouble
// that has not yet been found out of the ordinary.
enum { CHECK_SECONDS = 2, CHECK_EVENTS = 256 };
// A longer gap between two lines is taken for the seam between two logs.
enum { BREAK_SECONDS = 4 * 3600 };

static struct series_table *profiles_of(const struct ingest *ingest)
{
    return ingest->model->policy->profiles;
}

static struct profile *find_profile(struct ingest *ingest, struct track *track)
{
    struct series_table *profiles = profiles_of(ingest);
    track->profile = series_find(profiles, track->series.key);
    track->profile_changes = profiles->changes;
    if (!track->profile && ingest->learn && registry_count(&profiles->entries) < MOST_SERIES)
        track->profile = profiles_add(profiles, &track->series);
    if (track->profile)
        return track->profile;
    if (!track->blank)
        track->blank = profile_new(&track->series);
    return track->blank;
}

static inline bool has_profile(const struct ingest *ingest, const struct track *track)
{
    return track->profile && track->profile_changes == profiles_of(ingest)->changes;
}

static inline struct profile *profile_of(struct ingest *ingest, struct track *track)
{
    return has_profile(ingest, track) ? track->profile : find_profile(ingest, track);
}

// That a line of trouble has never come says as much as how often it has. A program that is new
// says nothing yet of the lines that are known from others.
static double time_watched(struct ingest *ingest, struct track *track, double log_age)
{
    if (!track->priority || track->kind != SERIES_LINE)
        return profile_of(ingest, track)->age;
    if (!counts_of(ingest->model->counts, track->series.id))
        return log_age;
    const struct profile *program = track->parent && has_profile(ingest, track->parent)
                                        ? track->parent->profile
                                        : series_find(profiles_of(ingest), track->series.source);
    return program ? program->age : 0;
}

static struct series_subject subject_of(const struct check *check, const struct event *event)
{
    struct track *track = check->track;
    return (struct series_subject){
        .event = event,
        .kind = track->kind,
        .priority = track->priority,
        .now = check->monitor->now,
        .last = track->last,
        .uncounted = (double)track->uncounted,
        .count = check->profile->count,
        .age = check->profile->age,
        .troubled = check->profile->troubled,
        .learn = check->ingest->learn && check->profile != track->blank,
    };
}

// Returns when the detector is next due.
static inline double ask(struct check *check, struct series_subject *subject, size_t detector)
{
    struct track *track = check->track;
    double_array *usual = &check->profile->series.states[detector];
    double_array *recent = &track->series.states[detector];
    subject->usual = usual;
    subject->recent = recent;
    subject->whole_log = &check->monitor->log->series.states[detector];
    subject->open = track->conditions[detector].kind;
    struct series_finding finding = {.due = INFINITY};
    series_detectors[detector]->judge(subject, &finding);
    check->detector = detector;
    if (finding.kind || subject->open)
        conditions_update(check, &finding);
    return finding.due;
}

// The time of a silence is no part of its age, since that gap is not learned.
static void count_events(const struct check *check, const struct event *event)
{
    struct track *track = check->track;
    struct profile *profile = check->profile;
    if (!check->ingest->learn || profile == track->blank)
        return;
    profile->series.weight += track->uncounted + (event != NULL);
    profile->count += (double)(track->uncounted + (event != NULL));
    profile->troubled += (double)track->uncounted_troubled;
    if (event && track->judged != NEVER_JUDGED && !track_has_stopped(track))
        profile->age += MAX(check->monitor->now - track->judged, 0);
}

// `event` is NULL if its timer has run out.
static void check_track(struct check *check, const struct event *event)
{
    struct track *track = check->track;
    struct monitor *monitor = check->monitor;
    check->profile = profile_of(check->ingest, track);
    count_events(check, event);
    struct series_subject subject = subject_of(check, event);
    subject.log_age = profile_of(check->ingest, monitor->log)->age;
    subject.watched = time_watched(check->ingest, track, subject.log_age);
    double due = INFINITY;
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++) {
        double next = series_detectors[i]->each_event ? INFINITY : ask(check, &subject, i);
        due = MIN(due, next);
    }
    track->uncounted = track->uncounted_troubled = 0;
    if (event)
        track->judged = monitor->now;
    // A timer that runs out too soon is only set again, which is cheaper than moving it each time.
    due = MAX(due, monitor->now + 1);
    if (!event || due < track->due)
        monitor_set_due(monitor, track, due);
}

// The log's timers come first: if the whole log is silent, that says it all.
static void run_timers(struct check *check, double until)
{
    struct monitor *monitor = check->monitor;
    for (check->track = monitor->log; check->track->due <= until;) {
        monitor->now = check->track->due;
        check_track(check, NULL);
    }
    check->in_break = false;
    while (monitor->timers.count && (check->track = monitor->timers.items[0])->due <= until &&
           !monitor_is_silent(monitor)) {
        monitor->now = check->track->due;
        check_track(check, NULL);
    }
    monitor->now = until;
}

// Goes back to the time of the last event, as if that had just come.
static void skip_to_last_event(struct monitor *monitor, double last)
{
    struct track *log = monitor->log;
    monitor->start += monitor->now - last;
    monitor->now = last;
    if (log->judged <= last)
        return;
    log->last = log->judged = last;
    log->due = last + 1;
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        ARRAY_EACH (number, log->series.states[i])
            *number = 0;
}

static double time_at(const struct monitor *monitor, int64_t clock)
{
    return MAX((double)clock / 1000 - monitor->start, monitor->now);
}

void checks_tick(struct ingest *ingest, int64_t time)
{
    struct monitor *monitor = &ingest->stream->keyed->monitor;
    if (monitor->log && ingest->model->policy)
        run_timers(&(struct check){ingest, monitor, .template = {"", 0}}, time_at(monitor, time));
}

void checks_skip(struct ingest *ingest, int64_t time)
{
    struct monitor *monitor = &ingest->stream->keyed->monitor;
    if (!monitor->log || monitor_is_silent(monitor))
        return;
    monitor->now = time_at(monitor, time);
    skip_to_last_event(monitor, monitor->log->last);
}

static void pass_time(struct check *check, const struct event *event)
{
    struct monitor *monitor = check->monitor;
    if (!monitor->log) {
        monitor->start = (double)event->time / 1000 - monitor->now;
        return;
    }
    double until = time_at(monitor, event->time);
    check->in_break = until - monitor->log->last > BREAK_SECONDS;
    run_timers(check, until);
}

static void count_event(struct check *check, const struct event *event, const struct track *line)
{
    struct track *track = check->track;
    double now = check->monitor->now;
    track->series.weight++;
    track->latest = line->series.key;
    track->uncounted_troubled += line->priority != PRIORITY_NONE;
    bool urgent = track->priority && !track_has_condition(track);
    if (urgent || now >= track->judged + CHECK_SECONDS || track->uncounted >= CHECK_EVENTS)
        check_track(check, event);
    else
        track->uncounted++;
    track->last = now;
}

static void read_event(struct check *check, const struct event *event, double previous)
{
    check->profile = profile_of(check->ingest, check->track);
    struct series_subject subject = subject_of(check, event);
    subject.last = previous;
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++) {
        if (!series_detectors[i]->each_event)
            continue;
        const double_array *usual = &check->profile->series.states[i];
        const double_array *recent = &check->track->series.states[i];
        size_t usual_bytes = ARRAY_BYTES(*usual), recent_bytes = ARRAY_BYTES(*recent);
        ask(check, &subject, i);
        profiles_of(check->ingest)->bytes += ARRAY_BYTES(*usual) - usual_bytes;
        check->monitor->tracks.bytes += ARRAY_BYTES(*recent) - recent_bytes;
    }
}

void checks_take_event(struct ingest *ingest, const struct event *event, struct token token)
{
    struct monitor *monitor = &ingest->stream->keyed->monitor;
    struct check check = {ingest, monitor, .template = {"", 0}};
    if (ingest->learn)
        profiles_make_room(profiles_of(ingest));
    pass_time(&check, event);
    if (event->when.stamped || !monitor->log)
        monitor->stamp_shift = (double)(event->when.milliseconds - event->time) / 1000;
    monitor->offset = event->when.offset;

    bool resumes = monitor_is_silent(monitor);
    check.template = token_text(token);
    struct track *line = monitor->current = monitor_track(monitor, event, check.template);
    monitor_keep_text(monitor, line, event->text);
    line->line = token.line;
    struct track *tracks[SERIES_KINDS];
    size_t count = 0;
    for (struct track *track = line; track && count < SERIES_KINDS; track = track->parent)
        tracks[count++] = track;
    double previous = line->last;
    while (count--) {
        check.track = tracks[count];
        double last = check.track->last;
        count_event(&check, event, line);
        if (resumes && check.track == monitor->log)
            skip_to_last_event(monitor, last);
    }
    read_event(&check, event, previous);
}
