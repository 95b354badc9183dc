// Finds the sequences in a history that are too unlike the rest to be trusted as normal.
#pragma once

#include "common/base/symbol.h"

// Some sequences that all have the same set of events.
struct variant {
    id_array events; // in rising order
    double count;
    // Set by `variants_screen`.
    bool doubtful;
    symbol_id telling; // if so, the rare event that it has, or the common one that it lacks
    bool lacks;
};

// Marks those with an event that few have, or without one that few lack. Events are under `limit`.
void variants_screen(struct variant *variants, size_t count, symbol_id limit);
