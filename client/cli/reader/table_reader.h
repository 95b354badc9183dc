// Event tables: CSV, TSV and JSON Lines, where the rows of one key are a sequence.
#pragma once

#include "client/cli/output/output.h"
#include "client/cli/reader/reader.h"
#include "client/cli/reader/table/columns.h"

struct table_plan {
    struct columns columns;
    size_t files;    // a key's sequence runs through all of them
    bool live;       // rows go out as they come, rather than by key after the last file
    bool gathers;    // but many that come in one burst, up to the end, go out as a file's do
    bool by_key;     // even those that are grouped go to the stream's open sequences
    bool timed;      // records get their times
    bool leave_open; // the end of the input ends no sequence
};

// Free it with `format_free`.
struct input_format *table_format_new(const struct table_plan *plan, struct output *out);
