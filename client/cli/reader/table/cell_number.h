// The number in a cell, whose decimal mark may be a point or a comma.
#pragma once

#include "common/base/span.h"

enum decimal_mark { MARK_POINT, MARK_COMMA, MARK_COUNT };

// What a cell is with each mark, while the other groups thousands. NaN where it is no number.
struct number_readings {
    double with[MARK_COUNT];
};

struct number_readings cell_number(struct span cell);
// Whether it is empty, or a usual word for a missing value.
bool cell_is_missing(struct span cell);
