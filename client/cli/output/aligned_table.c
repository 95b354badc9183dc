#include "client/cli/output/aligned_table.h"

#include <uniwidth.h>

#include "client/cli/output/format.h"

// One long symbol should not push the rest of every row off the screen.
enum { MAX_COLUMN_WIDTH = 48, GAP = 2 };

void aligned_table_free(struct aligned_table *table)
{
    ARRAY_FREE(table->text);
    ARRAY_FREE(table->cells);
    ARRAY_EACH (column, table->columns)
        ARRAY_FREE(column->head);
    ARRAY_FREE(table->columns);
    *table = (struct aligned_table){0};
}

static size_t width_of(struct span text)
{
    return (size_t)u8_width((const uint8_t *)text.data, text.size, "UTF-8");
}

void aligned_table_add(struct aligned_table *table, const char *key, struct span text,
                       enum style style, bool number)
{
    if (table->column == table->columns.count) {
        struct table_column column = {.number = number};
        format_escaped(&column.head, span_of(key), ESCAPE_CELL);
        column.width = width_of(bytes_span(&column.head));
        ARRAY_PUSH(table->columns, column);
    }
    size_t width = width_of(text);
    struct table_column *column = &table->columns.items[table->column++];
    column->width = MAX(column->width, MIN(width, MAX_COLUMN_WIDTH));
    column->number &= number;
    bytes_append(&table->text, text);
    ARRAY_PUSH(table->cells, (struct table_cell){text.size, width, style, number, false});
}

void aligned_table_end_row(struct aligned_table *table)
{
    if (!table->column)
        ARRAY_PUSH(table->cells, (struct table_cell){0});
    table->cells.items[table->cells.count - 1].last = true;
    table->column = 0;
}

static void append_spaces(byte_array *out, size_t count)
{
    while (count--)
        ARRAY_PUSH(*out, ' ');
}

static void render_cell(const struct table_column *column, struct table_cell cell, const char *text,
                        bool colour, byte_array *out)
{
    bool styled = colour && cell.style != STYLE_PLAIN, right = column->number && cell.number;
    size_t slack = column->width - MIN(cell.width, column->width);
    append_spaces(out, right ? slack : 0);
    if (styled)
        bytes_append(out, style_code(cell.style));
    bytes_append(out, (struct span){text, cell.size});
    if (styled)
        bytes_append(out, style_code(STYLE_PLAIN));
    if (cell.last)
        ARRAY_PUSH(*out, '\n');
    else
        append_spaces(out, (right ? 0 : slack) + GAP);
}

static void render_head(struct aligned_table *table, bool colour, byte_array *out)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];
        struct span head = bytes_span(&column->head);
        struct table_cell cell = {head.size, width_of(head), STYLE_DIM, true,
                                  i + 1 == table->columns.count};
        render_cell(column, cell, head.data, colour, out);
    }
    table->headed = true;
}

void aligned_table_render(struct aligned_table *table, bool colour, byte_array *out)
{
    if (!table->headed && table->columns.count > 1)
        render_head(table, colour, out);
    const char *text = bytes_span(&table->text).data;
    size_t column = 0;
    ARRAY_EACH (cell, table->cells) {
        render_cell(table->columns.count ? &table->columns.items[column]
                                         : &(struct table_column){0},
                    *cell, text, colour, out);
        text += cell->size;
        column = cell->last ? 0 : column + 1;
    }
    table->cells.count = table->text.count = 0;
}
