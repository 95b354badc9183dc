// Each symbol is judged as it comes, by whether it is known and by its surprise under the model's
// n-grams. A sequence is judged again at its end, or every MIX_EVENTS symbols, by its mix.
//
// A sequence that is one job is held, and learned whole or not at all. One that runs on, such as
// all that a program says, is learned as it comes, but for its odd symbols.
#include "daemon/engine/watch/watch.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "daemon/engine/watch/alert.h"

// Until a symbol that came with a lasting change has this count, its habits are not known.
enum { YOUNG_COUNT = 256 };

// The parts of the budget that go to order: for each symbol of a sequence that runs on, and for
// each whole sequence, where the mix is the better judge.
#define ORDER_SHARE_OF_SYMBOL 0.5
#define ORDER_SHARE_OF_SEQUENCE 0.1
// Where more of the symbols than this are new, as in prose, being new is nothing odd by itself.
#define MOST_NOVELTY 0.01
#define NOVELTY_STEP (1.0 / 256)

struct judge {
    struct intake *intake;
    struct watcher *watcher;
    struct recurrences *recurrences;
    struct sequence *sequence;
    struct watched *watched;
    const struct batch *batch;
    struct terms terms;
    size_t at;              // the token under judgement
    struct context context; // what came before it
};

static bool is_trusted(const struct judge *judge)
{
    return judge->terms.accept || !watcher_warm(judge->watcher);
}

// Never 0.
static uint64_t signature_of(enum reason reason, uint64_t first, uint64_t second)
{
    return XXH3_64bits((uint64_t[]){reason, first, second}, 3 * sizeof first) | 1;
}

static symbol_id previous_symbol(const struct judge *judge)
{
    return judge->context.length ? judge->context.ids[judge->context.length - 1] : SYMBOL_END;
}

static double probability_of(const struct judge *judge, symbol_id id)
{
    struct context context = judge->context;
    double p = 0;
    ngram_estimator.score(judge->intake->model->counts, &context, &id, 1, &p);
    return p;
}

// ---- Oddities

static struct oddity oddity_of(const struct judge *judge, uint64_t signature)
{
    const struct sighting *sighting = judge->batch->sighting;
    return (struct oddity){signature, sighting ? sighting->time : judge->intake->now,
                           judge->watched->number};
}

// Rebuilds a line of any tokenizer but `log` from its symbols.
static void append_token(byte_array *text, struct token token, enum tokens kind)
{
    if (text->count + token.size >= MOST_KEPT_TEXT && text->count)
        return;
    if (text->count && kind != TOKENS_CHARS && kind != TOKENS_BYTES)
        ARRAY_PUSH(*text, ' ');
    bytes_append(text, span_slice(token_text(token), 0, MOST_KEPT_TEXT));
}

static void raise_alert(const struct judge *judge, struct alert alert)
{
    const struct batch *batch = judge->batch;
    byte_array line = {0};
    bytes_append(&line, bytes_span(&judge->watched->text));
    for (size_t at = judge->at; at + 1 < batch->count && batch->tokens[at].text &&
                                batch->tokens[at + 1].text &&
                                batch->tokens[at + 1].line == judge->watched->line;)
        append_token(&line, batch->tokens[++at], model_tokens(judge->intake->model));
    const struct sighting *sighting = batch->sighting;
    alert.text = sighting && sighting->event ? sighting->event->text : bytes_span(&line);
    alert.sequence = sighting ? sighting->sequence : span_of("");
    alert.line = judge->watched->line;
    alert.context = &judge->context;
    alert_raise(judge->intake, &alert);
    ARRAY_FREE(line);
}

// Flags the sequence and reports it, unless the oddity has come to stay.
static enum standing flag(struct judge *judge, uint64_t signature, struct alert alert)
{
    struct intake *intake = judge->intake;
    struct watched *watched = judge->watched;
    struct oddity oddity = oddity_of(judge, signature);
    enum standing standing = recurrences_note(judge->recurrences, oddity);
    if (!intake->learn) // nothing comes to stay, but what has may go on
        standing = recurrences_lasting(judge->watcher->recurrences, signature) ? STANDING_LASTING
                                                                               : STANDING_REPEAT;
    if (standing == STANDING_LASTING) {
        watched->changed = true;
        return standing;
    }
    bool told = watched->flagged && watched->number; // one alert is enough for one job
    bool urgent = judge->batch->sighting && judge->batch->sighting->trouble;
    watched->flagged = true;
    if (told && !(urgent && alert.reason == REASON_NEW))
        return standing;
    if (recurrences_report(judge->recurrences, oddity, urgent, judge->terms.all, &alert.repeats))
        raise_alert(judge, alert);
    else
        intake->report.collapsed++;
    return standing;
}

