// Finds the header of a CSV or TSV file, which also shows what separates its cells.
#pragma once

#include "client/cli/reader/table/columns.h"

// Zeroed, it has seen no line.
struct csv_header {
    bool found;
    unsigned char separator;
    byte_array text;             // of its cells, end to end
    ARRAY(size_t) ends;          // of each cell in `text`
    size_t places[MOST_COLUMNS]; // of the wanted columns among its cells

    // Until it is found, the above is the line that came nearest.
    size_t matches;
    uint64_t line;
};

struct csv_parser;

// Sets up a parser as all of a table is read.
void csv_begin(struct csv_parser *parser, unsigned char separator, unsigned char options);

// Tries the next line. Fails if a wanted name is there twice.
bool csv_header_try(struct csv_header *header, const struct columns *columns, struct span line,
                    uint64_t number, struct status *status);
// Names a column that the nearest line lacks. Always false.
bool csv_header_refuse(const struct csv_header *header, const struct columns *columns,
                       struct status *status);
struct span csv_header_cell(const struct csv_header *header, size_t place);
void csv_header_free(struct csv_header *header);
