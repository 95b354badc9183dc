// Numbers byte strings, densely from 0. A string keeps its number until it is removed; the
// number is then given out again.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"

struct vocab;

struct vocab *vocab_new(void);
struct vocab *vocab_copy(const struct vocab *vocab);
void vocab_free(struct vocab *vocab);

// SYMBOL_UNKNOWN if absent.
symbol_id vocab_find(const struct vocab *vocab, struct span text);
// Finds or adds. `text` must not point into this vocabulary.
symbol_id vocab_add(struct vocab *vocab, struct span text);
// `vocab_add` of each text if `add`, else `vocab_find`, but faster. One whose `data` is NULL gets
// SYMBOL_END.
void vocab_number(struct vocab *vocab, const struct span *texts, size_t count, bool add,
                  symbol_id *ids);
// Wipes the text too.
void vocab_remove(struct vocab *vocab, symbol_id id);

bool vocab_has(const struct vocab *vocab, symbol_id id);
// Valid until the next change; empty for a number not in use.
struct span vocab_text(const struct vocab *vocab, symbol_id id);
uint32_t vocab_count(const struct vocab *vocab);
// Every number in use is below this.
uint32_t vocab_limit(const struct vocab *vocab);
size_t vocab_bytes(const struct vocab *vocab);
// The most by which adding this many strings, of this many bytes in all, can raise `vocab_bytes`.
size_t vocab_growth(const struct vocab *vocab, size_t strings, size_t text_bytes);

void vocab_save(const struct vocab *vocab, struct writer *writer);
// Like every loader here, it returns an object that is safe to free even if the reader failed.
struct vocab *vocab_load(struct reader *reader);
