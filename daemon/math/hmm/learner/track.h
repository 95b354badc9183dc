// The part of a sequence that has not been handed to the learner yet.
#pragma once

#include "daemon/math/hmm/learner.h"

struct track {
    id_array held;         // at most a window
    double_array numbers;  // a vector for each of those
    uint64_t handed_up_to; // the history's `written` after its last piece; 0 before the first
};
