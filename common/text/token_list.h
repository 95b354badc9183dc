// Symbols and the ends of sequences, as a tokenizer gives them.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

struct token {
    const char *text; // NULL for the end of a sequence, which never follows another or comes first
    uint32_t size;
    uint32_t line; // where it starts, from 1, modulo 2^32
};

// Zeroed, it is empty. Its tokens point into the text that was fed, or into `storage`, and stay
// valid as more are added.
struct token_list {
    ARRAY(struct token) tokens;
    ARRAY(char *) storage;
};

void token_list_clear(struct token_list *list);
void token_list_free(struct token_list *list);

static inline struct span token_text(struct token token)
{
    return (struct span){token.text, token.size};
}
