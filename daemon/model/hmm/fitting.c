#include "daemon/model/hmm/fitting.h"

#include <math.h>

#include "common/base/quote.h"

static bool knows_all(const struct hidden *hidden, const struct corpus *corpus)
{
    for (symbol_id id = 0; id < corpus_distinct(corpus); id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        if (symbol.size && !hidden_knows(hidden, symbol))
            return false;
    }
    return true;
}

struct fitting fitting_new(struct hidden *hidden, struct corpus *corpus, uint64_t seed,
                           bool skip_unknown)
{
    struct fitting fitting = {corpus, .seed = seed, .skip_unknown = skip_unknown};
    if (hidden->kind->open_alphabet && !skip_unknown && !knows_all(hidden, corpus))
        fitting.hmm.states = vocab_copy(hidden_states(hidden));
    else
        fitting.hmm = hidden_copy(hidden);
    return fitting;
}

void fitting_free(struct fitting *fitting)
{
    named_hmm_free(&fitting->hmm);
}

// Baum-Welch finds the optimum next to its start, so the start comes from the online learner.
static void learn_start(struct fitting *fitting)
{
    const struct corpus *corpus = fitting->corpus;
    struct learner *learner = learner_new(vocab_limit(fitting->hmm.states), fitting->seed);
    struct track *track = track_new();
    symbol_id missing = vocab_find(corpus->symbols, span_of(""));
    id_array ids = {0};
    for (size_t i = 0, at = 0; i < corpus->ends.count; i++, ids.count = 0) {
        for (; at < corpus->ends.items[i]; at++)
            if (corpus->ids.items[at] != missing)
                ARRAY_PUSH(ids, corpus->ids.items[at]);
        if (ids.count)
            ARRAY_PUSH(ids, SYMBOL_END);
        learner_observe(learner, track, ids.items, ids.count);
    }
    fitting->hmm.table = hmm_table_copy(learner_table(learner));
    fitting->hmm.symbols = vocab_copy(corpus->symbols);
    vocab_remove(fitting->hmm.symbols, missing);
    ARRAY_FREE(ids);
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
        if (symbol.size && !fitting->skip_unknown)
            known = FAIL(status, IMPOSSIBLE,
                         "the HMM has no symbol %s; `skip_unknown` passes over such symbols",
                         quote(symbol).text);
    }
    ARRAY_EACH (id, corpus->ids)
        *id = rows[*id];
    free(rows);
    return known;
}

bool fitting_prepare(struct fitting *fitting, struct status *status)
{
    if (!fitting->hmm.table)
        learn_start(fitting);
    return number_by_table(fitting, status);
}

bool fitting_step(struct fitting *fitting, double *log_prob, struct status *status)
{
    const struct corpus *corpus = fitting->corpus;
    struct sequences sequences = {corpus->ids.items, corpus->ends.items,
                                  .count = corpus->ends.count};
    size_t impossible = 0;
    *log_prob = hmm_fit_step(fitting->hmm.table, sequences, &impossible, NULL);
    return !isinf(*log_prob) ||
           FAIL(status, IMPOSSIBLE, "no path of the HMM gives sequence %zu", impossible + 1);
}

void fitting_save(const struct fitting *fitting, struct writer *writer)
{
    write_uint(writer, fitting->corpus->ids.count);
    named_hmm_save(&fitting->hmm, writer);
}

bool fitting_adopt(struct hidden *hidden, struct reader *reader, struct status *status)
{
    uint64_t evidence = read_uint(reader);
    struct named_hmm hmm = named_hmm_load(reader);
    bool fits = !reader->failed && hidden->kind->adopt &&
                hmm.table->chain->states == hidden_state_count(hidden);
    if (fits)
        hidden->kind->adopt(hidden, &hmm, evidence, NULL);
    named_hmm_free(&hmm);
    return fits || FAIL(status, BAD_REQUEST, "the fitted HMM does not suit the model");
}
