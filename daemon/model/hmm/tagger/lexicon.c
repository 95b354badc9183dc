#include "hmm/tagger/lexicon.h"

#include "bounds.h"
#include "hmm/tagger/spelling.h"

// How many words' worth of trust a clue must outweigh to overrule the vaguer ones.
static const double SUFFIX_PRIOR = 10, LOWER_CASE_PRIOR = 1;
// The count that a guess adds to each word. Summed over the known words, each clue and the
// prior give a state at most its `types` + 1, so this keeps them within what it holds back.
static const double GUESS_COUNT = 1.0 / (MAX_CLUES + 2);
// A word seen this often speaks for itself.
enum { FAMILIAR_COUNT = 32 };

void lexicon_init(struct lexicon *lexicon, bool smooth, uint32_t states)
{
    *lexicon = (struct lexicon){.smooth = smooth};
    tally_init(&lexicon->words);
    tally_init(&lexicon->clues);
    ARRAY_EXTEND(lexicon->states, states);
}

void lexicon_release(struct lexicon *lexicon)
{
    tally_release(&lexicon->words);
    tally_release(&lexicon->clues);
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

void lexicon_add(struct lexicon *lexicon, struct span word, uint32_t state, uint64_t count)
{
    lexicon->states.items[state].tokens += count;
    if (!count || !tally_add(&lexicon->words, word, state, count))
        return;
    lexicon->states.items[state].types++;
    if (!lexicon->smooth)
        return;
    struct clues clues = spelling_clues(word);
    for (uint32_t i = 0; i < clues.count; i++)
        tally_add(&lexicon->clues, clue_key(&clues.hashes[i]), state, 1);
}

// Shares `weight` out by what the clues say, q = (n(clue, state) + prior * vaguer q) / (n(clue) +
// prior), unrolled from the most telling. Returns the weight that they leave.
static double guess_from_spelling(const struct tally *seen, struct span word, double weight,
                                  double *row)
{
    struct clues clues = spelling_clues(word);
    for (uint32_t i = clues.count; i--;) {
        symbol_id clue = vocab_find(seen->keys, clue_key(&clues.hashes[i]));
        if (clue == SYMBOL_UNKNOWN)
            continue;
        double prior = i == clues.count - 1 ? LOWER_CASE_PRIOR : SUFFIX_PRIOR;
        weight /= (double)seen->rows.items[clue].total + prior;
        TALLY_EACH(cell, seen, clue)
        row[cell->state] += weight * (double)cell->count;
        weight *= prior;
    }
    return weight;
}

// As in Witten-Bell smoothing, a state holds back one count for each distinct word.
static void smooth_counts(const struct lexicon *lexicon, double unshared, double *row)
{
    size_t pairs = lexicon->words.cells.count - 1;
    double share = unshared / (double)(pairs + lexicon->states.count);
    for (size_t i = 0; i < lexicon->states.count; i++) {
        double held_back = (double)lexicon->states.items[i].types + 1;
        row[i] =
            (row[i] + share * held_back) / ((double)lexicon->states.items[i].tokens + held_back);
    }
}

void lexicon_emission(const struct lexicon *lexicon, struct span word, double *row)
{
    memset(row, 0, lexicon->states.count * sizeof *row);
    symbol_id id = vocab_find(lexicon->words.keys, word);
    if (id != SYMBOL_UNKNOWN)
        TALLY_EACH(cell, &lexicon->words, id)
    row[cell->state] = (double)cell->count;

    if (!lexicon->smooth)
        for (size_t i = 0; i < lexicon->states.count; i++)
            row[i] /= (double)MAX(lexicon->states.items[i].tokens, 1);
    else if (id != SYMBOL_UNKNOWN && lexicon->words.rows.items[id].total >= FAMILIAR_COUNT)
        smooth_counts(lexicon, GUESS_COUNT, row);
    else
        smooth_counts(lexicon, guess_from_spelling(&lexicon->clues, word, GUESS_COUNT, row), row);
}

size_t lexicon_bytes(const struct lexicon *lexicon)
{
    return tally_bytes(&lexicon->words) + tally_bytes(&lexicon->clues) +
           ARRAY_BYTES(lexicon->states);
}

// Each word, then its counts and their states, and a count of 0.
void lexicon_save(const struct lexicon *lexicon, struct writer *writer)
{
    const struct tally *words = &lexicon->words;
    write_uint(writer, words->rows.count);
    for (symbol_id id = 0; id < words->rows.count; id++) {
        write_span(writer, vocab_text(words->keys, id));
        TALLY_EACH(cell, words, id)
        {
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
