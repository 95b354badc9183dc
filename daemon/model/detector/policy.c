// A job is held, and learned whole or not at all. A sequence that runs on, such as all that a
// program says, is learned as it comes, but for its anomalous symbols. An anomaly that keeps coming
// back is a lasting change, and is then learned like any other input.
#include "daemon/model/detector/policy.h"

#include "common/logs/miner.h"
#include "daemon/model/detector/alert.h"
#include "daemon/model/detector/decision.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_part.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/wording.h"
#include "daemon/model/keyed.h"

// Until a symbol that came as a lasting change has this count, too little is known of its contexts.
enum { RECENT_COUNT = 256 };
enum { CATCH_ALL_COUNT = 40 };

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
        .history = review->options.train,
    };
}

// ---- Judging

// What the detectors made of a subject, taken together.
struct verdict {
    bool novel, anomalous;
    bool learnable; // every finding was taken as normal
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
        enum decision decision =
            finding.reason ? review_decide(review, subject, &finding) : DECISION_NORMAL;
        if (review->ingest->learn && kind->scopes[scope].learn)
            kind->scopes[scope].learn(review->policy->detectors[i], subject, &finding, decision);
        subject->unfamiliar |= finding.novel;
        verdict.novel |= finding.novel;
        verdict.anomalous |= finding.reason && !subject->trusted;
        verdict.learnable &= decision == DECISION_NORMAL;
    }
    return verdict;
}

// The catch-all stands for any line, so each program must make it normal for itself.
static uint64_t count_learned(const struct review *review, struct subject *subject)
{
    uint64_t count = counts_of(subject->counts, subject->id);
    if (!subject->event || !span_equal(token_text(subject->token), span_of(CATCH_ALL)))
        return count;
    const struct track *line = review->ingest->stream->keyed->monitor.current;
    subject->name = line->series.key;
    return line->profile && line->profile->count > CATCH_ALL_COUNT ? count : 0;
}

static bool judge_symbol(const struct review *review, struct subject *subject)
{
    struct window *window = review->window;
    subject->count = count_learned(review, subject);
    bool recent = subject->count < RECENT_COUNT &&
                  recurrences_lasting(review->policy->recurrences, signature_of_new(subject->id));
    subject->unfamiliar = recent || window->after_anomaly;
    struct verdict verdict = judge(review, SCOPE_SYMBOL, subject);
    // Where new symbols are routine, a mix that has one is always far from the others.
    window->changed |= (recent || !subject->count) && !verdict.novel;
    window->after_anomaly = recent || verdict.novel || verdict.anomalous;
    return verdict.learnable;
}

static void judge_window(const struct review *review, struct subject subject)
{
    const struct window *window = review->window;
    if (window->flagged || subject_is_timed(&subject))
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
    if (subject.event && (subject.event->unjudged || subject.event->timed))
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
    review_keep_line(review);
    if (!window->open && (!event || event->job))
        window->job = recurrences_open(review->recurrences);
    window->open = true;
    struct subject subject = subject_of(review);
    bool learnable = judge_symbol(review, &subject);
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
        .recurrences = policy_recurrences(policy, ingest->learn),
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

static void tell_set_aside(struct ingest *ingest, const struct set_aside *reason, uint64_t all)
{
    byte_array text = {0}, template = {0};
    struct symbol_name name =
        alert_name(ingest->model, vocab_text(ingest->model->vocab, reason->id), &template);
    bytes_printf(&text, "%.0f of ", (double)reason->sequences);
    say_count(&text, (double)all, "sequence");
    bytes_append(&text, span_of(reason->lacks ? ", without the usual " : ", with the rare "));
    say_quoted(&text, name.template.size ? name.template : name.symbol);
    outlet_set_aside(ingest, bytes_span(&text));
    ARRAY_FREE(text);
    ARRAY_FREE(template);
}

void policy_close(struct ingest *ingest)
{
    for (size_t i = 0; ingest->learn && i < DETECTOR_COUNT; i++) {
        if (!detector_kinds[i]->screen)
            continue;
        set_aside_array reasons = {0};
        uint64_t all = detector_kinds[i]->screen(ingest->model->policy->detectors[i], &reasons);
        ARRAY_EACH (reason, reasons)
            tell_set_aside(ingest, reason, all);
        ARRAY_FREE(reasons);
    }
}
