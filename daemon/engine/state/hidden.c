#include "daemon/engine/state/hidden.h"

#include <stdio.h>

static struct vocab *numerals_new(uint32_t count)
{
    struct vocab *numerals = vocab_new();
    for (uint32_t i = 0; i < count; i++) {
        char text[DECIMAL_BYTES];
        snprintf(text, sizeof text, "%u", i);
        vocab_add(numerals, span_of(text));
    }
    return numerals;
}

bool hidden_init(struct hidden *hidden, const struct settings *settings, const struct vocab *vocab)
{
    struct reader given = {.rest = settings->given};
    *hidden = (struct hidden){.vocab = vocab};
    if (settings->states) {
        hidden->learner = learner_new((uint32_t)settings->states, (uint64_t)settings->seed);
        hidden->numerals = numerals_new((uint32_t)settings->states);
    } else if (settings->labelled) {
        hidden->tagger = tagger_new(settings->smooth);
    } else if (settings->given.size) {
        hidden->given = named_hmm_load(&given);
    }
    return !given.failed;
}

void hidden_free(struct hidden *hidden)
{
    learner_free(hidden->learner);
    tagger_free(hidden->tagger);
    named_hmm_free(&hidden->given);
    vocab_free(hidden->numerals);
}

const char *hidden_kind(const struct hidden *hidden)
{
    if (hidden->learner)
        return "learned";
    return hidden->tagger ? "labelled" : hidden->given.table ? "given" : "none";
}

const struct vocab *hidden_states(const struct hidden *hidden)
{
    if (hidden->tagger)
        return tagger_states(hidden->tagger);
    return hidden->learner ? hidden->numerals : hidden->given.states;
}

uint32_t hidden_state_count(const struct hidden *hidden)
{
    const struct vocab *states = hidden_states(hidden);
    return states ? vocab_limit(states) : 0;
}

bool hidden_check(const struct hidden *hidden, struct status *status)
{
    if (hidden_state_count(hidden))
        return true;
    if (hidden->tagger)
        return FAIL(status, BAD_REQUEST, "the labelled HMM has no states yet: give it `labels`");
    return FAIL(status, BAD_REQUEST,
                "the model has no HMM: create one with `states`, `labelled` or `hmm`");
}

const struct vocab *hidden_symbols(const struct hidden *hidden)
{
    if (hidden->tagger)
        return tagger_symbols(hidden->tagger);
    return hidden->learner ? hidden->vocab : hidden->given.symbols;
}

const struct hmm *hidden_chain(struct hidden *hidden)
{
    if (hidden->tagger)
        return tagger_chain(hidden->tagger);
    return hidden->learner ? learner_chain(hidden->learner) : hidden->given.table->chain;
}

const struct hmm_table *hidden_table(struct hidden *hidden)
{
    if (hidden->tagger)
        return tagger_table(hidden->tagger);
    return hidden->learner ? learner_table(hidden->learner) : hidden->given.table;
}

struct named_hmm hidden_copy(struct hidden *hidden)
{
    return (struct named_hmm){hmm_table_copy(hidden_table(hidden)),
                              vocab_copy(hidden_states(hidden)),
                              vocab_copy(hidden_symbols(hidden))};
}

bool hidden_knows(const struct hidden *hidden, struct span symbol)
{
    symbol_id id = vocab_find(hidden_symbols(hidden), symbol);
    return id != SYMBOL_UNKNOWN && (!hidden->learner || learner_knows(hidden->learner, id));
}

static void fill_emission(struct hidden *hidden, struct span symbol, double *row)
{
    if (hidden->tagger) {
        tagger_emission(hidden->tagger, symbol, row);
        return;
    }
    symbol_id id = vocab_find(hidden_symbols(hidden), symbol);
    const struct hmm_table *table = hidden->given.table;
    if (hidden->learner)
        learner_emission(hidden->learner, id, row);
    else if (id < table->symbols)
        memcpy(row, table->emission + (size_t)id * table->chain->stride,
               table->chain->states * sizeof *row);
}

struct evidence hidden_evidence(struct hidden *hidden, const struct corpus *corpus,
                                bool skip_unknown)
{
    uint32_t states = hidden_state_count(hidden), distinct = corpus_distinct(corpus);
    double *rows = hmm_rows_new(states, distinct);
    for (symbol_id id = 0; id < distinct; id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        double *row = rows + (size_t)id * hmm_stride(states);
        if (symbol.size && (!skip_unknown || hidden_knows(hidden, symbol)))
            fill_emission(hidden, symbol, row);
        else
            for (uint32_t state = 0; state < states; state++)
                row[state] = 1;
    }
    return (struct evidence){rows, distinct, corpus->ids.items, corpus->ids.count};
}

void evidence_free(struct evidence *evidence)
{
    free((double *)evidence->rows);
    *evidence = (struct evidence){0};
}

uint64_t hidden_epoch(const struct hidden *hidden)
{
    return hidden->replacements + (hidden->learner ? learner_epoch(hidden->learner) : 0);
}

bool hidden_check_merge(const struct hidden *into, const struct hidden *from, struct status *status)
{
    return !into->tagger || !from->tagger ||
           states_check(hidden_states(into), hidden_states(from), status);
}

const char *hidden_merge(struct hidden *into, struct hidden *from, struct symbol_map map)
{
    if (into->tagger && from->tagger) {
        tagger_merge(into->tagger, from->tagger);
        return "added";
    }
    if (!into->learner || !from->learner || hidden_state_count(into) != hidden_state_count(from) ||
        learner_evidence(into->learner) >= learner_evidence(from->learner))
        return "kept";
    struct learner *ours = into->learner;
    into->replacements = hidden_epoch(into) + 1;
    into->learner = from->learner;
    from->learner = ours;
    learner_renumber(into->learner, map);
    return "replaced";
}

size_t hidden_bytes(const struct hidden *hidden)
{
    if (hidden->learner)
        return learner_bytes(hidden->learner) + vocab_bytes(hidden->numerals);
    if (hidden->tagger)
        return tagger_bytes(hidden->tagger);
    return hidden->given.table ? named_hmm_bytes(&hidden->given) : 0;
}

// A given HMM that was never fitted is in the settings already.
void hidden_save(const struct hidden *hidden, struct writer *writer)
{
    write_uint(writer, hidden->replacements);
    if (hidden->learner)
        learner_save(hidden->learner, writer);
    else if (hidden->tagger)
        tagger_save(hidden->tagger, writer);
    else if (hidden->given.table && hidden->replacements)
        named_hmm_save(&hidden->given, writer);
}

void hidden_load(struct hidden *hidden, struct reader *reader)
{
    hidden->replacements = read_uint(reader);
    if (hidden->learner) {
        learner_free(hidden->learner);
        hidden->learner =
            learner_load(reader, vocab_limit(hidden->numerals), vocab_limit(hidden->vocab));
    } else if (hidden->tagger) {
        tagger_free(hidden->tagger);
        hidden->tagger = tagger_load(reader);
    } else if (hidden->given.table && hidden->replacements) {
        named_hmm_free(&hidden->given);
        hidden->given = named_hmm_load(reader);
    }
}
