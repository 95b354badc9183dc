#include "client/cli/reader/table/value_column.h"

#include <inttypes.h>
#include <math.h>

static bool show_mark(struct value_column *column, enum decimal_mark mark, struct span cell,
                      uint64_t line, struct status *status)
{
    static const char *const names[] = {"point", "comma"};
    column->shown[mark] = line;
    return !column->shown[!mark] ||
           FAIL(status, BAD_REQUEST,
                "line %" PRIu64 ": %s has a decimal %s, but line %" PRIu64 " has a decimal %s",
                line, quote(cell).text, names[mark], column->shown[!mark], names[!mark]);
}

static void add_doubt(struct value_column *column, struct doubtful_value doubt, struct span cell,
                      uint64_t line)
{
    ARRAY_PUSH(column->doubtful, doubt);
    if (!column->comma_line && memchr(cell.data, ',', cell.size)) {
        column->comma_line = line;
        column->comma_cell = quote(cell);
    }
}

bool value_column_read(struct value_column *column, struct span cell, uint64_t line,
                       double_array *values, struct status *status)
{
    struct number_readings number = cell_number(cell);
    double point = number.with[MARK_POINT], comma = number.with[MARK_COMMA];
    ARRAY_PUSH(*values, isnan(point) ? comma : point);
    if (isnan(point) && isnan(comma))
        return cell_is_missing(cell) ||
               FAIL(status, BAD_REQUEST,
                    "line %" PRIu64 ": %s is not a number; leave a missing one empty", line,
                    quote(cell).text);
    if (isnan(point) || isnan(comma))
        return show_mark(column, isnan(point) ? MARK_COMMA : MARK_POINT, cell, line, status);
    if (point != comma && !column->shown[MARK_POINT])
        add_doubt(column, (struct doubtful_value){values->count - 1, comma}, cell, line);
    return true;
}

bool value_column_settle(struct value_column *column, double_array *values, struct status *status)
{
    if (column->comma_line && !column->shown[MARK_POINT] && !column->shown[MARK_COMMA])
        return FAIL(status, BAD_REQUEST,
                    "line %" PRIu64 ": the comma in %s may mark decimals or thousands; write the "
                    "numbers with a decimal point and no commas",
                    column->comma_line, column->comma_cell.text);
    for (size_t i = 0; column->shown[MARK_COMMA] && i < column->doubtful.count; i++)
        values->items[column->doubtful.items[i].index] = column->doubtful.items[i].with_comma;
    column->doubtful.count = 0;
    return true;
}

void value_column_free(struct value_column *column)
{
    ARRAY_FREE(column->doubtful);
}
