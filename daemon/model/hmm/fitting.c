#include "daemon/model/hmm/fitting.h"

#include <math.h>

#include "common/base/cancel.h"
#include "common/base/quote.h"
#include "daemon/math/hmm/fit/screen.h"
#include "daemon/math/hmm/fit/starts.h"

static bool knows_all(const struct hidden *hidden, const struct corpus *corpus)
{
    for (symbol_id id = 0; id < corpus_distinct(corpus); id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        if (symbol.size && !hidden_knows(hidden, symbol))
            return false;
    }
    return true;
}

static bool can_start(struct hidden *hidden, const struct corpus *corpus, bool skip_unknown)
{
    if (hidden->format)
        return hidden_table(hidden)->width;
    return !hidden->kind->open_alphabet || skip_unknown || knows_all(hidden, corpus);
}

struct fitting fitting_new(struct hidden *hidden, struct corpus *corpus, struct fit_options options)
{
    struct fitting fitting = {
        corpus, options, .family = hidden->format ? hidden->format->family : NULL, .starts = 1};
    fitting.searches = hidden->kind->learn && options.stopping.tolerance > -INFINITY;
    if (can_start(hidden, corpus, options.skip_unknown))
        fitting.hmm = hidden_copy(hidden);
    else
        fitting.hmm.states = vocab_copy(hidden_states(hidden));
    return fitting;
}

void fitting_free(struct fitting *fitting)
{
    named_hmm_free(&fitting->hmm);
    attempt_free(&fitting->attempt);
}

static struct sequences sequences_of(const struct fitting *fitting)
{
    const struct corpus *corpus = fitting->corpus;
    return (struct sequences){corpus->ids.items,        corpus->ends.items,
                              corpus->ends.count,       corpus->values.items,
                              fitting->least_variances, corpus->letters.items};
}

// Feeds a learner positions `from` to `to`, but for the missing symbols.
static void feed_learner(struct learner *learner, struct track *track,
                         const struct fitting *fitting, size_t from, size_t to)
{
    const struct corpus *corpus = fitting->corpus;
    symbol_id ids[BATCH_SYMBOLS], missing = vocab_find(corpus->symbols, span_of(""));
    size_t count = 0;
    sequences_read(sequences_of(fitting), from, to - from, ids);
    for (size_t at = 0; at < to - from; at++)
        if (corpus->width || ids[at] != missing)
            ids[count++] = ids[at];
    if (corpus->width)
        learner_observe_numbers(learner, track, ids, count,
                                corpus->values.items + from * corpus->width, corpus->width);
    else
        learner_observe(learner, track, ids, count);
}

// Baum-Welch finds the optimum next to its start, so one start comes from the online learner.
static void learn_start(struct fitting *fitting)
{
    const struct corpus *corpus = fitting->corpus;
    struct sequences sequences = sequences_of(fitting);
    struct learner *learner = learner_new(vocab_limit(fitting->hmm.states), fitting->options.seed);
    struct track *track = track_new();
    if (fitting->family)
        learner_use_numbers(learner, fitting->family);
    for (size_t i = 0, at = 0; i < sequences.count; at = sequences.ends[i++]) {
        for (; at < sequences.ends[i] && !cancel_requested(); at += BATCH_SYMBOLS)
            feed_learner(learner, track, fitting, at, MIN(at + BATCH_SYMBOLS, sequences.ends[i]));
        learner_observe(learner, track, &(symbol_id){SYMBOL_END}, 1);
    }
    fitting->hmm.table = hmm_table_copy(learner_table(learner));
    fitting->hmm.symbols = vocab_copy(corpus->symbols);
    vocab_remove(fitting->hmm.symbols, vocab_find(corpus->symbols, span_of("")));
    track_free(track);
    learner_free(learner);
}

// Rewrites the corpus's numbers as rows of the table.
static bool number_by_table(struct fitting *fitting, struct status *status)
{
    struct corpus *corpus = fitting->corpus;
    symbol_id *rows = corpus_find_in(corpus, fitting->hmm.symbols);
    bool known = true;
    for (symbol_id id = 0; known && id < corpus_distinct(corpus); id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        if (rows[id] < fitting->hmm.table->symbols)
            continue;
        rows[id] = SYMBOL_MISSING;
        if (symbol.size && !fitting->options.skip_unknown)
            known = FAIL(status, IMPOSSIBLE,
                         "the HMM has no symbol %s; `skip_unknown` passes over such symbols",
                         quote(symbol).text);
    }
    ARRAY_EACH (id, corpus->ids)
        *id = rows[*id];
    free(rows);
    return known;
}

