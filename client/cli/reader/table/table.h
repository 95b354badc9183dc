// Reads the text of tables into rows: finds each file's syntax, and checks and numbers the cells.
#pragma once

#include "client/cli/output/output.h"
#include "client/cli/reader/table/event_rows.h"
#include "client/cli/reader/table/row_syntax.h"
#include "client/cli/reader/table/value_column.h"

struct table {
    struct columns columns;
    struct output *out; // for notes
    struct event_rows rows;
    struct time_column times;
    struct value_column *values; // one for each column of them
    // The keys of the latest rows. Numbering many at once is much faster when there are millions.
    byte_array key_text;
    ARRAY(struct span) new_keys;
    uint32_t files; // that have ended

    // Of the file at hand.
    const char *name;
    const struct row_syntax *syntax; // NULL until a line shows it
    void *syntax_state;
    bool after_return; // the text so far ends in a carriage return
    uint64_t used, skipped, first_skipped;
    size_t first_empty; // the column for which that row was skipped
};

void table_init(struct table *table, const struct columns *columns, struct output *out);
// Adds the rows in whole lines of a file, the first of which has this number.
bool table_read(struct table *table, const char *name, struct span text, uint64_t line,
                struct status *status);
// Makes the values of the rows so far final.
bool table_settle_values(struct table *table, struct status *status);
// Notes the rows that were skipped.
bool table_end_file(struct table *table, struct status *status);
void table_free(struct table *table);
