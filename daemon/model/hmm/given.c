// An HMM whose parameters a client gave. Only a fit changes it.
#include "daemon/model/hmm/hidden.h"

struct given {
    struct hidden hidden;
    struct named_hmm hmm;
};

static const struct named_hmm *hmm_of(const void *state)
{
    return &((const struct given *)state)->hmm;
}

static bool wanted(const struct settings *settings)
{
    return settings->given.size;
}

static void free_state(void *state)
{
    named_hmm_free(&((struct given *)state)->hmm);
}

static struct hidden *create(const struct settings *settings, struct vocab *vocab)
{
    (void)vocab;
    struct reader reader = {.rest = settings->given};
    struct given *given = NEW(struct given);
    given->hmm = named_hmm_load(&reader);
    if (!reader.failed && given->hmm.table->family == settings_family(settings))
        return &given->hidden;
    free_state(given);
    free(given);
    return NULL;
}

static const struct vocab *states(const struct hidden *hidden)
{
    return hmm_of(hidden)->states;
}

static const struct vocab *symbols(const struct hidden *hidden)
{
    return hmm_of(hidden)->symbols;
}

static const struct hmm_table *table(struct hidden *hidden)
{
    return hmm_of(hidden)->table;
}

static const struct hmm *chain(struct hidden *hidden)
{
    return table(hidden)->chain;
}

static void emission(struct hidden *hidden, struct span symbol, double *row)
{
    const struct hmm_table *all = table(hidden);
    symbol_id id = vocab_find(symbols(hidden), symbol);
    if (id < all->symbols)
        memcpy(row, all->emission + (size_t)id * all->chain->stride,
               all->chain->states * sizeof *row);
}

static void adopt(struct hidden *hidden, struct named_hmm *fitted, uint64_t evidence,
                  const double *shares)
{
    (void)evidence, (void)shares;
    free_state(hidden);
    ((struct given *)hidden)->hmm = *fitted;
    *fitted = (struct named_hmm){0};
    hidden->replacements++;
}

static size_t bytes(const void *state)
{
    return named_hmm_bytes(hmm_of(state));
}

static void inspect_names(const struct vocab *names, struct writer *writer)
{
    for (symbol_id id = 0; names && writer->inspect && id < vocab_limit(names); id++)
        writer_inspect(writer, WRITTEN_TEXT, vocab_text(names, id));
}

// One that was never fitted is in the settings already.
static void save(const void *state, struct writer *writer)
{
    const struct given *given = state;
    inspect_names(given->hmm.states, writer);
    inspect_names(given->hmm.symbols, writer);
    if (given->hidden.replacements)
        named_hmm_save(&given->hmm, writer);
}

static void load(void *state, struct reader *reader)
{
    struct given *given = state;
    if (!given->hidden.replacements)
        return;
    free_state(given);
    given->hmm = named_hmm_load(reader);
    reader_require(reader, reader->failed || !given->hmm.table->family == !given->hidden.format);
}

const struct hidden_kind given_hmm = {
    .part = {"given", 1, .free = free_state, .bytes = bytes, .save = save, .load = load},
    .is_default = true,
    .wanted = wanted,
    .create = create,
    .states = states,
    .symbols = symbols,
    .chain = chain,
    .table = table,
    .emission = emission,
    .adopt = adopt,
};
