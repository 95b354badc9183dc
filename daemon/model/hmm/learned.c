// An HMM that is learned online, without labels.
#include <stdio.h>

#include "daemon/model/hmm/hidden.h"

struct learned {
    struct hidden hidden;
    struct learner *learner;
    struct vocab *numerals; // the names of its states
    struct vocab *vocab;    // the model's, which numbers its symbols
};

static struct learner *learner_of(const void *state)
{
    return ((const struct learned *)state)->learner;
}

static bool wanted(const struct settings *settings)
{
    return settings->states;
}

static struct hidden *create(const struct settings *settings, struct vocab *vocab)
{
    struct learned *learned = NEW(struct learned);
    learned->learner = learner_new((uint32_t)settings->states, (uint64_t)settings->seed);
    if (settings_family(settings))
        learner_use_numbers(learned->learner, settings_family(settings));
    learned->vocab = vocab;
    learned->numerals = vocab_new();
    for (unsigned i = 0; i < settings->states; i++) {
        char text[16];
        snprintf(text, sizeof text, "%u", i);
        vocab_add(learned->numerals, span_of(text));
    }
    return &learned->hidden;
}

static const struct vocab *states(const struct hidden *hidden)
{
    return ((const struct learned *)hidden)->numerals;
}

static const struct vocab *symbols(const struct hidden *hidden)
{
    return ((const struct learned *)hidden)->vocab;
}

static const struct hmm *chain(struct hidden *hidden)
{
    return learner_chain(learner_of(hidden));
}

static const struct hmm_table *table(struct hidden *hidden)
{
    return learner_table(learner_of(hidden));
}

static bool has_table(const struct hidden *hidden)
{
    return learner_has_table(learner_of(hidden));
}

static void emission(struct hidden *hidden, struct span symbol, double *row)
{
    learner_emission(learner_of(hidden), vocab_find(symbols(hidden), symbol), row);
}

static bool knows(const struct hidden *hidden, symbol_id id)
{
    return learner_knows(learner_of(hidden), id);
}

static uint64_t epoch(const struct hidden *hidden)
{
    return learner_epoch(learner_of(hidden));
}

static double replay_work(const struct hidden *hidden, size_t symbols)
{
    return learner_replay_work(learner_of(hidden), symbols);
}

static void learn(struct hidden *hidden, struct track **track, const struct batch *batch)
{
    if (!*track)
        *track = track_new();
    if (batch->values)
        learner_observe_numbers(learner_of(hidden), *track, batch->ids, batch->count, batch->values,
                                batch->width);
    else
        learner_observe(learner_of(hidden), *track, batch->ids, batch->count);
}

static void cut(struct hidden *hidden, struct track *track)
{
    learner_cut(learner_of(hidden), track);
}

static void wipe_history(struct hidden *hidden)
{
    learner_purge(learner_of(hidden));
}

static void adopt(struct hidden *hidden, struct named_hmm *fitted, uint64_t evidence,
                  const double *shares)
{
    struct learned *learned = (struct learned *)hidden;
    uint32_t count = fitted->table->symbols;
    symbol_id *to = mem_new(count, sizeof *to);
    for (symbol_id id = 0; id < count; id++)
        to[id] = vocab_has(fitted->symbols, id)
                     ? vocab_add(learned->vocab, vocab_text(fitted->symbols, id))
                     : SYMBOL_UNKNOWN;
    learner_adopt(learned->learner, fitted->table, (struct symbol_map){to, count}, evidence,
                  shares);
    free(to);
}

// The states of two learners do not correspond, so the one that has seen more is kept.
static const char *merge(struct hidden *into, struct hidden *from, struct symbol_map map)
{
    struct learner *ours = learner_of(into), *theirs = learner_of(from);
    if (hidden_state_count(into) != hidden_state_count(from) ||
        learner_evidence(ours) >= learner_evidence(theirs))
        return "kept";
    into->replacements = hidden_epoch(into) + 1;
    ((struct learned *)into)->learner = theirs;
    ((struct learned *)from)->learner = ours;
    if (!into->format)
        learner_renumber(theirs, map);
    return "replaced";
}

static void free_state(void *state)
{
    learner_free(learner_of(state));
    vocab_free(((struct learned *)state)->numerals);
}

static void prune(void *state, struct symbol_map map)
{
    learner_renumber(learner_of(state), map);
}

static size_t bytes(const void *state)
{
    return learner_bytes(learner_of(state)) + vocab_bytes(states(state));
}

static size_t growth(const void *state, struct amount amount)
{
    return learner_growth(learner_of(state), amount.new_symbols) +
           (((const struct hidden *)state)->format
                ? learner_numbers_growth(learner_of(state), amount.text_bytes)
                : 0);
}

static void save(const void *state, struct writer *writer)
{
    learner_save(learner_of(state), writer);
}

static void load(void *state, struct reader *reader)
{
    struct learned *learned = state;
    learner_free(learned->learner);
    const struct value_format *format = learned->hidden.format;
    learned->learner = learner_load(reader, vocab_limit(learned->numerals),
                                    format ? 1 : vocab_limit(learned->vocab));
    if (format)
        learner_load_numbers(learned->learner, format->family, reader);
}

const struct hidden_kind learned_hmm = {
    .part = {"learned", 1, .free = free_state, .prune = prune, .bytes = bytes, .growth = growth,
             .save = save, .load = load},
    .open_alphabet = true,
    .wanted = wanted,
    .create = create,
    .states = states,
    .symbols = symbols,
    .chain = chain,
    .table = table,
    .has_table = has_table,
    .emission = emission,
    .knows = knows,
    .epoch = epoch,
    .learn = learn,
    .replay_work = replay_work,
    .cut = cut,
    .wipe_history = wipe_history,
    .adopt = adopt,
    .merge = merge,
};
