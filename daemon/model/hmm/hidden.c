#include "daemon/model/hmm/hidden.h"

uint32_t hidden_state_count(const struct hidden *hidden)
{
    return hidden->kind->states ? vocab_limit(hidden_states(hidden)) : 0;
}

bool hidden_check(const struct hidden *hidden, struct status *status)
{
    return hidden_state_count(hidden) || FAIL(status, BAD_REQUEST, "%s", hidden->kind->no_states);
}

bool hidden_has_format(struct hidden *hidden)
{
    if (!hidden->format || !hidden_state_count(hidden))
        return true;
    const struct hmm_table *table = hidden_table(hidden);
    return table->family == hidden->format->family &&
           (!table->width || table->width == hidden->format->width);
}

bool hidden_check_learned(struct hidden *hidden, struct status *status)
{
    if (!hidden_check(hidden, status))
        return false;
    return (hidden->format ? hidden_table(hidden)->width : vocab_count(hidden_symbols(hidden))) ||
           FAIL(status, BAD_REQUEST, "the model has learned no %s yet",
                hidden->format ? "numbers" : "symbols");
}

size_t hidden_table_size(const struct hidden *hidden)
{
    uint32_t states = hidden_state_count(hidden);
    return states ? hmm_stride(states) * ((size_t)states + vocab_limit(hidden_symbols(hidden))) : 0;
}

size_t hidden_table_growth(const struct hidden *hidden)
{
    bool at_hand = !hidden->kind->has_table || hidden->kind->has_table(hidden);
    return at_hand ? 0 : hidden_table_size(hidden) * sizeof(double);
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
    return id != SYMBOL_UNKNOWN && (!hidden->kind->knows || hidden->kind->knows(hidden, id));
}

struct evidence hidden_evidence(struct hidden *hidden, const struct corpus *corpus,
                                bool skip_unknown)
{
    if (corpus->width)
        return (struct evidence){corpus->values.items, .length = corpus->ids.count,
                                 .densities = hmm_densities(hidden_table(hidden), corpus->width)};
    uint32_t states = hidden_state_count(hidden), distinct = corpus_distinct(corpus);
    double *rows = hmm_rows_new(states, distinct);
    for (symbol_id id = 0; id < distinct; id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        double *row = rows + (size_t)id * hmm_stride(states);
        if (symbol.size && (!skip_unknown || hidden_knows(hidden, symbol)))
            hidden->kind->emission(hidden, symbol, row);
        else
            for (uint32_t state = 0; state < states; state++)
                row[state] = 1;
    }
    return (struct evidence){rows, distinct, corpus->ids.items, corpus->ids.count, NULL};
}

void evidence_free(struct evidence *evidence)
{
    free(evidence->densities ? (void *)evidence->densities : (void *)evidence->rows);
    *evidence = (struct evidence){0};
}

uint64_t hidden_epoch(const struct hidden *hidden)
{
    return hidden->replacements + (hidden->kind->epoch ? hidden->kind->epoch(hidden) : 0);
}

bool hidden_check_merge(const struct hidden *into, const struct hidden *from, struct status *status)
{
    return into->kind != from->kind || !into->kind->check_merge ||
           into->kind->check_merge(into, from, status);
}

const char *hidden_merge(struct hidden *into, struct hidden *from, struct symbol_map map)
{
    if (into->kind == from->kind && into->kind->merge)
        return into->kind->merge(into, from, map);
    return into->kind->states ? "kept" : NULL;
}
