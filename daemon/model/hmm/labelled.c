// An HMM that is counted from symbols and their labels.
#include "daemon/math/hmm/tagger.h"
#include "daemon/model/hmm/hidden.h"

struct labelled {
    struct hidden hidden;
    struct tagger *tagger;
};

static struct tagger *tagger_of(const void *state)
{
    return ((const struct labelled *)state)->tagger;
}

static bool wanted(const struct settings *settings)
{
    return settings->labelled;
}

static struct hidden *create(const struct settings *settings, struct vocab *vocab)
{
    (void)vocab;
    struct labelled *labelled = NEW(struct labelled);
    labelled->tagger = tagger_new(settings->smooth);
    tagger_use_numbers(labelled->tagger, settings_family(settings));
    return &labelled->hidden;
}

static const struct vocab *states(const struct hidden *hidden)
{
    return tagger_states(tagger_of(hidden));
}

static const struct vocab *symbols(const struct hidden *hidden)
{
    return tagger_symbols(tagger_of(hidden));
}

static const struct hmm *chain(struct hidden *hidden)
{
    return tagger_chain(tagger_of(hidden));
}

static const struct hmm_table *table(struct hidden *hidden)
{
    return tagger_table(tagger_of(hidden));
}

static bool has_table(const struct hidden *hidden)
{
    return tagger_has_table(tagger_of(hidden));
}

static void emission(struct hidden *hidden, struct span symbol, double *row)
{
    tagger_emission(tagger_of(hidden), symbol, row);
}

static uint32_t learn_pair(struct hidden *hidden, uint32_t previous, const struct batch *batch,
                           size_t i)
{
    struct span label = token_text(batch->labels[i]);
    if (!batch->values)
        return tagger_learn(tagger_of(hidden), previous, token_text(batch->tokens[i]), label);
    return tagger_learn_numbers(tagger_of(hidden), previous, batch->values + i * batch->width,
                                hidden->format->width, label);
}

static void learn_labels(struct hidden *hidden, uint32_t *label_plus_one, const struct batch *batch)
{
    struct tagger *tagger = tagger_of(hidden);
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t previous = *label_plus_one - 1; // TAGGER_START after none
        *label_plus_one = 0;
        if (batch->ids[i] == SYMBOL_END)
            tagger_end(tagger, previous);
        else if (batch->labels)
            *label_plus_one = 1 + learn_pair(hidden, previous, batch, i);
    }
}

static void forget(struct hidden *hidden, struct span symbol)
{
    tagger_forget(tagger_of(hidden), symbol);
}

static void forget_text(void *state, const struct secret *secret)
{
    tagger_forget_text(tagger_of(state), secret);
}

static bool check_merge(const struct hidden *into, const struct hidden *from, struct status *status)
{
    return states_check(states(into), states(from), status);
}

static const char *merge(struct hidden *into, struct hidden *from, struct symbol_map map)
{
    (void)map;
    tagger_merge(tagger_of(into), tagger_of(from));
    return "added";
}

static void free_state(void *state)
{
    tagger_free(tagger_of(state));
}

static void fade(void *state, struct rng *rng)
{
    tagger_fade(tagger_of(state), rng);
}

static size_t bytes(const void *state)
{
    return tagger_bytes(tagger_of(state));
}

static size_t growth(const void *state, struct amount amount)
{
    return tagger_growth(tagger_of(state), amount.symbols, amount.text_bytes);
}

static void save(const void *state, struct writer *writer)
{
    tagger_save(tagger_of(state), writer);
}

static void load(void *state, struct reader *reader)
{
    struct labelled *labelled = state;
    tagger_free(labelled->tagger);
    labelled->tagger = tagger_load(reader);
    if (!labelled->hidden.format)
        return;
    tagger_use_numbers(labelled->tagger, labelled->hidden.format->family);
    tagger_load_numbers(labelled->tagger, reader);
}

const struct hidden_kind labelled_hmm = {
    .part = {"labelled", 1, .free = free_state, .fade = fade, .bytes = bytes, .growth = growth,
             .save = save, .load = load, .forget = forget_text},
    .no_states = "the labelled HMM has no states yet: give it `labels`",
    .is_default = true,
    .open_alphabet = true,
    .wanted = wanted,
    .create = create,
    .states = states,
    .symbols = symbols,
    .chain = chain,
    .table = table,
    .has_table = has_table,
    .emission = emission,
    .learn_labels = learn_labels,
    .forget = forget,
    .check_merge = check_merge,
    .merge = merge,
};
