#include <csv.h>
#include <inttypes.h>

#include "client/cli/reader/table/csv_header.h"
#include "client/cli/reader/table/row_syntax.h"
#include "common/text/charset.h"

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI, MOST_ROW_BYTES = 1 << 20 };

struct csv_rows {
    struct row_sink sink;
    struct csv_header header;
    struct csv_parser parser;
    ARRAY(bool) wanted; // for each cell of the header

    // The row at hand.
    uint64_t line;          // where it starts; 0 between rows
    size_t bytes;           // that were read for it
    byte_array text;        // of its wanted cells
    size_t *starts, *sizes; // in `text`, for each cell of the header
    size_t cells, filled;   // how many it has, and how many up to the last that is not empty
    bool differs;           // from the header
    bool ended;
};

static void *open_rows(struct row_sink sink)
{
    struct csv_rows *rows = NEW(struct csv_rows);
    rows->sink = sink;
    return rows;
}

static void close_rows(void *state)
{
    struct csv_rows *rows = state;
    csv_header_free(&rows->header);
    csv_free(&rows->parser);
    ARRAY_FREE(rows->wanted);
    ARRAY_FREE(rows->text);
    free(rows->starts);
    free(rows->sizes);
    free(rows);
}

static void begin_body(struct csv_rows *rows)
{
    const struct columns *columns = rows->sink.columns;
    size_t width = rows->header.ends.count;
    csv_begin(&rows->parser, rows->header.separator, STRICT);
    ARRAY_EXTEND(rows->wanted, width);
    rows->starts = mem_new(width, sizeof *rows->starts);
    rows->sizes = mem_new(width, sizeof *rows->sizes);
    for (size_t i = 0; i < columns->count; i++)
        if (columns->names[i])
            rows->wanted.items[rows->header.places[i]] = true;
}

static void begin_row(struct csv_rows *rows, uint64_t line)
{
    rows->line = line;
    rows->bytes = rows->text.count = rows->cells = rows->filled = 0;
    rows->differs = rows->ended = false;
}

static void take_cell(void *data, size_t size, void *context)
{
    struct csv_rows *rows = context;
    struct span cell = {data, size};
    size_t place = rows->cells++;
    if (size)
        rows->filled = rows->cells;
    if (place >= rows->wanted.count)
        return;
    if (!rows->differs)
        rows->differs = !span_equal(text_skip_mark(cell), csv_header_cell(&rows->header, place));
    if (!rows->wanted.items[place])
        return;
    rows->starts[place] = rows->text.count;
    rows->sizes[place] = size;
    bytes_append(&rows->text, cell);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct csv_rows *)context)->ended = true;
}

static bool parse_line(struct csv_rows *rows, struct span line)
{
    return csv_parse(&rows->parser, line.data, line.size, take_cell, end_row, rows) == line.size &&
           csv_parse(&rows->parser, "\n", 1, take_cell, end_row, rows);
}

// Many programs write a quote within a cell as it is. Such a row is plain enough if it has the
// header's width when quotes are taken as text, and no wanted cell was meant to be quoted.
static bool parse_without_quotes(struct csv_rows *rows, struct span line)
{
    csv_free(&rows->parser);
    csv_begin(&rows->parser, rows->header.separator, STRICT);
    csv_set_quote(&rows->parser, '\0');
    begin_row(rows, rows->line);
    bool plain = parse_line(rows, line) && rows->cells == rows->wanted.count;
    csv_set_quote(&rows->parser, '"');
    for (size_t place = 0; plain && place < rows->cells; place++) {
        const char *cell = rows->text.items + rows->starts[place];
        size_t size = rows->sizes[place];
        plain = !size || cell[0] != '"' || cell[size - 1] != '"';
    }
    return plain;
}

static bool refuse_quote(const struct csv_rows *rows, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "line %" PRIu64 " has a quote that is not closed, or not at the edge of its cell; "
                "put the cell in quotes, and double the quotes within it",
                rows->line);
}

// Files that were joined end to end repeat the header.
static bool hand_over(struct csv_rows *rows, struct status *status)
{
    const struct columns *columns = rows->sink.columns;
    if (rows->filled > rows->wanted.count)
        return FAIL(status, BAD_REQUEST,
                    "line %" PRIu64 " has %zu cells, but the header on line %" PRIu64
                    " has %zu; put a cell that holds the separator in quotes",
                    rows->line, rows->filled, rows->header.line, rows->wanted.count);
    // In a table of one column, "" is how a missing value is told from an empty line.
    bool is_row = rows->filled || (rows->cells == 1 && rows->wanted.count == 1);
    if (!is_row || !rows->differs)
        return true;
    struct span cells[MOST_COLUMNS];
    for (size_t i = 0; i < columns->count; i++) {
        size_t place = rows->header.places[i];
        cells[i] = place < rows->cells ? span_slice(bytes_span(&rows->text), rows->starts[place],
                                                    rows->sizes[place])
                                       : span_of("");
    }
    return rows->sink.take(rows->sink.context, cells, rows->line, status);
}

static bool read_header(struct csv_rows *rows, struct span line, uint64_t number,
                        struct status *status)
{
    struct csv_header *header = &rows->header;
    if (!csv_header_try(header, rows->sink.columns, line, number, status))
        return false;
    if (header->found)
        begin_body(rows);
    return header->found || !header->line || number < MOST_TITLE_LINES ||
           csv_header_refuse(header, rows->sink.columns, status);
}

static bool read_line(void *state, struct span line, uint64_t number, struct status *status)
{
    struct csv_rows *rows = state;
    if (!rows->header.found)
        return read_header(rows, line, number, status);
    if (!rows->line)
        begin_row(rows, number);
    rows->bytes += line.size + 1;
    if (!parse_line(rows, line) && !(rows->line == number && parse_without_quotes(rows, line)))
        return refuse_quote(rows, status);
    if (!rows->ended && (rows->cells || rows->line < number || memchr(line.data, '"', line.size)))
        return rows->bytes <= MOST_ROW_BYTES || refuse_quote(rows, status);
    bool ok = hand_over(rows, status);
    rows->line = 0;
    return ok;
}

static bool finish(void *state, struct status *status)
{
    const struct csv_rows *rows = state;
    if (!rows->header.found && rows->header.line)
        return csv_header_refuse(&rows->header, rows->sink.columns, status);
    return !rows->line || refuse_quote(rows, status);
}

const struct row_syntax csv_syntax = {open_rows, read_line, finish, close_rows};
