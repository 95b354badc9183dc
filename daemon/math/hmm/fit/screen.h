// Makes numbers safe for maximum likelihood, which has no defence against a wild value or a
// repeated one: the first takes over a state, and the second shrinks one to nothing.
#pragma once

#include <stddef.h>

// Makes the lone, wild values in one column of `length` vectors missing, and adds to `outliers` how
// many they were. Returns the least variance that the column can show.
double screen_column(double *column, size_t length, size_t width, size_t *outliers);
