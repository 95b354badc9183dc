// The columns that are wanted of a table, and how its rows are handed over.
#pragma once

#include <stdint.h>

#include "common/base/bounds.h"
#include "common/base/mem.h"
#include "common/base/status.h"

// What a column is for. A vector takes several from COLUMN_VALUE on.
enum {
    COLUMN_KEY,
    COLUMN_TIME,
    COLUMN_LABEL,
    COLUMN_SYMBOL,
    COLUMN_VALUE,
    MOST_COLUMNS = COLUMN_VALUE + MAX_WIDTH,
};

struct columns {
    const char *names[MOST_COLUMNS]; // NULL where none is wanted
    size_t count;                    // of the places that may be in use
    const char *missing;             // what a cell of values holds instead of being empty, or NULL
};

// Takes the rows of one file. A failure's message gets the file's name from the caller.
struct row_sink {
    const struct columns *columns;
    // There is a cell for each place, its own during the call. One that the row lacks is empty.
    bool (*take)(void *context, struct span *cells, uint64_t line, struct status *status);
    void *context;
};

// Whether a name in a file is the wanted one, in any letter case. `wanted` may be NULL.
bool column_is_named(struct span name, const char *wanted);
// Adds a name to a list for a message.
void column_list_add(byte_array *list, struct span name);
// Always false.
bool column_refuse_missing(const char *wanted, const byte_array *list, uint64_t line,
                           struct status *status);
