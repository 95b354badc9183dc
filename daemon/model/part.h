// A model is a list of parts. These are the operations that it runs on all of them alike.
#pragma once

#include "common/base/archive.h"
#include "common/base/rng.h"
#include "common/base/secret.h"
#include "common/base/symbol.h"

// An upper bound on some input.
struct amount {
    size_t symbols, new_symbols, text_bytes;
};

// Each function takes the part's state. One that would do nothing is NULL.
struct part_ops {
    const char *tag;  // of its stored section
    unsigned version; // of what `save` writes

    // Frees what the state holds. The model frees the state itself.
    void (*free)(void *state);
    // The symbols that the map drops leave no trace. The others keep their numbers.
    void (*prune)(void *state, struct symbol_map map);
    // Halves the weight of all that it has learned.
    void (*fade)(void *state, struct rng *rng);
    // Adds the same part of another model, whose symbols the map renumbers.
    void (*merge)(void *state, const void *other, struct symbol_map map);
    // Takes constant time.
    size_t (*bytes)(const void *state);
    // The most by which learning this much can raise `bytes`.
    size_t (*growth)(const void *state, struct amount amount);
    void (*save)(const void *state, struct writer *writer);
    // Into a new state, from any `reader->version` up to its own.
    void (*load)(void *state, struct reader *reader);
    // Drops each of its own texts for which `secret_in` holds, and what was learned from it. It
    // runs off the loop, before `prune` takes the secret's symbols. Afterwards all that `save`
    // gives to `write_span` is searched, and the `forget` fails if the secret is there: so store
    // users' text that way, each text whole.
    void (*forget)(void *state, const struct secret *secret);
};

struct part {
    const struct part_ops *ops;
    void *state;
};

typedef ARRAY(struct part) part_list;
