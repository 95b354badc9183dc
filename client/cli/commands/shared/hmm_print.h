// Printing a model's HMM.
#pragma once

#include "client/cli/cli.h"

// As JSON, or on a terminal as a row for each state.
bool parameters_print(struct cli *cli);