// Trusted input raises no flag, and settles any that was raised for the same thing before.
static enum standing weigh(struct judge *judge, uint64_t signature, struct alert alert)
{
    if (!is_trusted(judge))
        return flag(judge, signature, alert);
    if (judge->intake->learn)
        recurrences_accept(judge->recurrences, signature);
    return STANDING_LASTING;
}

// These two return whether the token is fit to be learned.

static bool judge_order(struct judge *judge, symbol_id id, double p)
{
    struct watcher *watcher = judge->watcher;
    if (p >= 2 * watcher->budget)
        return true;
    struct alert alert = {.reason = id == SYMBOL_END ? REASON_EARLY_END : REASON_TRANSITION,
                          .symbol = token_text(judge->batch->tokens[judge->at]),
                          .bits = -log2(p)};
    bool odd = alert.bits > surprise_threshold(&watcher->surprise, watcher->budget);
    enum standing standing =
        odd ? weigh(judge, signature_of(REASON_TRANSITION, previous_symbol(judge), id), alert)
            : STANDING_LASTING;
    if (judge->intake->learn && (!odd || is_trusted(judge)))
        surprise_record(&watcher->surprise, alert.bits, watcher->budget);
    else if (standing == STANDING_NEW)
        surprise_record_alert(&watcher->surprise, watcher->budget);
    judge->watched->shaken = odd && !is_trusted(judge);
    return standing == STANDING_LASTING;
}

static bool judge_novelty(struct judge *judge, symbol_id id)
{
    double p = probability_of(judge, id);
    struct span symbol = token_text(judge->batch->tokens[judge->at]);
    uint64_t name = id == SYMBOL_UNKNOWN ? XXH3_64bits(symbol.data, symbol.size) : id;
    enum standing standing = weigh(judge, signature_of(REASON_NEW, name, 0),
                                   (struct alert){REASON_NEW, .symbol = symbol, .bits = -log2(p)});
    if (standing == STANDING_NEW || (judge->intake->learn && is_trusted(judge)))
        judge->watcher->novelty += NOVELTY_STEP;
    judge->watched->shaken = true;
    return standing == STANDING_LASTING;
}

static bool judge_symbol(struct judge *judge, symbol_id id)
{
    struct watcher *watcher = judge->watcher;
    struct watched *watched = judge->watched;
    const struct counts *counts = judge->intake->model->counts;
    uint64_t count = counts_of(counts, id);
    if (!count && (judge->batch->sighting || watcher->novelty <= MOST_NOVELTY))
        return judge_novelty(judge, id);
    if (!count && judge->intake->learn)
        watcher->novelty += NOVELTY_STEP;
    bool young = count < YOUNG_COUNT &&
                 recurrences_lasting(watcher->recurrences, signature_of(REASON_NEW, id, 0));
    bool excused = young || watched->shaken;
    watched->changed |= young;
    watched->shaken = young;
    return excused || counts_surely_above(counts, &judge->context, id, 2 * watcher->budget) ||
           judge_order(judge, id, probability_of(judge, id));
}

// `ending` is the probability that the sequence would end here, or 1 if it goes on.
static void judge_mix(struct judge *judge, double ending)
{
    struct watcher *watcher = judge->watcher;
    struct watched *watched = judge->watched;
    if (watched->flagged)
        return;
    struct mix mix;
    mix_count(&mix, watched->window.items, watched->window.count);
    struct mix_verdict verdict = {0};
    if (!is_trusted(judge) && !watched->changed)
        verdict = mixes_judge(watcher->mixes, &mix, watcher->budget);
    if (verdict.unusual) {
        bool early = verdict.stunted && ending < 0.05;
        flag(judge, signature_of(REASON_MIX, verdict.id, verdict.found > verdict.usual),
             (struct alert){early ? REASON_EARLY_END : REASON_MIX,
                            .verdict = early ? NULL : &verdict,
                            .bits = early ? -log2(ending) : verdict.bits});
    }
    if (judge->intake->learn && !watched->flagged)
        mixes_learn(watcher->mixes, &mix);
}

// ---- Learning

// Learns what is held if it is `fit`. Otherwise learning goes on from an empty context.
static void settle(struct intake *intake, struct sequence *sequence, bool fit)
{
    struct watched *watched = sequence->watched;
    size_t held = watched->window.count - watched->settled;
    if (intake->learn && fit && held)
        model_learn(intake->model, &sequence->cursor, watched->window.items + watched->settled,
                    held, NULL);
    else if (intake->learn && !fit)
        model_cut(intake->model, &sequence->cursor);
    watched->settled += held;
}

