// A request's symbols or text, checked and turned into tokens. Safe on any thread.
#pragma once

#include "common/base/vocab.h"
#include "common/text/tokenizer.h"
#include "proto/codec/unpack.h"

// No symbol is empty, so an empty token stands for a missing observation.
static inline bool token_is_missing(struct token token)
{
    return token.text && token.size == 0;
}

struct input_rules {
    enum tokens kind;
    const char *field; // for messages
    bool missing;      // whether nil is allowed
};

// Appends the items of an array of symbols.
bool input_from_array(struct input_rules rules, const msgpack_object *array, struct token_list *out,
                      struct status *status);
// Appends the symbols and ends of a whole text. Not for TOKENS_LOG.
bool input_from_text(enum tokens kind, struct span text, struct token_list *out,
                     struct status *status);
// Fills an empty list with one of the array's labels for each of the symbols, and an end for each
// end among them.
bool input_labels(const msgpack_object *array, const struct token_list *symbols,
                  struct token_list *out, struct status *status);

// Input that is worked on as a whole, with each distinct symbol held once. Zeroed, it is empty.
struct corpus {
    struct vocab *symbols; // numbered by first appearance; NULL until something is added
    id_array ids;
    ARRAY(size_t) ends; // where each sequence stops; none is empty
    struct shortcut *shortcuts;
};

void corpus_add_tokens(struct corpus *corpus, const struct token *tokens, size_t count);
// These two take constant memory beside the corpus. Text is not for TOKENS_LOG.
bool corpus_add_array(struct corpus *corpus, struct input_rules rules, const msgpack_object *array,
                      struct status *status);
// With `prefix`, the text stops as that of a stream may, and the symbol begun goes there.
bool corpus_add_text(struct corpus *corpus, enum tokens kind, struct span text, byte_array *prefix,
                     struct status *status);
// Ends the sequence, unless it is empty.
void corpus_end(struct corpus *corpus);
// A borrowed view of what follows the last end, which is not to be freed.
struct corpus corpus_last(const struct corpus *corpus);
uint32_t corpus_distinct(const struct corpus *corpus);
// The number of each distinct symbol in another vocabulary, for free().
symbol_id *corpus_find_in(const struct corpus *corpus, const struct vocab *vocab);
void corpus_free(struct corpus *corpus);
