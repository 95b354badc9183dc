// A job is held, and learned whole or not at all. A sequence that runs on, such as all that a
// program says, is learned as it comes, but for its anomalous symbols. An anomaly that keeps coming
// back is a lasting change, and is then learned like any other input.
#include "daemon/model/detector/policy.h"

#include "daemon/model/detector/alert.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_part.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/window.h"

// Until a symbol that came as a lasting change has this count, too little is known of its contexts.
enum { RECENT_COUNT = 256 };

// The policy's work on one batch.
struct review {
    struct ingest *ingest;
    struct policy *policy;
    struct recurrences *recurrences;
    struct sequence *sequence;
    struct window *window;
    const struct batch *batch;
    struct watch_options options;
    size_t at;              // the token under judgement
    struct context context; // what came before it
};

static struct subject subject_of(const struct review *review)
{
    const struct model *model = review->ingest->model;
    return (struct subject){
        .counts = model->counts,
        .context = &review->context,
        .id = review->batch->ids[review->at],
        .token = review->batch->tokens[review->at],
        .event = review->batch->event,
        .ending = 1,
        .templated = model->source.ops->describe,
        .job = review->window->job,
        .trusted = review->options.accept || !policy_warm(review->policy),
    };
}

// ---- The line that an alert shows. Without an event, it is put together from its symbols.

static void append_token(const struct review *review, struct token token, byte_array *text)
{
    if (text->count + token.size >= MOST_KEPT_TEXT && text->count)
        return;
    if (text->count && !review->ingest->model->source.kind->characters)
        ARRAY_PUSH(*text, ' ');
    bytes_append(text, span_slice(token_text(token), 0, MOST_KEPT_TEXT));
}

static void keep_line(const struct review *review)
{
    struct window *window = review->window;
    const struct event *event = review->batch->event;
    struct token token = review->batch->tokens[review->at];
    if (token.line != window->line || review->ingest->model->source.kind->whole_lines || event ||
        !window->open)
        window->text.count = 0;
    window->line = token.line;
    if (event)
        bytes_append(&window->text, span_slice(event->text, 0, MOST_KEPT_TEXT));
    else
        append_token(review, token, &window->text);
}

static void show(const struct review *review, const struct subject *subject,
                 const struct finding *finding, uint64_t repeats)
{
    const struct batch *batch = review->batch;
    const struct token *token = batch->tokens + review->at,
                       *last = batch->tokens + batch->count - 1;
    struct alert alert = {.line = review->window->line, .repeats = repeats};
    byte_array line = {0};
    bytes_append(&line, bytes_span(&review->window->text));
    while (token < last && token[0].text && token[1].text && token[1].line == alert.line)
        append_token(review, *++token, &line);
    alert.text = batch->event && token->text ? batch->event->text : bytes_span(&line);
    alert_raise(review->ingest, subject, finding, alert);
    ARRAY_FREE(line);
}

// ---- Rulings

static enum standing note_anomaly(const struct review *review, struct oddity oddity)
{
    enum standing standing = recurrences_note(review->recurrences, oddity);
    if (review->ingest->learn)
        return standing;
    // Input that is not learned cannot make a change lasting, but one that already is stays so.
    return recurrences_lasting(review->policy->recurrences, oddity.signature) ? STANDING_LASTING
                                                                              : STANDING_REPEAT;
}

// Trusted input raises no alert, and makes the same anomaly normal if it was flagged before.
static enum ruling rule(const struct review *review, const struct subject *subject,
                        const struct finding *finding)
{
    struct window *window = review->window;
    const struct event *event = subject->event;
    if (subject->trusted) {
        if (review->ingest->learn)
            recurrences_accept(review->recurrences, finding->signature);
        return RULING_NORMAL;
    }
    if (outlet_mutes(review->ingest, bytes_span(&window->text)))
        return RULING_REPEAT; // not learned, so that it is flagged again once it is unmuted
    struct oddity oddity = {finding->signature, event ? event->time : review->ingest->now,
                            window->job};
    enum standing standing = note_anomaly(review, oddity);
    if (standing == STANDING_LASTING) {
        window->changed = true;
        return RULING_NORMAL;
    }
    // A job gets one alert, and one more for each new kind of line that tells of trouble.
    bool urgent = event && event->trouble;
    bool wanted = !(window->flagged && window->job) || (urgent && finding->novel);
    uint64_t repeats;
    window->flagged = true;
    if (wanted &&
        recurrences_report(review->recurrences, oddity, urgent, review->options.all, &repeats))
        show(review, subject, finding, repeats);
    else if (wanted)
        review->ingest->sink->collapsed++;
    return standing == STANDING_NEW ? RULING_FIRST : RULING_REPEAT;
}

// What the detectors made of a subject, taken together.
struct verdict {
    bool novel, anomalous;
    bool learnable; // every finding was ruled normal
};

