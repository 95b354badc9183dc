// Finds long strings that look drawn at random, as keys and tokens are.
#pragma once

#include "common/base/span.h"

enum randomness {
    RANDOM_NOTHING,
    RANDOM_DIGEST, // only of the kind that names a commit, an image or a file's content
    RANDOM_TEXT,
};

enum randomness randomness_of(struct span text);
