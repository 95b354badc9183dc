// Reads the numbers of one column, whose other cells settle what 1,234 and 1.234 mean.
#pragma once

#include <stdint.h>

#include "client/cli/reader/table/cell_number.h"
#include "common/base/mem.h"
#include "common/base/quote.h"
#include "common/base/status.h"

struct doubtful_value {
    size_t index;
    double with_comma;
};

// Zeroed, it has read nothing.
struct value_column {
    uint64_t shown[MARK_COUNT];            // the line of a cell that can only have this mark, or 0
    ARRAY(struct doubtful_value) doubtful; // which are read with a point so far
    uint64_t comma_line;                   // of the first of those that has a comma, or 0
    struct quoted comma_cell;
};

// Appends the cell's number to `values`, or NaN if it is missing.
bool value_column_read(struct value_column *column, struct span cell, uint64_t line,
                       double_array *values, struct status *status);
// Corrects the values that were in doubt. Fails if the column does not show what its commas are.
bool value_column_settle(struct value_column *column, double_array *values, struct status *status);
void value_column_free(struct value_column *column);
