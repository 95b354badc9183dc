// Finds a line that comes far more often than it ever has, and a program whose traffic collapses.
#include "daemon/math/anomaly/rates.h"
#include "daemon/model/detector/series/series_detector.h"
#include "daemon/model/detector/wording.h"

enum { MINUTE_SCALE = 1, TEN_MINUTE_SCALE = 2 };
// A burst is normal. A rise must go on in this many different seconds, or be a multiple of its
// limit.
enum { ERROR_SECONDS = 3, OTHER_SECONDS = 15, ERROR_BURST = 4, OTHER_BURST = 10 };
// A line that tells of no trouble is urgent when it has been FLOOD times its limit for so long.
enum { FLOOD = 5, FLOOD_SECONDS = 120 };
enum { LEAST_LIMIT = 3, CALM_SECONDS = 120, RECHECK_SECONDS = 30 };
// Added to the other events under a share, so that it says little when they are few.
enum { SHARE_PADDING = 20 };
// A drop is judged from a level of LEAST_LEVEL events in a window, and is at least LEAST_DROP-fold.
enum { LEAST_LEVEL = 30, LEAST_DROP = 4, DROP_PADDING = 3 };

struct recent_rate {
    struct rate_counts counts;
    double seconds_over, first_over, last_over; // of the present rise; the last also of a drop
    double scale;                               // the longest by which it is judged to have passed
};

struct judgement {
    const struct series_subject *subject;
    struct rate_peaks *peaks;
    struct recent_rate *recent;
};

// ---- Rises, of a line

static double count_at(const struct judgement *judgement, int scale)
{
    return rate_count(&judgement->recent->counts.scales[scale]);
}

static double others_at(const struct judgement *judgement, int scale)
{
    const struct recent_rate *whole = (const void *)judgement->subject->whole_log->items;
    return MAX(rate_count(&whole->counts.scales[scale]) - count_at(judgement, scale), 0) +
           SHARE_PADDING;
}

static double limit_over(const struct judgement *judgement, double usual)
{
    return 2 * usual +
           (judgement->subject->priority >= PRIORITY_ERROR ? LEAST_LIMIT : 3 * sqrt(usual) + 10);
}

// What its usual share of the present traffic allows.
static double share_limit(const struct judgement *judgement, int scale)
{
    return limit_over(judgement,
                      judgement->peaks->scales[scale].share.usual * others_at(judgement, scale));
}

// An error is held to its share too, which tells when traffic is light. So that the share does not
// rise merely because all else has stopped, the count must still be well over its mean.
static double limit_at(const struct judgement *judgement, int scale)
{
    const struct series_subject *subject = judgement->subject;
    double limit = limit_over(judgement, judgement->peaks->scales[scale].count.usual);
    if (subject->priority < PRIORITY_ERROR)
        return limit;
    double mean = subject->count / MAX(subject->watched, 1) * rate_windows[scale];
    return MIN(limit, MAX(share_limit(judgement, scale), 3 * mean + 5));
}

static void learn_counts(const struct judgement *judgement)
{
    const struct series_subject *subject = judgement->subject;
    for (int scale = 0; scale < RATE_SCALES; scale++) {
        struct rate_peak *peak = &judgement->peaks->scales[scale];
        bool early = !rate_scale_ready(scale, subject->watched) && !subject->open;
        double count = count_at(judgement, scale);
        if (subject->priority >= PRIORITY_ERROR && !early && !subject->open)
            count = MIN(count, limit_over(judgement, peak->count.usual));
        peak_offer(&peak->count, count, early);
        if (subject->priority)
            peak_offer(&peak->share, count / others_at(judgement, scale), early);
    }
}

// The scale at which the count is furthest over its limit, and by what factor.
struct excess {
    int scale;
    double factor;
};

static struct excess find_excess(const struct judgement *judgement, int longest)
{
    struct excess excess = {0};
    for (int scale = 0; scale <= longest; scale++) {
        double count = count_at(judgement, scale);
        if ((count <= LEAST_LIMIT && !judgement->subject->open) ||
            !rate_scale_ready(scale, judgement->subject->watched) ||
            (count <= judgement->peaks->scales[scale].count.usual &&
             judgement->subject->priority < PRIORITY_ERROR))
            continue;
        double factor = count / limit_at(judgement, scale);
        if (factor > excess.factor)
            excess = (struct excess){scale, factor};
    }
    return excess;
}

// Whether it is a small part of the traffic, and has only risen with the rest.
static bool follows_traffic(const struct judgement *judgement, int scale)
{
    double count = count_at(judgement, scale);
    return count < others_at(judgement, scale) / 10 && count <= share_limit(judgement, scale);
}

