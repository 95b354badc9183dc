// A first pass over a file that a lasting model is about to learn. A fault is then found while
// nothing has been learned, and the command can simply be run again once it is mended.
#pragma once

#include "client/cli/cli.h"

// Passes whatever cannot be read twice.
bool preview_file(struct cli *cli, const char *path, bool labelled);
