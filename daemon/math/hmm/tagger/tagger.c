#include "daemon/math/hmm/tagger.h"

#include <stdio.h>

#include "common/base/bounds.h"
#include "daemon/math/hmm/tagger/lexicon.h"
#include "daemon/math/hmm/tagger/measures.h"

// Transitions are counted between places: place 0 is the start or the end, and i + 1 is state i.
enum { BOUNDARY = 0 };
typedef ARRAY(uint64_t) count_array;

struct tagger {
    struct vocab *states;
    struct lexicon lexicon; // to which all numbers are one word
    struct measures measures;
    ARRAY(count_array) moves; // [from][to], each row only as long as it needs to be
    size_t move_bytes;
    struct hmm *chain;       // NULL until asked for after a change
    struct hmm_table *table; // likewise
    size_t questions;        // about emissions, since the last change
};

static uint32_t place_of(uint32_t state)
{
    return state == TAGGER_START ? BOUNDARY : state + 1;
}

struct tagger *tagger_new(bool smooth)
{
    struct tagger *tagger = NEW(struct tagger);
    tagger->states = vocab_new();
    lexicon_init(&tagger->lexicon, smooth, 0);
    ARRAY_EXTEND(tagger->moves, 1);
    return tagger;
}

void tagger_use_numbers(struct tagger *tagger, const struct family *family)
{
    tagger->measures.family = family;
}

static void drop_answers(struct tagger *tagger)
{
    hmm_free(tagger->chain);
    hmm_table_free(tagger->table);
    tagger->chain = NULL;
    tagger->table = NULL;
    tagger->questions = 0;
}

void tagger_free(struct tagger *tagger)
{
    if (!tagger)
        return;
    drop_answers(tagger);
    ARRAY_EACH (row, tagger->moves)
        ARRAY_FREE(*row);
    ARRAY_FREE(tagger->moves);
    lexicon_release(&tagger->lexicon);
    measures_release(&tagger->measures);
    vocab_free(tagger->states);
    free(tagger);
}

static uint32_t add_state(struct tagger *tagger, struct span name)
{
    uint32_t state = vocab_add(tagger->states, name);
    if (place_of(state) == tagger->moves.count) {
        ARRAY_PUSH(tagger->moves, (count_array){0});
        lexicon_add_state(&tagger->lexicon);
    }
    return state;
}

static void add_moves(struct tagger *tagger, size_t from, size_t to, uint64_t count)
{
    count_array *row = &tagger->moves.items[from];
    tagger->move_bytes -= ARRAY_BYTES(*row);
    ARRAY_EXTEND(*row, to + 1);
    tagger->move_bytes += ARRAY_BYTES(*row);
    row->items[to] += count;
}

uint32_t tagger_learn(struct tagger *tagger, uint32_t previous, struct span symbol,
                      struct span state)
{
    drop_answers(tagger);
    uint32_t number = add_state(tagger, state);
    add_moves(tagger, place_of(previous), place_of(number), 1);
    lexicon_add(&tagger->lexicon, symbol, number, 1);
    return number;
}

uint32_t tagger_learn_numbers(struct tagger *tagger, uint32_t previous, const double *numbers,
                              uint32_t width, struct span state)
{
    uint32_t number = tagger_learn(tagger, previous, span_of("0"), state);
    if (width)
        measures_add(&tagger->measures, number, numbers, width, tagger->lexicon.smooth);
    return number;
}

void tagger_end(struct tagger *tagger, uint32_t previous)
{
    if (previous == TAGGER_START)
        return;
    drop_answers(tagger);
    add_moves(tagger, place_of(previous), BOUNDARY, 1);
}

const struct vocab *tagger_states(const struct tagger *tagger)
{
    return tagger->states;
}

const struct vocab *tagger_symbols(const struct tagger *tagger)
{
    return tagger->lexicon.words.keys;
}

// How often each place is entered, with one more for each state so that none is out of reach.
static double *count_arrivals(const struct tagger *tagger)
{
    double *arrivals = mem_new(tagger->moves.count, sizeof *arrivals);
    for (size_t to = 1; to < tagger->moves.count; to++)
        arrivals[to] = 1 + (double)tagger->lexicon.states.items[to - 1].tokens;
    for (size_t from = 1; from < tagger->moves.count; from++)
        if (tagger->moves.items[from].count)
            arrivals[BOUNDARY] += (double)tagger->moves.items[from].items[BOUNDARY];
    return arrivals;
}