static void window_clear(struct watched *watched)
{
    watched->window.count = watched->settled = 0;
    watched->number = 0;
    watched->flagged = watched->changed = false;
}

static void keep_line(struct judge *judge)
{
    struct watched *watched = judge->watched;
    const struct sighting *sighting = judge->batch->sighting;
    struct token token = judge->batch->tokens[judge->at];
    enum tokens kind = model_tokens(judge->intake->model);
    if (token.line != watched->line || kind == TOKENS_LINES || sighting || !watched->open)
        watched->text.count = 0;
    watched->line = token.line;
    if (sighting)
        bytes_append(&watched->text, span_slice(sighting->event->text, 0, MOST_KEPT_TEXT));
    else
        append_token(&watched->text, token, kind);
}

static void count_symbol(struct judge *judge)
{
    struct watcher *watcher = judge->watcher;
    const struct sighting *sighting = judge->batch->sighting;
    if (!judge->watched->number)
        surprise_allow(&watcher->surprise, ORDER_SHARE_OF_SYMBOL * watcher->budget);
    // Left to itself it would sink into the denormal numbers, which are slow.
    watcher->novelty = watcher->novelty > 1e-9 ? watcher->novelty * (1 - NOVELTY_STEP) : 0;
    // Whoever vouches for input has given the model its idea of what is normal.
    uint64_t lines = judge->terms.accept ? WARM_UP_LINES : sighting ? sighting->event->lines : 1;
    watcher->lines = MIN(watcher->lines + lines, WARM_UP_LINES);
}

static void take_symbol(struct judge *judge, symbol_id id)
{
    struct watched *watched = judge->watched;
    const struct sighting *sighting = judge->batch->sighting;
    keep_line(judge);
    if (!watched->open && (!sighting || sighting->whole))
        watched->number = recurrences_open(judge->recurrences);
    watched->open = true;
    bool fit = judge_symbol(judge, id);
    recurrences_pass(judge->recurrences, fit);
    ARRAY_PUSH(watched->window, id);
    if (!watched->number || is_trusted(judge))
        settle(judge->intake, judge->sequence, fit);
    if (watched->window.count == MIX_EVENTS) {
        judge_mix(judge, 1);
        settle(judge->intake, judge->sequence, !watched->number || !watched->flagged);
        window_clear(watched);
    }
    if (judge->intake->learn)
        count_symbol(judge);
}

static void take_end(struct judge *judge, double p)
{
    struct intake *intake = judge->intake;
    struct watched *watched = judge->watched;
    bool fit = true;
    if (!judge->batch->sighting || !judge->batch->sighting->unjudged) {
        if (mixes_ready(judge->watcher->mixes) && !watched->shaken)
            fit = judge_order(judge, SYMBOL_END, p);
        judge_mix(judge, p);
    }
    fit = watched->number ? !watched->flagged : fit;
    settle(intake, judge->sequence, fit);
    if (intake->learn && judge->sequence->cursor.context.length)
        model_learn(intake->model, &judge->sequence->cursor, &(symbol_id){SYMBOL_END}, 1, NULL);
    if (intake->learn && watched->number)
        surprise_allow(&judge->watcher->surprise, ORDER_SHARE_OF_SEQUENCE * judge->watcher->budget);
    window_clear(watched);
    watched->open = watched->shaken = false;
    watched->text.count = 0;
}

void watch_batch(struct intake *intake, struct sequence *sequence, const struct batch *batch)
{
    struct watcher *watcher = intake->model->watcher;
    if (!sequence->watched)
        sequence->watched = NEW(struct watched);
    struct judge judge = {
        .intake = intake,
        .watcher = watcher,
        .recurrences = intake->learn ? watcher->recurrences : watcher->unsaved,
        .sequence = sequence,
        .watched = sequence->watched,
        .batch = batch,
        .terms = batch->sighting ? batch->sighting->terms : terms_of(intake->request),
        .context = sequence->context,
    };
    for (; judge.at < batch->count; judge.at++) {
        symbol_id id = batch->ids[judge.at];
        if (id == SYMBOL_END)
            take_end(&judge, probability_of(&judge, id));
        else
            take_symbol(&judge, id);
        if (judge.at + 1 < batch->count)
            context_push(&judge.context, &id, 1);
    }
}

void watch_cut(struct intake *intake, struct sequence *sequence)
{
    settle(intake, sequence, !sequence->watched->flagged);
}
