// Finds a steady series that has stopped.
#include "daemon/model/detector/series/series_detector.h"
#include "daemon/model/detector/wording.h"

// A series is steady once it has run for STEADY_GAPS times its longest gap, and for half the log's
// life or a day. It is silent after SILENT_GAPS times that gap.
enum { STEADY_GAPS = 20, STEADY_SECONDS = 120, LONG_LIFE = 86400, SILENT_GAPS = 3 };
// Shorter pauses are ordinary, as when a service restarts, or one stage of a job runs dry.
enum { LEAST_SILENCE = 30, LEAST_PERIODIC_SILENCE = 15, LEAST_LINE_SILENCE = 90 };
// A program with a line this often on average is busy enough for its silence to be an outage.
enum { BUSY_GAP = 60, AGING_SECONDS = 3600 };

struct gaps {
    struct peak longest;
    double period;         // the last gap that was not within a burst
    double regular, total; // the time in gaps that were like that one, and in all
    double aged;
};

static void age_gaps(struct gaps *gaps, double age)
{
    if (age - gaps->aged < AGING_SECONDS)
        return;
    double kept = peak_kept_over(age - gaps->aged);
    gaps->longest.usual *= kept;
    gaps->regular *= kept;
    gaps->total *= kept;
    gaps->aged = age;
}

static void learn_gap(struct gaps *gaps, const struct series_subject *subject)
{
    double gap = subject->now - subject->last;
    age_gaps(gaps, subject->age);
    peak_offer(&gaps->longest, gap, !subject->open);
    if (subject->open)
        return;
    gaps->total += gap;
    gaps->regular += fabs(gap - gaps->period) <= gap / 5 ? gap : 0;
    if (gap >= gaps->longest.usual / 8)
        gaps->period = gap;
}

// With stamps of whole seconds, any busy series has regular gaps.
static bool is_periodic(const struct gaps *gaps, const struct series_subject *subject)
{
    return gaps->regular > 0.7 * gaps->total && subject->count < 1.5 * subject->age;
}

// Trouble that stops is no fault.
static bool is_steady(const struct gaps *gaps, const struct series_subject *subject)
{
    return subject->age >= MAX(STEADY_GAPS * gaps->longest.usual, STEADY_SECONDS) &&
           subject->age >= MIN(subject->log_age / 2, LONG_LIFE) &&
           subject->troubled < subject->count / 2;
}

static void describe(const struct series_finding *finding, struct series_name name,
                     byte_array *text)
{
    bytes_append(text, span_of("No "));
    if (name.template.size)
        say_quoted(text, name.template);
    else
        bytes_append(text, span_of(name.source.size ? "line" : "line at all"));
    say_source(text, "from", name.source);
    bytes_append(text, span_of(" for "));
    say_duration(text, finding->seconds);
    bytes_append(text,
                 span_of(finding->low > 0 ? "; usually one every " : "; the longest gap was "));
    say_duration(text, finding->low > 0 ? finding->low : finding->high);
}

static void judge(const struct series_subject *subject, struct series_finding *finding)
{
    struct gaps *gaps = (struct gaps *)subject->usual->items;
    if (subject->event && subject->learn)
        learn_gap(gaps, subject);
    if (!is_steady(gaps, subject) && (subject->event || !subject->open))
        return;
    bool periodic = is_periodic(gaps, subject);
    double limit =
        MAX(SILENT_GAPS * gaps->longest.usual, periodic ? LEAST_PERIODIC_SILENCE : LEAST_SILENCE);
    if (subject->kind == SERIES_LINE)
        limit = MAX(limit, LEAST_LINE_SILENCE);
    double due = (subject->event ? subject->now : subject->last) + limit;
    if (subject->event || (subject->now < due && !subject->open)) {
        finding->due = due;
        return;
    }
    bool busy = subject->kind != SERIES_LINE && subject->age < BUSY_GAP * subject->count;
    finding->kind = FINDING_STOP;
    finding->severity = periodic || busy ? SEVERITY_HIGH : SEVERITY_LOW;
    finding->describe = describe;
    finding->seconds = subject->now - subject->last;
    finding->low = periodic ? gaps->period : 0;
    finding->high = gaps->longest.usual;
    if (subject->learn)
        peak_offer(&gaps->longest, finding->seconds, false);
}

static void treat(double_array *usual, enum treatment treatment)
{
    peak_treat(&((struct gaps *)usual->items)->longest, 0, treatment);
}

const struct series_detector silence_detector = {
    .reason = "silence",
    .usual_size = sizeof(struct gaps),
    .judge = judge,
    .treat = treat,
};
