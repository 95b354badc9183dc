#include "daemon/model/detector/ruling.h"

#include "daemon/model/detector/alert.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/series/paging.h"
#include "daemon/model/keyed.h"

_Static_assert((int)GRAVITIES == FLOOD_RANKS, "each gravity has a flood limit");

// History must have run this long before a new error in it stands out.
enum { SETTLED_SECONDS = 600 };

// A finding, and what is known of it.
struct anomaly {
    const struct review *review;
    const struct subject *subject;
    const struct finding *finding;
    enum gravity gravity; // of a new line
    struct oddity oddity;
    enum novelty novelty;
};

// ---- The line that an alert shows. Without an event, it is put together from its symbols.

static void append_token(const struct review *review, struct token token, byte_array *text)
{
    if (text->count + token.size >= MOST_KEPT_TEXT && text->count)
        return;
    if (text->count && !review->ingest->model->source.kind->characters)
        ARRAY_PUSH(*text, ' ');
    bytes_append(text, span_slice(token_text(token), 0, MOST_KEPT_TEXT));
}

void review_keep_line(const struct review *review)
{
    struct window *window = review->window;
    const struct event *event = review->batch->event;
    struct token token = review->batch->tokens[review->at];
    if (token.line != window->line || review->ingest->model->source.kind->whole_lines || event ||
        !window->open)
        window->text.count = 0;
    window->line = token.line;
    window->time = ingest_take_time(review->ingest);
    if (!event)
        append_token(review, token, &window->text);
    else if (!event->timed) // or else its end is never judged
        bytes_append(&window->text, span_slice(event->text, 0, MOST_KEPT_TEXT));
}

static void append_line(const struct review *review, byte_array *line)
{
    const struct batch *batch = review->batch;
    const struct token *token = batch->tokens + review->at,
                       *last = batch->tokens + batch->count - 1;
    if (batch->event && token->text) {
        bytes_append(line, batch->event->text);
        return;
    }
    bytes_append(line, bytes_span(&review->window->text));
    while (token < last && token[0].text && token[1].text && token[1].line == review->window->line)
        append_token(review, *++token, line);
}

// ---- Showing

static const struct monitor *monitor_of(const struct anomaly *anomaly)
{
    return &anomaly->review->ingest->stream->keyed->monitor;
}

// In the warm-up nothing says yet that an error is unusual. A mere word of trouble is urgent only
// the first time, and so is a warning amid many new lines: much has changed, and not for the
// better.
static bool is_urgent(const struct anomaly *anomaly)
{
    if (anomaly->gravity == GRAVITY_WARNING)
        return anomaly->novelty == NOVELTY_FIRST &&
               anomaly->subject->event->level == LEVEL_WARNING &&
               recurrences_flooded(anomaly->review->recurrences, GRAVITY_NONE,
                                   anomaly->oddity.time);
    enum gravity least = anomaly->novelty == NOVELTY_FIRST   ? GRAVITY_TROUBLE
                         : anomaly->novelty == NOVELTY_AGAIN ? GRAVITY_ERROR
                                                             : GRAVITY_FATAL;
    return anomaly->gravity >= least;
}

static void page(const struct anomaly *anomaly, struct alert alert)
{
    const struct track *line = monitor_of(anomaly)->current;
    double now = (double)anomaly->subject->event->time / 1000;
    struct symptom symptom = {{line->host, line->series.source},
                              anomaly->gravity,
                              SEVERITY_HIGH,
                              .since = now,
                              .now = now};
    paging_report(anomaly->review->ingest, &symptom, 0, alert);
}

static void show(const struct anomaly *anomaly, uint64_t repeats)
{
    const struct review *review = anomaly->review;
    struct alert_draft draft = {0};
    alert_draft_finding(&draft, review->ingest, anomaly->subject, anomaly->finding);
    alert_summarise(&draft, anomaly->subject, anomaly->finding, anomaly->gravity, anomaly->novelty);
    byte_array line = {0};
    append_line(review, &line);
    draft.alert.line = review->window->line;
    draft.alert.text = bytes_span(&line);
    draft.alert.time = anomaly->oddity.time;
    draft.alert.repeats = repeats;
    if (review->options.train)
        outlet_set_aside(review->ingest, draft.alert.summary);
    else if (is_urgent(anomaly))
        page(anomaly, draft.alert);
    else
        outlet_send(review->ingest, draft.alert);
    ARRAY_FREE(line);
    alert_draft_free(&draft);
}

static void show_unless_repeated(const struct anomaly *anomaly)
{
    const struct review *review = anomaly->review;
    uint64_t repeats;
    if (recurrences_report(review->recurrences, anomaly->oddity, anomaly->gravity,
                           review->options.all, &repeats))
        show(anomaly, repeats);
    else
        review->ingest->sink->collapsed++;
}

