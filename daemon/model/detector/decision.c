#include "daemon/model/detector/decision.h"

#include "daemon/model/detector/alert.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/series/paging.h"
#include "daemon/model/keyed.h"

_Static_assert((int)PRIORITIES == FLOOD_RANKS, "each priority has a flood limit");

// History must have run this long before a new error in it stands out.
enum { SETTLED_SECONDS = 600 };

// A finding, and what is known of it.
struct anomaly {
    const struct review *review;
    const struct subject *subject;
    const struct finding *finding;
    enum priority priority; // of a new line
    struct occurrence occurrence;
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
    if (anomaly->priority == PRIORITY_WARNING)
        return anomaly->novelty == NOVELTY_FIRST &&
               anomaly->subject->event->level == LEVEL_WARNING &&
               recurrences_flooded(anomaly->review->recurrences, PRIORITY_NONE,
                                   anomaly->occurrence.time);
    enum priority least = anomaly->novelty == NOVELTY_FIRST   ? PRIORITY_TROUBLE
                          : anomaly->novelty == NOVELTY_AGAIN ? PRIORITY_ERROR
                                                              : PRIORITY_FATAL;
    return anomaly->priority >= least;
}

static void page(const struct anomaly *anomaly, struct alert alert)
{
    const struct track *line = monitor_of(anomaly)->current;
    double now = (double)anomaly->subject->event->time / 1000;
    struct symptom symptom = {line->series.key,  {line->host, line->series.source},
                              anomaly->priority, SEVERITY_HIGH,
                              .since = now,      .now = now};
    paging_report(anomaly->review->ingest, &symptom, 0, alert);
}

static void show(const struct anomaly *anomaly, uint64_t repeats)
{
    const struct review *review = anomaly->review;
    struct alert_draft draft = {0};
    alert_draft_finding(&draft, review->ingest, anomaly->subject, anomaly->finding);
    alert_summarise(&draft, anomaly->subject, anomaly->finding, anomaly->priority,
                    anomaly->novelty);
    byte_array line = {0};
    append_line(review, &line);
    draft.alert.line = review->window->line;
    draft.alert.text = bytes_span(&line);
    draft.alert.time = anomaly->occurrence.time;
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
    if (recurrences_report(review->recurrences, anomaly->occurrence, anomaly->priority,
                           review->options.all, &repeats))
        show(anomaly, repeats);
    else
        review->ingest->sink->collapsed++;
}

// ---- Decisions

// Trouble becomes normal only as a trickle, whose rate is then watched: never in an incident.
static enum learning_rule learning_rule_of(const struct anomaly *anomaly)
{
    bool history = anomaly->review->options.train;
    if (anomaly->priority < PRIORITY_TROUBLE)
        return LEARN_ORDINARY;
    if (monitor_in_incident(monitor_of(anomaly)))
        return LEARN_NEVER;
    if (anomaly->priority == PRIORITY_FATAL)
        return history ? LEARN_TROUBLE : LEARN_NEVER;
    if (history)
        return LEARN_HISTORY;
    return anomaly->priority == PRIORITY_TROUBLE ? LEARN_UNLEVELLED : LEARN_TROUBLE;
}

static enum recurrence note(struct anomaly *anomaly)
{
    const struct review *review = anomaly->review;
    anomaly->occurrence.learning = learning_rule_of(anomaly);
    enum recurrence recurrence = recurrences_note(review->recurrences, anomaly->occurrence);
    anomaly->novelty = recurrence == RECURRENCE_NEW ? NOVELTY_FIRST : NOVELTY_AGAIN;
    if (review->ingest->learn)
        return recurrence;
    // Input that is not learned cannot make a change lasting, but one that already is stays so.
    return recurrences_lasting(review->policy->recurrences, anomaly->occurrence.signature)
               ? RECURRENCE_LASTING
               : RECURRENCE_REPEAT;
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
    if (anomaly->priority < PRIORITY_ERROR || !anomaly->subject->event->when.stamped ||
        monitor_of(anomaly)->now < SETTLED_SECONDS)
        return false;
    enum recurrence recurrence = note(anomaly);
    if (recurrence == RECURRENCE_NEW)
        show(anomaly, 0);
    return recurrence != RECURRENCE_LASTING;
}

// Trusted input makes the same anomaly normal if it was flagged before. The warm-up is trusted only
// for want of anything better, so its errors are shown.
static enum decision decide_trusted(struct anomaly *anomaly)
{
    const struct review *review = anomaly->review;
    if (review->options.train && stands_out_of_history(anomaly)) {
        review->window->flagged = true;
        return DECISION_REPEAT;
    }
    anomaly->novelty = NOVELTY_EARLY;
    if (!review->options.accept && anomaly->priority >= PRIORITY_TROUBLE && !is_muted(review))
        show_unless_repeated(anomaly);
    if (review->ingest->learn)
        recurrences_accept(review->recurrences, anomaly->occurrence.signature);
    return DECISION_NORMAL;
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
static enum priority priority_of_line(const struct review *review, const struct subject *subject)
{
    enum priority usual = review->ingest->stream->keyed->monitor.current->priority;
    return subject->event->level >= LEVEL_ERROR || subject->name
               ? priority_of(subject->event, token_text(subject->token))
               : usual;
}

enum decision review_decide(const struct review *review, const struct subject *subject,
                            const struct finding *finding)
{
    struct window *window = review->window;
    const struct event *event = subject->event;
    struct anomaly anomaly = {
        review, subject, finding,
        event && finding->novel ? priority_of_line(review, subject) : PRIORITY_NONE,
        .occurrence = {finding->signature, time_of(review, event), .sequence = window->job}};
    if (subject->trusted)
        return decide_trusted(&anomaly);
    if (is_muted(review))
        return DECISION_REPEAT; // not learned, so that it is flagged again once it is unmuted
    enum recurrence recurrence = note(&anomaly);
    if (recurrence == RECURRENCE_LASTING) {
        window->changed = true;
        return DECISION_NORMAL;
    }
    // A job gets one alert, and one more for each new kind of line that tells of trouble.
    if (!(window->flagged && window->job) || anomaly.priority)
        show_unless_repeated(&anomaly);
    window->flagged = true;
    return recurrence == RECURRENCE_NEW ? DECISION_FIRST : DECISION_REPEAT;
}
