// A chain as a Graphviz graph.
#pragma once

#include "client/cli/output/output.h"

// Draws the `stationary` states and the `edges` of a reply to `chain`.
void dot_draw(struct output *out, const nextsym_value *reply, size_t most_edges);
