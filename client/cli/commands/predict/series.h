// The latest values of the numbers in --train, from which a prediction goes on.
#pragma once

#include "client/cli/feed/feed_options.h"

// Zeroed, it is empty.
struct series {
    double_array latest; // `width` for each observation
    size_t width;
    uint64_t sequences; // that have begun
    bool open;
};

// For `model_find_with`. They do nothing unless the model is one of numbers.
struct feed series_hooks(struct series *series);
void series_put_context(const struct series *series, struct map *request);
void series_free(struct series *series);