static bool is_urgent(const struct judgement *judgement, struct excess excess)
{
    const struct recent_rate *recent = judgement->recent;
    enum priority priority = judgement->subject->priority;
    if (priority >= PRIORITY_ERROR)
        return !follows_traffic(judgement, excess.scale);
    excess = find_excess(judgement, TEN_MINUTE_SCALE);
    if (recent->seconds_over < OTHER_SECONDS || excess.factor <= 1)
        return false;
    if (priority)
        return !follows_traffic(judgement, excess.scale);
    return excess.factor >= FLOOD && recent->seconds_over >= FLOOD_SECONDS / 4.0 &&
           recent->last_over - recent->first_over >= FLOOD_SECONDS;
}

static void describe_rise(const struct series_finding *finding, struct series_name name,
                          byte_array *text)
{
    say_quoted(text, name.template);
    bytes_append(text, span_of(" came "));
    say_count(text, finding->found, "time");
    bytes_append(text, span_of(" in "));
    say_duration(text, ceil(finding->seconds));
    say_source(text, "from", name.source);
    if (finding->low > 0)
        bytes_printf(text, ", %.0f%% of all lines; usually at most %.2g%%", 100 * finding->low,
                     100 * finding->high);
    else if (finding->high < 0.5)
        bytes_append(text, span_of("; usually none"));
    else
        bytes_printf(text, "; usually at most %.0f", finding->high);
}

static void report_rise(const struct judgement *judgement, struct excess excess,
                        struct series_finding *finding)
{
    const struct series_subject *subject = judgement->subject;
    const struct rate_peak *peak = &judgement->peaks->scales[excess.scale];
    finding->kind = FINDING_EXCESS;
    finding->severity = excess.factor > 1 && is_urgent(judgement, excess);
    finding->due = subject->now + RECHECK_SECONDS;
    finding->describe = describe_rise;
    finding->found = count_at(judgement, excess.scale);
    finding->seconds = rate_span(&judgement->recent->counts, excess.scale, subject->now);
    finding->high = peak->count.usual;
    if (finding->found > limit_over(judgement, finding->high))
        return;
    finding->low =
        finding->found / (finding->found + others_at(judgement, excess.scale) - SHARE_PADDING);
    finding->high = peak->share.usual / (1 + peak->share.usual);
}

static void note_excess(struct recent_rate *recent, double now)
{
    if (recent->seconds_over == 0)
        recent->first_over = now;
    recent->seconds_over += recent->seconds_over == 0 || floor(now) > floor(recent->last_over);
    recent->last_over = now;
}

static void judge_new_rise(const struct judgement *judgement, struct series_finding *finding)
{
    struct recent_rate *recent = judgement->recent;
    struct excess excess = find_excess(judgement, RATE_SCALES - 1);
    if (excess.factor <= 1) {
        recent->seconds_over = 0;
        return;
    }
    note_excess(recent, judgement->subject->now);
    bool error = judgement->subject->priority >= PRIORITY_ERROR;
    if (recent->seconds_over < (error ? ERROR_SECONDS : OTHER_SECONDS) &&
        excess.factor < (error ? ERROR_BURST : OTHER_BURST))
        return;
    recent->scale = MAX(excess.scale, TEN_MINUTE_SCALE);
    report_rise(judgement, excess, finding);
}

// A strong rise shows in the window of a minute, which also shows soonest when it has passed. The
// longer windows then start afresh.
static void judge_open_rise(const struct judgement *judgement, struct series_finding *finding)
{
    const struct series_subject *subject = judgement->subject;
    struct recent_rate *recent = judgement->recent;
    if (find_excess(judgement, MINUTE_SCALE).factor >= 3)
        recent->scale = MINUTE_SCALE;
    int longest = (int)fmin(fmax(recent->scale, 0), RATE_SCALES - 1);
    struct excess excess = find_excess(judgement, longest);
    if (excess.factor > 0.6 && subject->event)
        note_excess(recent, subject->now);
    if (excess.factor > 0.6 || subject->now < recent->last_over + CALM_SECONDS) {
        report_rise(judgement, find_excess(judgement, RATE_SCALES - 1), finding);
        return;
    }
    recent->seconds_over = 0;
    for (int scale = longest + 1; scale < RATE_SCALES; scale++)
        recent->counts.scales[scale].current = recent->counts.scales[scale].previous = 0;
}

// ---- Drops, of a program

// It is held to twice the mean of its life, or else the end of a long rush would be a drop.
static double level_at(const struct judgement *judgement, int scale)
{
    const struct series_subject *subject = judgement->subject;
    const struct rate_window *window = &judgement->recent->counts.scales[scale];
    double mean = subject->count / MAX(subject->age, 1) * rate_windows[scale];
    return window->buckets >= 8 ? MIN(window->level, 2 * mean) : 0;
}