// ---- Rulings

// Trouble becomes normal only as a trickle, whose rate is then watched: never in an incident.
static enum habit habit_of(const struct anomaly *anomaly)
{
    bool history = anomaly->review->options.train;
    if (anomaly->gravity < GRAVITY_TROUBLE)
        return HABIT_ORDINARY;
    if (monitor_in_incident(monitor_of(anomaly)))
        return HABIT_NEVER;
    if (anomaly->gravity == GRAVITY_FATAL)
        return history ? HABIT_TROUBLE : HABIT_NEVER;
    if (history)
        return HABIT_HISTORY;
    return anomaly->gravity == GRAVITY_TROUBLE ? HABIT_COMPLAINT : HABIT_TROUBLE;
}

static enum standing note(struct anomaly *anomaly)
{
    const struct review *review = anomaly->review;
    anomaly->oddity.habit = habit_of(anomaly);
    enum standing standing = recurrences_note(review->recurrences, anomaly->oddity);
    anomaly->novelty = standing == STANDING_NEW ? NOVELTY_FIRST : NOVELTY_AGAIN;
    if (review->ingest->learn)
        return standing;
    // Input that is not learned cannot make a change lasting, but one that already is stays so.
    return recurrences_lasting(review->policy->recurrences, anomaly->oddity.signature)
               ? STANDING_LASTING
               : STANDING_REPEAT;
}

static bool is_muted(const struct review *review)
{
    const struct event *event = review->batch->event;
    return outlet_mutes(review->ingest,
                        event && event->timed ? event->text : bytes_span(&review->window->text));
}

// An error that first comes well into some history is set aside until it has proved routine.
static bool stands_out_of_history(struct anomaly *anomaly)
{
    if (anomaly->gravity < GRAVITY_ERROR || !anomaly->subject->event->when.stamped ||
        monitor_of(anomaly)->now < SETTLED_SECONDS)
        return false;
    enum standing standing = note(anomaly);
    if (standing == STANDING_NEW)
        show(anomaly, 0);
    return standing != STANDING_LASTING;
}

// Trusted input makes the same anomaly normal if it was flagged before. The warm-up is trusted only
// for want of anything better, so its errors are shown.
static enum ruling rule_trusted(struct anomaly *anomaly)
{
    const struct review *review = anomaly->review;
    if (review->options.train && stands_out_of_history(anomaly)) {
        review->window->flagged = true;
        return RULING_REPEAT;
    }
    anomaly->novelty = NOVELTY_EARLY;
    if (!review->options.accept && anomaly->gravity >= GRAVITY_TROUBLE && !is_muted(review))
        show_unless_repeated(anomaly);
    if (review->ingest->learn)
        recurrences_accept(review->recurrences, anomaly->oddity.signature);
    return RULING_NORMAL;
}

static int64_t time_of(const struct review *review, const struct event *event)
{
    if (!event)
        return review->window->time == NO_TIME ? review->ingest->now : review->window->time;
    if (event->when.stamped)
        return event->when.milliseconds;
    return event->time + llround(1000 * review->ingest->stream->keyed->monitor.stamp_shift);
}

// Its track knows, unless the line is the catch-all or has a level that its template may lack.
static enum gravity gravity_of_line(const struct review *review, const struct subject *subject)
{
    enum gravity usual = review->ingest->stream->keyed->monitor.current->gravity;
    return subject->event->level >= LEVEL_ERROR || subject->name
               ? gravity_of(subject->event, token_text(subject->token))
               : usual;
}

enum ruling review_rule(const struct review *review, const struct subject *subject,
                        const struct finding *finding)
{
    struct window *window = review->window;
    const struct event *event = subject->event;
    struct anomaly anomaly = {
        review, subject, finding,
        event && finding->novel ? gravity_of_line(review, subject) : GRAVITY_NONE,
        .oddity = {finding->signature, time_of(review, event), .sequence = window->job}};
    if (subject->trusted)
        return rule_trusted(&anomaly);
    if (is_muted(review))
        return RULING_REPEAT; // not learned, so that it is flagged again once it is unmuted
    enum standing standing = note(&anomaly);
    if (standing == STANDING_LASTING) {
        window->changed = true;
        return RULING_NORMAL;
    }
    // A job gets one alert, and one more for each new kind of line that tells of trouble.
    if (!(window->flagged && window->job) || anomaly.gravity)
        show_unless_repeated(&anomaly);
    window->flagged = true;
    return standing == STANDING_NEW ? RULING_FIRST : RULING_REPEAT;
}
