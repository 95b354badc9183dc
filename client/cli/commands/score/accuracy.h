#pragma once

#include "client/cli/cli.h"

// Decodes labelled input, and reports how well the states match the labels.
bool score_accuracy(struct cli *cli);
