// Turns text, cut at any byte, into symbols and the ends of sequences.
#pragma once

#include "common/base/archive.h"
#include "common/text/normal_form.h"

struct tokenizer;

// Any kind but TOKENS_LOG, whose templates belong to a model.
struct tokenizer *tokenizer_new(enum tokens kind);
struct tokenizer *tokenizer_copy(const struct tokenizer *tokenizer);
void tokenizer_free(struct tokenizer *tokenizer);

// Whether `text` may follow once `erase` held characters are taken back, and then the end of input
// if `last`. Refuses, naming the line, bad UTF-8 (where the kind does), UTF-16, and a symbol past
// MAX_SYMBOL_BYTES. Changes nothing.
bool tokenizer_check(const struct tokenizer *tokenizer, size_t erase, struct span text, bool last,
                     struct status *status);
// Appends each symbol as soon as it is certain, and holds the rest. Safe on unchecked text, in
// which it drops symbols that are too long.
void tokenizer_feed(struct tokenizer *tokenizer, struct span text, struct token_list *out);
// Appends what is held as if the input stopped here, but adds no end of sequence for that. A
// fresh input may follow; lines go on being counted.
void tokenizer_flush(struct tokenizer *tokenizer, struct token_list *out);
// Notes that the sequence has symbols from elsewhere, or from before a flush, so that the text
// that follows can end it without adding one.
void tokenizer_continue(struct tokenizer *tokenizer);
// Takes back up to `characters` held characters, as NFC counts them, and returns how many it took.
size_t tokenizer_erase(struct tokenizer *tokenizer, size_t characters);

// What a prediction should make of the held text: appends the symbols and ends that it most
// likely completes, and returns the symbol begun after them, in NFC and valid as tokens are.
struct span tokenizer_peek(const struct tokenizer *tokenizer, struct token_list *out);
// Valid until the next change.
struct span tokenizer_held(const struct tokenizer *tokenizer);

size_t tokenizer_bytes(const struct tokenizer *tokenizer);
void tokenizer_save(const struct tokenizer *tokenizer, struct writer *writer);
struct tokenizer *tokenizer_load(struct reader *reader, enum tokens kind);

// Appends symbols to `text` as a person would write them, for any kind.
void symbols_join(enum tokens kind, const struct span *symbols, size_t count, byte_array *text);