// Fills P(next state) from a place, and returns P(end). One more count is shared out like all
// arrivals, to smooth the row or because it has no other.
static double estimate_moves(const struct tagger *tagger, size_t from, const double *arrivals,
                             double *row)
{
    const count_array *counts = &tagger->moves.items[from];
    size_t first = from == BOUNDARY; // no sequence is empty
    double total = 0, all_arrivals = 0, end = 0;
    for (size_t to = first; to < tagger->moves.count; to++) {
        total += to < counts->count ? (double)counts->items[to] : 0;
        all_arrivals += arrivals[to];
    }
    double extra = tagger->lexicon.smooth || total == 0, share = extra / all_arrivals;
    for (size_t to = first; to < tagger->moves.count; to++) {
        double count = to < counts->count ? (double)counts->items[to] : 0;
        *(to == BOUNDARY ? &end : &row[to - 1]) = (count + share * arrivals[to]) / (total + extra);
    }
    return end;
}

const struct hmm *tagger_chain(struct tagger *tagger)
{
    if (tagger->chain)
        return tagger->chain;
    double *arrivals = count_arrivals(tagger);
    struct hmm *chain = hmm_new(vocab_count(tagger->states), arrivals[BOUNDARY] > 0);
    estimate_moves(tagger, BOUNDARY, arrivals, chain->start);
    for (uint32_t i = 0; i < chain->states; i++) {
        double *row = chain->transition + (size_t)i * chain->stride;
        double end = estimate_moves(tagger, place_of(i), arrivals, row);
        if (chain->end)
            chain->end[i] = end;
    }
    free(arrivals);
    hmm_seal(chain);
    return tagger->chain = chain;
}

const struct hmm_table *tagger_table(struct tagger *tagger)
{
    if (tagger->table)
        return tagger->table;
    const struct vocab *words = tagger_symbols(tagger);
    const struct hmm *chain = tagger_chain(tagger);
    bool numbers = tagger->measures.family;
    struct hmm_table *table = hmm_table_new(chain->states, numbers ? 0 : vocab_limit(words), false);
    hmm_free(table->chain);
    table->chain = hmm_copy(chain);
    if (numbers)
        measures_tabulate(&tagger->measures, tagger->lexicon.smooth, table);

    double *unknown = table->emission + (size_t)table->symbols * chain->stride;
    for (uint32_t i = 0; i < chain->states; i++)
        unknown[i] = tagger->lexicon.smooth || !tagger->lexicon.states.items[i].tokens;
    for (symbol_id id = 0; id < table->symbols; id++) {
        double *row = table->emission + (size_t)id * chain->stride;
        lexicon_emission(&tagger->lexicon, vocab_text(words, id), row);
        for (uint32_t i = 0; i < chain->states; i++)
            unknown[i] = MAX(unknown[i] - row[i], 0);
    }
    return tagger->table = table;
}

bool tagger_has_table(const struct tagger *tagger)
{
    return tagger->table;
}

// Once the questions since the last change have cost as much as a table would, a table that is not
// large answers them, with the same numbers.
void tagger_emission(struct tagger *tagger, struct span symbol, double *row)
{
    enum { SMALL_TABLE = 1 << 21 };
    size_t states = vocab_count(tagger->states), words = vocab_limit(tagger_symbols(tagger));
    if (++tagger->questions > words && words * states <= SMALL_TABLE)
        tagger_table(tagger);
    const struct hmm_table *table = tagger->table;
    symbol_id id = table ? vocab_find(tagger_symbols(tagger), symbol) : SYMBOL_UNKNOWN;
    if (id == SYMBOL_UNKNOWN)
        lexicon_emission(&tagger->lexicon, symbol, row);
    else
        memcpy(row, table->emission + (size_t)id * table->chain->stride, states * sizeof *row);
}

static uint64_t halve(uint64_t count, struct rng *rng)
{
    return count / 2 + (count & rng_next(rng) & 1);
}

// Counts the words again, without `forgotten` and halved by `rng`, either of which may be NULL.
static void recount_words(struct tagger *tagger, const struct secret *forgotten, struct rng *rng)
{
    drop_answers(tagger);
    struct lexicon old = tagger->lexicon;
    lexicon_init(&tagger->lexicon, old.smooth, vocab_count(tagger->states));
    for (symbol_id id = 0; id < old.words.rows.count; id++) {
        struct span word = vocab_text(old.words.keys, id);
        if (forgotten && secret_in(forgotten, word))
            vocab_remove(old.words.keys, id);
        else
            for (const struct crosstab_cell *cell = crosstab_first(&old.words, id); cell;
                 cell = crosstab_next(&old.words, cell))
                lexicon_add(&tagger->lexicon, word, cell->state,
                            rng ? halve(cell->count, rng) : cell->count);
    }
    lexicon_release(&old);
}

void tagger_forget(struct tagger *tagger, struct span symbol)
{
    if (vocab_find(tagger_symbols(tagger), symbol) == SYMBOL_UNKNOWN)
        return;
    struct secret *secret = secret_new(&symbol, 1, true);
    recount_words(tagger, secret, NULL);
    secret_free(secret);
}

