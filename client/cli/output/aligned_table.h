// Rows lined up for a terminal. Columns only widen, so rows that come later still fit.
#pragma once

#include "client/cli/output/style.h"
#include "common/base/mem.h"

struct table_cell {
    size_t size; // of its bytes in `text`
    size_t width;
    enum style style;
    bool number, last; // in its row
};

struct table_column {
    byte_array head;
    size_t width;
    bool number;
};

// Zeroed, it is empty.
struct aligned_table {
    byte_array text;
    ARRAY(struct table_cell) cells;
    ARRAY(struct table_column) columns;
    size_t column; // of the next cell
    bool headed;
};

void aligned_table_free(struct aligned_table *table);
// `text` is escaped already.
void aligned_table_add(struct aligned_table *table, const char *key, struct span text,
                       enum style style, bool number);
void aligned_table_end_row(struct aligned_table *table);
// Moves the rows, all of which have ended, to `out`.
void aligned_table_render(struct aligned_table *table, bool colour, byte_array *out);
