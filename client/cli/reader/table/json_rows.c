#include <inttypes.h>

#include "client/cli/reader/lines.h"
#include "client/cli/reader/table/row_syntax.h"
#include "common/logs/field_scan.h"

enum { CACHED_PATHS = 256, SEARCHED_ROWS = 10000 };

// Which wanted columns a field is, since comparing names in any case is slow.
struct known_path {
    uint64_t hash;
    ARRAY(size_t) columns;
};

struct json_rows {
    struct row_sink sink;
    struct known_path paths[CACHED_PATHS];
    bool seen[MOST_COLUMNS];
    uint64_t rows, first_line;
    byte_array first_names, name;

    struct span cells[MOST_COLUMNS];
    byte_array unescaped; // it has room for the whole line, so that cells can point into it
};

static void *open_rows(struct row_sink sink)
{
    struct json_rows *rows = NEW(struct json_rows);
    rows->sink = sink;
    return rows;
}

static void close_rows(void *state)
{
    struct json_rows *rows = state;
    for (size_t i = 0; i < CACHED_PATHS; i++)
        ARRAY_FREE(rows->paths[i].columns);
    ARRAY_FREE(rows->first_names);
    ARRAY_FREE(rows->name);
    ARRAY_FREE(rows->unescaped);
    free(rows);
}

static struct span full_name(struct json_rows *rows, const struct field *field)
{
    rows->name.count = 0;
    for (unsigned i = 0; i < field->depth; i++) {
        if (i)
            ARRAY_PUSH(rows->name, '.');
        field_append(&(struct field){.value = field->names[i], .escaped = true}, &rows->name);
    }
    return bytes_span(&rows->name);
}

static const struct known_path *look_up(struct json_rows *rows, const struct field *field)
{
    const struct columns *columns = rows->sink.columns;
    struct known_path *known = &rows->paths[field->path % CACHED_PATHS];
    if (known->hash == field->path)
        return known;
    struct span name = full_name(rows, field);
    known->hash = field->path;
    known->columns.count = 0;
    for (size_t i = 0; i < columns->count; i++)
        if (column_is_named(name, columns->names[i]))
            ARRAY_PUSH(known->columns, i);
    if (!rows->rows)
        column_list_add(&rows->first_names, name);
    return known;
}

static struct span value_of(struct json_rows *rows, const struct field *field)
{
    if (!field->quoted && span_equal(field->value, span_of("null")))
        return span_of("");
    if (!field->escaped)
        return field->value;
    size_t start = rows->unescaped.count;
    field_append(field, &rows->unescaped);
    return span_slice(bytes_span(&rows->unescaped), start, SIZE_MAX);
}

static void take_field(void *context, const struct field *field)
{
    struct json_rows *rows = context;
    const struct known_path *known = look_up(rows, field);
    if (!known->columns.count)
        return;
    struct span value = value_of(rows, field);
    ARRAY_EACH (column, known->columns) {
        rows->cells[*column] = value;
        rows->seen[*column] = true;
    }
}

static bool check_seen(void *state, struct status *status)
{
    const struct json_rows *rows = state;
    const struct columns *columns = rows->sink.columns;
    for (size_t i = 0; rows->rows && i < columns->count; i++)
        if (columns->names[i] && !rows->seen[i])
            return column_refuse_missing(columns->names[i], &rows->first_names, rows->first_line,
                                         status);
    return true;
}

// Without what is around the objects of an array that has one on each line.
static struct span object_in(struct span line)
{
    line = text_trim(line);
    if (line.size && line.data[0] == '[')
        line = span_slice(line, 1, SIZE_MAX);
    line.size -= line.size && (line.data[line.size - 1] == ',' || line.data[line.size - 1] == ']');
    return line;
}

static bool read_line(void *state, struct span line, uint64_t number, struct status *status)
{
    struct json_rows *rows = state;
    line = object_in(line);
    if (!line.size)
        return true;
    for (size_t i = 0; i < rows->sink.columns->count; i++)
        rows->cells[i] = span_of("");
    rows->unescaped.count = 0;
    ARRAY_RESERVE(rows->unescaped, line.size + 4);
    if (line.data[line.size - 1] != '}' || !json_scan(line, take_field, rows))
        return FAIL(status, BAD_REQUEST,
                    "line %" PRIu64 " is not one whole JSON object; `jq -c .`, or for an array "
                    "`jq -c '.[]'`, puts each on a line",
                    number);
    if (!rows->rows++)
        rows->first_line = number;
    return (rows->rows != SEARCHED_ROWS || check_seen(rows, status)) &&
           rows->sink.take(rows->sink.context, rows->cells, number, status);
}

const struct row_syntax json_syntax = {open_rows, read_line, check_seen, close_rows};