static struct verdict judge(const struct review *review, enum scope scope, struct subject *subject)
{
    struct verdict verdict = {.learnable = true};
    for (size_t i = 0; i < DETECTOR_COUNT; i++) {
        const struct detector_kind *kind = detector_kinds[i];
        if (!kind->scopes[scope].judge)
            continue;
        struct finding finding = {0};
        kind->scopes[scope].judge(review->policy->detectors[i], subject, &finding);
        enum ruling ruling = finding.reason ? rule(review, subject, &finding) : RULING_NORMAL;
        if (review->ingest->learn && kind->scopes[scope].learn)
            kind->scopes[scope].learn(review->policy->detectors[i], subject, &finding, ruling);
        subject->unfamiliar |= finding.novel;
        verdict.novel |= finding.novel;
        verdict.anomalous |= finding.reason && !subject->trusted;
        verdict.learnable &= ruling == RULING_NORMAL;
    }
    return verdict;
}

static bool judge_symbol(const struct review *review, struct subject subject)
{
    struct window *window = review->window;
    subject.count = counts_of(subject.counts, subject.id);
    bool recent = subject.count < RECENT_COUNT &&
                  recurrences_lasting(review->policy->recurrences, signature_of_new(subject.id));
    subject.unfamiliar = recent || window->after_anomaly;
    struct verdict verdict = judge(review, SCOPE_SYMBOL, &subject);
    window->changed |= recent && !verdict.novel;
    window->after_anomaly = recent || verdict.novel || verdict.anomalous;
    return verdict.learnable;
}

static void judge_window(const struct review *review, struct subject subject)
{
    const struct window *window = review->window;
    if (window->flagged)
        return;
    struct mix mix;
    mix_count(&mix, window->ids.items, window->ids.count);
    subject.mix = &mix;
    subject.token = (struct token){0};
    subject.unfamiliar = window->changed;
    judge(review, SCOPE_WINDOW, &subject);
}

static bool knows_endings(const struct policy *policy)
{
    for (size_t i = 0; i < DETECTOR_COUNT; i++)
        if (detector_kinds[i]->knows_endings &&
            !detector_kinds[i]->knows_endings(policy->detectors[i]))
            return false;
    return true;
}

static bool judge_end(const struct review *review, struct subject subject)
{
    if (subject.event && subject.event->unjudged)
        return true;
    subject.ending = subject_probability(&subject, SYMBOL_END);
    subject.unfamiliar = review->window->after_anomaly || !knows_endings(review->policy);
    bool learnable = judge(review, SCOPE_SYMBOL, &subject).learnable;
    judge_window(review, subject);
    return learnable;
}

// ---- Learning

// Learns what is held if it is `learnable`. Otherwise learning goes on from an empty context.
static void settle(struct ingest *ingest, struct sequence *sequence, bool learnable)
{
    struct window *window = sequence->window;
    size_t held = window->ids.count - window->settled;
    if (ingest->learn && learnable && held)
        model_learn(ingest->model, &sequence->cursor, window->ids.items + window->settled, held,
                    NULL);
    else if (ingest->learn && !learnable)
        model_cut(ingest->model, &sequence->cursor);
    window->settled += held;
}

static void take_symbol(const struct review *review)
{
    struct window *window = review->window;
    const struct event *event = review->batch->event;
    keep_line(review);
    if (!window->open && (!event || event->job))
        window->job = recurrences_open(review->recurrences);
    window->open = true;
    struct subject subject = subject_of(review);
    bool learnable = judge_symbol(review, subject);
    recurrences_pass(review->recurrences, learnable);
    ARRAY_PUSH(window->ids, subject.id);
    if (!window->job || subject.trusted)
        settle(review->ingest, review->sequence, learnable);
    if (window->ids.count == MIX_EVENTS) {
        judge_window(review, subject);
        settle(review->ingest, review->sequence, !window->job || !window->flagged);
        window_clear(window);
    }
    // Accepted input ends the warm-up, since the client has shown what is normal.
    uint64_t lines = event ? event->lines : 1;
    if (review->ingest->learn)
        policy_add_lines(review->policy, review->options.accept ? WARM_UP_LINES : lines);
}

static void take_end(const struct review *review)
{
    struct ingest *ingest = review->ingest;
    struct window *window = review->window;
    struct cursor *cursor = &review->sequence->cursor;
    bool learnable = judge_end(review, subject_of(review));
    settle(ingest, review->sequence, window->job ? !window->flagged : learnable);
    if (ingest->learn && cursor->context.length)
        model_learn(ingest->model, cursor, &(symbol_id){SYMBOL_END}, 1, NULL);
    window_clear(window);
    window->open = window->after_anomaly = false;
    window->text.count = 0;
}

void policy_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch)
{
    struct policy *policy = ingest->model->policy;
    if (!sequence->window)
        sequence->window = NEW(struct window);
    struct review review = {
        .ingest = ingest,
        .policy = policy,
        .recurrences = ingest->learn ? policy->recurrences : policy->unsaved,
        .sequence = sequence,
        .window = sequence->window,
        .batch = batch,
        .options = batch->event ? batch->event->options : ingest->options.watch,
        .context = sequence->context,
    };
    for (; review.at < batch->count; review.at++) {
        (batch->ids[review.at] == SYMBOL_END ? take_end : take_symbol)(&review);
        if (review.at + 1 < batch->count)
            context_push(&review.context, &batch->ids[review.at], 1);
    }
}

void policy_cut(struct ingest *ingest, struct sequence *sequence)
{
    settle(ingest, sequence, !sequence->window->flagged);
}
