// What `nextsym type` offers: each symbol as Tab would write it.
#pragma once

#include "client/lib/reply_value.h"
#include "common/base/choices.h"
#include "common/base/vocab.h"

// The symbols of a reply of `predict`, numbered in their order. Under `words` they take the
// capitals of what was typed, and those that then look alike are one. The caller frees it.
struct vocab *suggestions_of(const nextsym_value *prediction, enum tokens tokens);