static struct attempt best_start(struct fitting *fitting)
{
    struct hmm_table *table = fitting->hmm.table;
    fitting->hmm.table = NULL;
    if (!fitting->searches)
        return (struct attempt){.table = table};
    fitting->starts += RANDOM_STARTS;
    return start_search(table, sequences_of(fitting), fitting->options.stopping,
                        fitting->options.seed);
}

static bool check_running(struct status *status)
{
    return !cancel_requested() || FAIL(status, IO_ERROR, "the daemon is stopping: ask again");
}

bool fitting_run(struct fitting *fitting, struct status *status)
{
    struct corpus *corpus = fitting->corpus;
    for (size_t d = 0; d < corpus->width; d++)
        fitting->least_variances[d] = screen_column(corpus->values.items + d, corpus->ids.count,
                                                    corpus->width, &fitting->outliers);
    bool afresh = !fitting->hmm.table;
    if (afresh)
        learn_start(fitting);
    if (!check_running(status) || (!fitting->family && !number_by_table(fitting, status)))
        return false;
    fitting->attempt = best_start(fitting);
    attempt_continue(&fitting->attempt, sequences_of(fitting), fitting->options.stopping);
    if (afresh && fitting->searches && !fitting->attempt.failed)
        attempt_sort_states(&fitting->attempt);
    return check_running(status) &&
           (!fitting->attempt.failed ||
            FAIL(status, IMPOSSIBLE, "no path of the HMM gives sequence %zu",
                 fitting->attempt.impossible + 1));
}

double fitting_bic(const struct fitting *fitting)
{
    const struct hmm_table *table = fitting->attempt.table;
    const double_array *log_probs = &fitting->attempt.log_probs;
    double states = table->chain->states;
    double emitted = table->family ? table->width * (table->family->variances ? 2.0 : 1.0)
                                   : vocab_count(fitting->hmm.symbols) - 1.0;
    double parameters = states - 1 + states * (states - !table->chain->end + emitted);
    return parameters * log((double)corpus_length(fitting->corpus)) -
           2 * log_probs->items[log_probs->count - 1];
}

// Without the states' shares, a learner guesses them from the chain, as version 0.1.0 did.
void fitting_save(const struct fitting *fitting, struct writer *writer)
{
    struct named_hmm fitted = {fitting->attempt.table, fitting->hmm.states, fitting->hmm.symbols};
    write_uint(writer, corpus_length(fitting->corpus));
    named_hmm_save(&fitted, writer);
    if (fitting->searches || fitting->family)
        write_doubles(writer, fitting->attempt.shares, fitted.table->chain->states);
}

bool fitting_suits(const struct hmm_table *fitted, const struct hidden *hidden,
                   struct status *status)
{
    struct value_format format = hidden->format ? *hidden->format : (struct value_format){0};
    return (hidden->kind->adopt && fitted->chain->states == hidden_state_count(hidden) &&
            fitted->family == format.family && (!format.width || fitted->width == format.width)) ||
           FAIL(status, BAD_REQUEST, "the fitted HMM does not suit the model");
}

static bool read_shares(struct reader *reader, const struct hmm_table *table, double *shares)
{
    if (reader->failed || !reader->rest.size)
        return false;
    read_doubles(reader, shares, table->chain->states);
    for (size_t i = 0; i < table->chain->states; i++)
        reader_require(reader, shares[i] >= 0 && shares[i] <= 1);
    return true;
}

bool fitting_adopt(struct hidden *hidden, struct reader *reader, struct status *status)
{
    double shares[MAX_STATES];
    uint64_t evidence = read_uint(reader);
    struct named_hmm hmm = named_hmm_load(reader);
    bool has_shares = read_shares(reader, hmm.table, shares);
    bool fits = reader->failed ? FAIL(status, BAD_REQUEST, "the fitted HMM is damaged")
                               : fitting_suits(hmm.table, hidden, status);
    if (fits && hidden->format)
        hidden->format->width = hmm.table->width;
    if (fits)
        hidden->kind->adopt(hidden, &hmm, evidence, has_shares ? shares : NULL);
    named_hmm_free(&hmm);
    return fits;
}
