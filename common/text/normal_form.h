// How each kind of tokenizer spells a symbol.
#pragma once

#include "common/base/choices.h"
#include "common/base/status.h"
#include "common/text/token_list.h"

// A symbol or prefix that came whole, as this kind would spell it: NFC, except under `bytes` or if
// it is not UTF-8, with plain spaces under `chars` and `lines`. The result is `symbol` itself, or
// is kept in the storage of `list`.
struct span symbol_normalise(enum tokens kind, struct span symbol, struct token_list *list);
// Whether a normalised symbol can be one of this kind: not empty or too long, and a single byte or
// character under `bytes` or `chars`.
bool symbol_check(enum tokens kind, struct span symbol, struct status *status);
