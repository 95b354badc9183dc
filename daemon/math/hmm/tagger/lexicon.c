#include "daemon/math/hmm/tagger/lexicon.h"

#include <math.h>

#include "common/base/bounds.h"
#include "daemon/math/hmm/tagger/spelling.h"

// The weight, in words, that the less specific clues keep against a more specific one.
static const double ENDING_PRIOR = 6, PREFIX_PRIOR = 3, LOWER_CASE_PRIOR = 0.5;
// A pair counts once for its clues, but up to this often for its lower-case form.
enum { LOWER_CASE_COUNTS = 4 };
// The count that a guess adds to each word. Summed over the known words, each clue and the prior
// give a state at most its `types` + 1 for each time that a pair counts. So this keeps the guesses
// within what the state holds back, and no pass over the words is needed to normalise them.
static const double GUESS_COUNT = 1.0 / (MAX_ENDINGS + LOWER_CASE_COUNTS + 2);
// A word seen this often needs no guess from its spelling.
enum { FAMILIAR_COUNT = 32 };

void lexicon_init(struct lexicon *lexicon, bool smooth, uint32_t states)
{
    *lexicon = (struct lexicon){.smooth = smooth};
    crosstab_init(&lexicon->words);
    crosstab_init(&lexicon->clues);
    ARRAY_EXTEND(lexicon->states, states);
}

void lexicon_release(struct lexicon *lexicon)
{
    crosstab_release(&lexicon->words);
    crosstab_release(&lexicon->clues);
    ARRAY_FREE(lexicon->states);
}

void lexicon_add_state(struct lexicon *lexicon)
{
    ARRAY_PUSH(lexicon->states, (struct state_use){0});
}

static struct span clue_key(const uint64_t *hash)
{
    return (struct span){(const char *)hash, sizeof *hash};
}

static void count_clues(struct crosstab *seen, struct span word, uint32_t state, uint64_t before,
                        uint64_t added)
{
    struct clues clues = spelling_clues(word);
    crosstab_add(seen, clue_key(&clues.lower_case), state, MIN(added, LOWER_CASE_COUNTS - before));
    if (before)
        return;
    crosstab_add(seen, clue_key(&clues.prefix), state, 1);
    for (uint32_t i = 0; i < clues.ending_count; i++)
        crosstab_add(seen, clue_key(&clues.endings[i]), state, 1);
}

void lexicon_add(struct lexicon *lexicon, struct span word, uint32_t state, uint64_t count)
{
    if (!count)
        return;
    uint64_t before = crosstab_add(&lexicon->words, word, state, count);
    lexicon->states.items[state].tokens += count;
    lexicon->states.items[state].types += before == 0;
    if (lexicon->smooth && before < LOWER_CASE_COUNTS)
        count_clues(&lexicon->clues, word, state, before, count);
}

// As in Witten-Bell smoothing, a state holds back one count for each distinct word.
static double held_back(const struct lexicon *lexicon, size_t state)
{
    return (double)lexicon->states.items[state].types + 1;
}

// Shares `weight` out by P(state) for a word about which nothing is known.
static void share_by_prior(const struct lexicon *lexicon, double weight, double *row)
{
    size_t pairs = lexicon->words.cells.count - 1;
    weight /= (double)(pairs + lexicon->states.count);
    for (size_t i = 0; i < lexicon->states.count; i++)
        row[i] += weight * held_back(lexicon, i);
}

// One level of q(state) = (n(clue, state) + prior * less specific q(state)) / (n(clue) + prior).
// Shares out the clue's part of `weight`, and returns what is left for the less specific ones.
static double share_by_clue(const struct lexicon *lexicon, uint64_t hash, double prior,
                            double weight, double *row)
{
    symbol_id clue = vocab_find(lexicon->clues.keys, clue_key(&hash));
    if (clue == SYMBOL_UNKNOWN)
        return weight;
    weight /= (double)lexicon->clues.rows.items[clue].total + prior;
    for (const struct crosstab_cell *cell = crosstab_first(&lexicon->clues, clue); cell;
         cell = crosstab_next(&lexicon->clues, cell))
        row[cell->state] += weight * (double)cell->count;
    return weight * prior;
}

