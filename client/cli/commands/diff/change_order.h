// Puts the most telling changes first.
#pragma once

#include "client/cli/commands/diff/changes.h"

// Scores and sorts them.
void changes_rank(const struct comparison *comparison, change_array *changes);
