// Finds symbols and endings that are too unlikely after what came before, by the model's n-grams.
#include <math.h>

#include "daemon/math/anomaly/surprise.h"
#include "daemon/model/detector/detector.h"

// The parts of the budget that go to order: for each symbol of a sequence that runs on, and for
// each job, where the mix is the better judge.
#define SHARE_OF_SYMBOL 0.5
#define SHARE_OF_JOB 0.1

// In a program's run of lines, an order is broken only where there was one: where the context gives
// the likeliest line this much of what it lacks in general, or the line before makes this line so
// many times less likely than it is in general, although chance alone would have brought the two
// together LEAST_EXPECTED times.
#define PREDICTABLE 0.9
#define OUT_OF_PLACE 100
#define LEAST_EXPECTED 20

struct order {
    const struct vocab *vocab;
    const struct settings *settings;
    struct surprise surprise;
};

static void *create(const struct settings *settings, const struct vocab *vocab)
{
    struct order *order = NEW(struct order);
    order->settings = settings;
    order->vocab = vocab;
    return order;
}

static double share_of(const struct counts *counts, symbol_id id)
{
    return (double)counts_of(counts, id) / (double)MAX(counts_total(counts), 1);
}

static bool breaks_an_order(const struct order *order, const struct subject *subject)
{
    const struct context *context = subject->context;
    if (!context->length)
        return false;
    struct context after = *context;
    double p, general = (double)subject->count / (double)MAX(counts_total(subject->counts), 1);
    bigram_estimator.score(subject->counts, &after, &subject->id, 1, &p);
    double chances = (double)counts_of(subject->counts, context->ids[context->length - 1]);
    if (p * OUT_OF_PLACE < general && chances * general >= LEAST_EXPECTED)
        return true;
    struct ranking ranking = {.k = 1};
    ngram_estimator.predict(subject->counts,
                            &(struct query){subject->context, order->vocab, .prefix = {"", 0}},
                            &ranking);
    const struct ranked *best = ranking.best.items;
    bool predictable = ranking.best.count &&
                       1 - best->p <= (1 - PREDICTABLE) * (1 - share_of(subject->counts, best->id));
    ARRAY_FREE(ranking.best);
    return predictable;
}

static void judge(const void *state, const struct subject *subject, struct finding *finding)
{
    const struct order *order = state;
    const struct context *context = subject->context;
    bool ends = subject->id == SYMBOL_END;
    double likely = 2 * order->settings->budget;
    bool runs_on = subject->event && !subject->event->job;
    if (subject->unfamiliar || (ends && runs_on) ||
        (!ends && counts_surely_above(subject->counts, context, subject->id, likely)))
        return;
    double p = ends ? subject->ending : subject_probability(subject, subject->id);
    if (p >= likely)
        return;
    finding->bits = -log2(p);
    if (finding->bits <= surprise_threshold(&order->surprise, order->settings->budget) ||
        (runs_on && !breaks_an_order(order, subject)))
        return;
    finding->reason = ends ? "early_end" : "transition";
    finding->signature =
        signature_of(SIGNATURE_ORDER,
                     context->length ? context->ids[context->length - 1] : SYMBOL_END, subject->id);
}

static void learn(void *state, const struct subject *subject, const struct finding *finding,
                  enum decision decision)
{
    struct order *order = state;
    if (finding->reason && decision == DECISION_FIRST)
        surprise_record_alert(&order->surprise, order->settings->budget);
    else if (finding->reason ? subject->trusted : finding->bits > 0)
        surprise_record(&order->surprise, finding->bits, order->settings->budget);
    if (subject->job == (subject->id == SYMBOL_END))
        surprise_allow(&order->surprise,
                       (subject->job ? SHARE_OF_JOB : SHARE_OF_SYMBOL) * order->settings->budget);
}

static void merge(void *state, const void *other, struct symbol_map map)
{
    (void)map;
    surprise_merge(&((struct order *)state)->surprise, &((const struct order *)other)->surprise);
}

static size_t bytes(const void *state)
{
    (void)state;
    return sizeof(struct order);
}

static void save(const void *state, struct writer *writer)
{
    surprise_save(&((const struct order *)state)->surprise, writer);
}

static void load(void *state, struct reader *reader)
{
    surprise_load(&((struct order *)state)->surprise, reader);
}

const struct detector_kind order_detector = {
    .part = {"order", 1, .merge = merge, .bytes = bytes, .save = save, .load = load},
    .create = create,
    .scopes[SCOPE_SYMBOL] = {judge, learn},
};