// A vocabulary gives a number out again as soon as it is free.
static void rename_state(struct vocab *states, uint32_t state)
{
    char name[32];
    unsigned number = state;
    do
        snprintf(name, sizeof name, "?%u", number++);
    while (vocab_find(states, span_of(name)) != SYMBOL_UNKNOWN);
    vocab_remove(states, state);
    vocab_add(states, span_of(name));
}

void tagger_forget_text(struct tagger *tagger, const struct secret *secret)
{
    for (uint32_t state = 0; state < vocab_count(tagger->states); state++)
        if (secret_in(secret, vocab_text(tagger->states, state)))
            rename_state(tagger->states, state);
    recount_words(tagger, secret, NULL);
}

void tagger_fade(struct tagger *tagger, struct rng *rng)
{
    recount_words(tagger, NULL, rng);
    measures_halve(&tagger->measures);
    ARRAY_EACH (row, tagger->moves)
        ARRAY_EACH (count, *row)
            *count = halve(*count, rng);
}

void tagger_merge(struct tagger *into, const struct tagger *from)
{
    drop_answers(into);
    uint32_t *places = mem_new(from->moves.count, sizeof *places);
    for (uint32_t i = 0; i < vocab_count(from->states); i++) {
        uint32_t state = add_state(into, vocab_text(from->states, i));
        places[place_of(i)] = place_of(state);
        measures_merge(&into->measures, state, &from->measures, i);
    }
    for (size_t i = 0; i < from->moves.count; i++)
        for (size_t j = 0; j < from->moves.items[i].count; j++)
            add_moves(into, places[i], places[j], from->moves.items[i].items[j]);
    const struct crosstab *words = &from->lexicon.words;
    for (symbol_id id = 0; id < words->rows.count; id++)
        for (const struct crosstab_cell *cell = crosstab_first(words, id); cell;
             cell = crosstab_next(words, cell))
            lexicon_add(&into->lexicon, vocab_text(words->keys, id),
                        places[place_of(cell->state)] - 1, cell->count);
    free(places);
}

static size_t counts_bytes(const struct tagger *tagger)
{
    return sizeof *tagger + vocab_bytes(tagger->states) + lexicon_bytes(&tagger->lexicon) +
           ARRAY_BYTES(tagger->moves) + tagger->move_bytes + measures_bytes(&tagger->measures);
}

size_t tagger_bytes(const struct tagger *tagger)
{
    return counts_bytes(tagger) + (tagger->chain ? hmm_bytes(tagger->chain) : 0) +
           (tagger->table ? hmm_table_bytes(tagger->table) : 0);
}

// Any array may double, a pair may bring a new word with all its clues, and new states may
// lengthen every row of transitions.
size_t tagger_growth(const struct tagger *tagger, size_t pairs, size_t text_bytes)
{
    enum { PAIR_BYTES = 1024 };
    size_t places = MIN(tagger->moves.count + pairs, MAX_STATES + 1);
    return counts_bytes(tagger) + pairs * PAIR_BYTES + 2 * text_bytes +
           2 * places * MIN(pairs, places) * sizeof(uint64_t);
}

void tagger_save(const struct tagger *tagger, struct writer *writer)
{
    write_uint(writer, tagger->lexicon.smooth);
    write_uint(writer, vocab_count(tagger->states));
    for (uint32_t i = 0; i < vocab_count(tagger->states); i++)
        write_span(writer, vocab_text(tagger->states, i));
    ARRAY_EACH (row, tagger->moves) {
        write_uint(writer, row->count);
        ARRAY_EACH (count, *row)
            write_uint(writer, *count);
    }
    lexicon_save(&tagger->lexicon, writer);
    if (tagger->measures.family)
        measures_save(&tagger->measures, writer);
}

struct tagger *tagger_load(struct reader *reader)
{
    struct tagger *tagger = tagger_new(read_bool(reader));
    uint32_t states = read_below(reader, MAX_STATES + 1);
    for (uint32_t i = 0; i < states && !reader->failed; i++) {
        struct span name = read_span(reader);
        reader_require(reader, name.size <= MAX_SYMBOL_BYTES && add_state(tagger, name) == i);
    }
    for (size_t from = 0; from < tagger->moves.count; from++) {
        uint32_t length = read_below(reader, tagger->moves.count + 1);
        for (uint32_t to = 0; to < length; to++) {
            uint64_t count = read_uint(reader);
            if (reader_require(reader, count < MAX_TOKENS))
                add_moves(tagger, from, to, count);
        }
    }
    lexicon_load(&tagger->lexicon, reader);
    return tagger;
}

void tagger_load_numbers(struct tagger *tagger, struct reader *reader)
{
    measures_load(&tagger->measures, reader);
}
