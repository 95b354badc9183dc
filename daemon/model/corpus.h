// Input that is worked on as a whole, with each distinct symbol held once.
#pragma once

#include "common/base/vocab.h"
#include "common/text/tokenizer.h"

// Zeroed, it is empty.
struct corpus {
    struct vocab *symbols; // numbered by first appearance; NULL until something is added
    id_array ids;
    ARRAY(size_t) ends; // where each sequence stops; none is empty
};

void corpus_add_tokens(struct corpus *corpus, const struct token *tokens, size_t count);
// Ends the sequence, unless it is empty.
void corpus_end(struct corpus *corpus);
// A borrowed view of what follows the last end, which is not to be freed.
struct corpus corpus_last(const struct corpus *corpus);
uint32_t corpus_distinct(const struct corpus *corpus);
// The number of each distinct symbol in another vocabulary, for free().
symbol_id *corpus_find_in(const struct corpus *corpus, const struct vocab *vocab);
void corpus_free(struct corpus *corpus);
