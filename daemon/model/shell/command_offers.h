// Shell commands to offer from a `lines` model: those that it knows, and new ones that are made up
// a word at a time. docs/shell.md gives the method.
#pragma once

#include "daemon/model/predictor/predictor.h"

typedef ARRAY(byte_array) suggestion_array;

// At most `k` that go on from the conditioning's prefix, the best first. None holds a secret or a
// control character, or has a word from a line that does. `place` is 0 if it is not known.
suggestion_array suggestions_for(const struct conditioning *conditioning, uint32_t place, size_t k);
void suggestions_free(suggestion_array *suggestions);
