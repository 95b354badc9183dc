// The texts that a `forget` takes away, and the search for them in other text.
#pragma once

#include "common/base/mem.h"

struct secret;

// Copies the texts, and passes over empty ones. With `exact`, only an equal text holds one.
struct secret *secret_new(const struct span *texts, size_t count, bool exact);
// Accepts NULL.
void secret_free(struct secret *secret);

bool secret_is_exact(const struct secret *secret);
// Whether `text` holds any of its texts.
bool secret_in(const struct secret *secret, struct span text);
// The first of its texts within `bytes`, even if it is exact; empty if there is none.
struct span secret_find(const struct secret *secret, struct span bytes);
