// Input that is worked on as a whole, with each distinct symbol held once.
#pragma once

#include "common/base/vocab.h"
#include "common/text/tokenizer.h"
#include "daemon/model/values.h"

// Zeroed, it is empty.
struct corpus {
    struct vocab *symbols; // numbered by first appearance; NULL until something is added
    id_array ids;
    ARRAY(size_t) ends; // where each sequence stops; none is empty
    // Numbers: `width` for each of `ids`, all of which are the empty symbol. The width is 0 while
    // all are missing.
    double_array values;
    uint32_t width;
    // For a fit alone, where each sequence's letters are. `ids` then has the symbol of each code.
    ARRAY(const char *) letters;
};

// Adds a whole sequence of ASCII letters, where NUL is missing, to a corpus that has only such.
// They are borrowed, since a chromosome would take four times the memory as `ids`.
void corpus_borrow_letters(struct corpus *corpus, struct span letters);
size_t corpus_length(const struct corpus *corpus);

void corpus_add_tokens(struct corpus *corpus, const struct token *tokens, size_t count);
// Adds `count` vectors, of the corpus's width unless one of the two is 0.
void corpus_add_values(struct corpus *corpus, const double *values, size_t count, uint32_t width);
// The same, but an empty corpus takes the array itself, and leaves it empty.
void corpus_take_values(struct corpus *corpus, double_array *values, size_t count, uint32_t width);
// The same for tokens that are vectors, and ends.
void corpus_add_vectors(struct corpus *corpus, const struct token *tokens, size_t count);
// Ends the sequence, unless it is empty.
void corpus_end(struct corpus *corpus);
// A borrowed view of what follows the last end, which is not to be freed.
struct corpus corpus_last(const struct corpus *corpus);
uint32_t corpus_distinct(const struct corpus *corpus);
// The number of each distinct symbol in another vocabulary, for free().
symbol_id *corpus_find_in(const struct corpus *corpus, const struct vocab *vocab);
void corpus_free(struct corpus *corpus);
