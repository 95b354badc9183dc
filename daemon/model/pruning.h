// Taking counts and symbols out of a model and its streams.
#pragma once

#include "daemon/model/model.h"

// Halves the counts. Symbols left without one may lose their numbers.
void model_fade(struct model *model);
// Takes the symbols that the map drops out of all that holds symbols in their order.
void model_prune_buffers(struct model *model, struct symbol_map map);
// Removes the symbols that the map drops, which have no count, from the model and its streams.
void model_remove_symbols(struct model *model, struct symbol_map map);