static void describe_drop(const struct series_finding *finding, struct series_name name,
                          byte_array *text)
{
    bytes_append(text, span_of("Traffic"));
    say_source(text, "from", name.source);
    bytes_append(text, span_of(" fell to "));
    say_count(text, finding->found, "line");
    bytes_append(text, span_of(" in "));
    say_duration(text, finding->seconds);
    bytes_printf(text, "; it was about %.0f", finding->high);
}

// A drop that has passed is still in the longer windows for a while.
static bool covers_last_drop(const struct judgement *judgement, int scale)
{
    const struct recent_rate *recent = judgement->recent;
    return !judgement->subject->open && recent->last_over > 0 && scale > recent->scale &&
           recent->last_over > recent->counts.scales[scale].end - 1.5 * rate_windows[scale];
}

static void judge_drop_at(const struct judgement *judgement, int scale,
                          struct series_finding *finding)
{
    const struct series_subject *subject = judgement->subject;
    const struct rate_window *window = &judgement->recent->counts.scales[scale];
    struct peak *peak = &judgement->peaks->scales[scale].drop;
    bool holds = subject->open && judgement->recent->scale == scale;
    if (!holds && (window->level < LEAST_LEVEL || level_at(judgement, scale) < LEAST_LEVEL))
        return;
    double level = level_at(judgement, scale);
    // Where there are lines enough, half of the longer window tells sooner.
    double part = scale == TEN_MINUTE_SCALE && level >= 4 * LEAST_LEVEL ? 0.5 : 1;
    double count = part < 1 ? window->previous : rate_whole_count(window);
    if (subject->learn)
        rate_peaks_age(judgement->peaks, subject->age);
    double drop = (part * level + DROP_PADDING) / (count + DROP_PADDING);
    double limit = MAX(LEAST_DROP, 2 * peak->usual);
    bool ready = rate_scale_ready(scale, subject->age / 2);
    if (rate_whole_count(window) + window->current > 0)
        finding->due = MIN(finding->due, window->end);
    if (!holds && covers_last_drop(judgement, scale))
        return;
    if (subject->learn)
        peak_offer(peak, drop, !ready && !subject->open);
    if (finding->kind || !ready || (subject->open ? !holds || drop < limit / 2 : drop < limit))
        return;
    judgement->recent->scale = scale;
    judgement->recent->last_over = subject->now;
    finding->kind = FINDING_DROP;
    finding->severity = SEVERITY_HIGH;
    finding->describe = describe_drop;
    finding->found = count;
    finding->high = part * window->level;
    finding->seconds = part * rate_windows[scale];
}

static void judge_line(const struct judgement *judgement, struct series_finding *finding)
{
    const struct series_subject *subject = judgement->subject;
    struct rate_counts *counts = &judgement->recent->counts;
    if (subject->learn)
        rate_peaks_age(judgement->peaks, subject->age);
    if (subject->uncounted > 0)
        rate_add(counts, subject->last, subject->uncounted, true);
    if (subject->uncounted > 0 && subject->learn)
        learn_counts(judgement);
    rate_add(counts, subject->now, subject->event != NULL, true);
    if (subject->open)
        judge_open_rise(judgement, finding);
    else if (subject->event)
        judge_new_rise(judgement, finding);
    if (subject->event && subject->learn)
        learn_counts(judgement);
}

// Only a program's levels are used. The whole log is counted so that a line's share is known.
static void judge(const struct series_subject *subject, struct series_finding *finding)
{
    if (subject->kind == SERIES_HOST)
        return;
    struct judgement judgement = {subject, (void *)subject->usual->items,
                                  (void *)subject->recent->items};
    if (subject->kind == SERIES_LINE) {
        judge_line(&judgement, finding);
        return;
    }
    bool drops = subject->kind == SERIES_PROGRAM;
    struct rate_counts *counts = &judgement.recent->counts;
    if (subject->uncounted > 0)
        rate_add(counts, subject->last, subject->uncounted, subject->open || !drops);
    rate_add(counts, subject->now, subject->event != NULL, subject->open || !drops);
    if (drops && subject->troubled < subject->count / 2)
        for (int scale = MINUTE_SCALE; scale <= TEN_MINUTE_SCALE; scale++)
            judge_drop_at(&judgement, scale, finding);
}

static void treat(double_array *usual, enum treatment treatment)
{
    rate_peaks_treat((void *)usual->items, treatment);
}

const struct series_detector rate_detector = {
    .reason = "rate",
    .usual_size = sizeof(struct rate_peaks),
    .recent_size = sizeof(struct recent_rate),
    .judge = judge,
    .treat = treat,
};