static void share_by_endings(const struct lexicon *lexicon, const struct clues *clues,
                             double weight, double *row)
{
    for (uint32_t i = clues->ending_count; i--;)
        weight = share_by_clue(lexicon, clues->endings[i], ENDING_PRIOR, weight, row);
    share_by_prior(lexicon, weight, row);
}

// The prefix is separate evidence, not a refinement of the suffix, so its odds multiply, at half
// strength.
static void share_by_both_ends(const struct lexicon *lexicon, const struct clues *clues,
                               double weight, double *row)
{
    size_t states = lexicon->states.count;
    double guess[MAX_STATES], by_prefix[MAX_STATES], total = 0;
    memset(guess, 0, states * sizeof *guess);
    memset(by_prefix, 0, states * sizeof *by_prefix);
    share_by_endings(lexicon, clues, 1, guess);
    double left = share_by_clue(lexicon, clues->prefix, PREFIX_PRIOR, 1, by_prefix);
    share_by_prior(lexicon, left, by_prefix);
    for (size_t i = 0; i < states; i++)
        total += guess[i] *= sqrt(by_prefix[i] / held_back(lexicon, i));
    for (size_t i = 0; i < states; i++)
        row[i] += weight * guess[i] / total;
}

static void add_guess(const struct lexicon *lexicon, struct span word, uint64_t count, double *row)
{
    if (count >= FAMILIAR_COUNT) {
        share_by_prior(lexicon, GUESS_COUNT, row);
        return;
    }
    struct clues clues = spelling_clues(word);
    double left = share_by_clue(lexicon, clues.lower_case, LOWER_CASE_PRIOR, GUESS_COUNT, row);
    if (count)
        share_by_endings(lexicon, &clues, left, row);
    else
        share_by_both_ends(lexicon, &clues, left, row);
}

void lexicon_emission(const struct lexicon *lexicon, struct span word, double *row)
{
    memset(row, 0, lexicon->states.count * sizeof *row);
    symbol_id id = vocab_find(lexicon->words.keys, word);
    for (const struct crosstab_cell *cell = crosstab_first(&lexicon->words, id); cell;
         cell = crosstab_next(&lexicon->words, cell))
        row[cell->state] = (double)cell->count;
    if (lexicon->smooth)
        add_guess(lexicon, word, id == SYMBOL_UNKNOWN ? 0 : lexicon->words.rows.items[id].total,
                  row);
    for (size_t i = 0; i < lexicon->states.count; i++) {
        double tokens = (double)lexicon->states.items[i].tokens;
        row[i] /= lexicon->smooth ? tokens + held_back(lexicon, i) : MAX(tokens, 1);
    }
}

size_t lexicon_bytes(const struct lexicon *lexicon)
{
    return crosstab_bytes(&lexicon->words) + crosstab_bytes(&lexicon->clues) +
           ARRAY_BYTES(lexicon->states);
}

// Each word, then its counts and their states, and a count of 0.
void lexicon_save(const struct lexicon *lexicon, struct writer *writer)
{
    const struct crosstab *words = &lexicon->words;
    write_uint(writer, words->rows.count);
    for (symbol_id id = 0; id < words->rows.count; id++) {
        write_span(writer, vocab_text(words->keys, id));
        for (const struct crosstab_cell *cell = crosstab_first(words, id); cell;
             cell = crosstab_next(words, cell)) {
            write_uint(writer, cell->count);
            write_uint(writer, cell->state);
        }
        write_uint(writer, 0);
    }
}

void lexicon_load(struct lexicon *lexicon, struct reader *reader)
{
    for (size_t left = read_count(reader, 2); left && !reader->failed; left--) {
        struct span word = read_span(reader);
        for (uint64_t count; (count = read_uint(reader));) {
            uint32_t state = read_below(reader, lexicon->states.count);
            if (!reader->failed &&
                reader_require(reader,
                               word.size <= MAX_SYMBOL_BYTES &&
                                   count < MAX_TOKENS - lexicon->states.items[state].tokens))
                lexicon_add(lexicon, word, state, count);
        }
    }
}
