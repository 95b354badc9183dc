#include "client/cli/reader/table/table.h"

#include <inttypes.h>

#include "client/cli/reader/lines.h"
#include "common/base/bounds.h"
#include "common/text/charset.h"

void table_init(struct table *table, const struct columns *columns, struct output *out)
{
    const char *const *names = columns->names;
    *table = (struct table){.columns = *columns, .out = out};
    table->rows = (struct event_rows){.width = columns->count - COLUMN_VALUE,
                                      .keys = names[COLUMN_KEY] ? vocab_new() : NULL,
                                      .symbols = names[COLUMN_SYMBOL] ? vocab_new() : NULL,
                                      .labels = names[COLUMN_LABEL] ? vocab_new() : NULL};
    table->values = mem_new(table->rows.width, sizeof *table->values);
}

static void close_syntax(struct table *table)
{
    if (table->syntax)
        table->syntax->close(table->syntax_state);
    table->syntax = NULL;
}

void table_free(struct table *table)
{
    close_syntax(table);
    for (size_t i = 0; i < table->rows.width; i++)
        value_column_free(&table->values[i]);
    free(table->values);
    ARRAY_FREE(table->key_text);
    ARRAY_FREE(table->new_keys);
    event_rows_free(&table->rows);
}

static const size_t text_columns[] = {COLUMN_SYMBOL, COLUMN_KEY, COLUMN_LABEL};

// A row without its symbol or its key is no event of any sequence.
static bool skip_row(struct table *table, const struct span *cells, uint64_t line)
{
    for (const size_t *column = text_columns; column < text_columns + COUNT_OF(text_columns);
         column++) {
        if (!table->columns.names[*column] || cells[*column].size)
            continue;
        if (!table->skipped++) {
            table->first_skipped = line;
            table->first_empty = *column;
        }
        return true;
    }
    return false;
}

static bool check_sizes(const struct table *table, const struct span *cells, uint64_t line,
                        struct status *status)
{
    for (size_t i = 0; i < COUNT_OF(text_columns); i++)
        if (cells[text_columns[i]].size > MAX_SYMBOL_BYTES)
            return FAIL(status, TOO_LARGE, "line %" PRIu64 ": its %s is longer than %d bytes", line,
                        table->columns.names[text_columns[i]], MAX_SYMBOL_BYTES);
    return table->rows.rows.count < UINT32_MAX ||
           FAIL(status, TOO_LARGE, "it has too many rows to sort; give it through a pipe");
}

static bool read_values(struct table *table, const struct span *cells, uint64_t line,
                        struct status *status)
{
    const char *missing = table->columns.missing;
    for (size_t i = 0; i < table->rows.width; i++) {
        struct span cell =
            missing && span_equal(cells[i], span_of(missing)) ? span_of("") : cells[i];
        if (!value_column_read(&table->values[i], cell, line, &table->rows.values, status))
            return false;
    }
    return true;
}

static void trim_cells(const struct table *table, struct span *cells)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (i != COLUMN_SYMBOL && cells[i].size)
            cells[i] = text_trim(cells[i]);
}

static bool take_row(void *context, struct span *cells, uint64_t line, struct status *status)
{
    struct table *table = context;
    struct event_rows *rows = &table->rows;
    struct event_row row = {.sequence = table->files, .line = (uint32_t)line};
    trim_cells(table, cells);
    if (skip_row(table, cells, line))
        return true;
    if (!check_sizes(table, cells, line, status) ||
        (table->columns.names[COLUMN_TIME] &&
         !time_column_read(&table->times, cells[COLUMN_TIME], line, &row.time, status)))
        return false;
    if (!read_values(table, cells + COLUMN_VALUE, line, status))
        return false;
    if (rows->keys) {
        bytes_append(&table->key_text, cells[COLUMN_KEY]);
        ARRAY_PUSH(table->new_keys, (struct span){.size = cells[COLUMN_KEY].size});
    }
    row.item =
        rows->symbols ? vocab_add(rows->symbols, cells[COLUMN_SYMBOL]) : (uint32_t)rows->rows.count;
    row.label = rows->labels ? vocab_add(rows->labels, cells[COLUMN_LABEL]) : 0;
    ARRAY_PUSH(rows->rows, row);
    table->used++;
    return true;
}

static void number_keys(struct table *table)
{
    size_t count = table->new_keys.count;
    if (!count)
        return;
    const char *text = table->key_text.items;
    ARRAY_EACH (key, table->new_keys) {
        key->data = text;
        text += key->size;
    }
    symbol_id *numbers = mem_resize(NULL, count, sizeof *numbers);
    vocab_number(table->rows.keys, table->new_keys.items, count, true, numbers);
    for (size_t i = 0; i < count; i++)
        table->rows.rows.items[table->rows.rows.count - count + i].sequence = numbers[i];
    free(numbers);
    table->key_text.count = table->new_keys.count = 0;
}

static bool name_file(const struct table *table, struct status *status)
{
    struct status cause = *status;
    return FAIL(status, BAD_REQUEST, "%s: %s", table->name, cause.message);
}

static bool read_line(struct table *table, struct span line, uint64_t number, struct status *status)
{
    // What came before the first object was a title or a comment.
    if (!table->used && !table->skipped && table->syntax == &csv_syntax &&
        span_starts_with(line, span_of("{\"")))
        close_syntax(table);
    if (!table->syntax) {
        line = text_skip_mark(line);
        struct span start = text_trim(line);
        if (!start.size)
            return true;
        bool json = start.data[0] == '{' || span_starts_with(start, span_of("[{")) ||
                    span_equal(start, span_of("["));
        table->syntax = json ? &json_syntax : &csv_syntax;
        table->syntax_state =
            table->syntax->open((struct row_sink){&table->columns, take_row, table});
    }
    return table->syntax->read(table->syntax_state, line, number, status);
}

bool table_read(struct table *table, const char *name, struct span text, uint64_t line,
                struct status *status)
{
    table->name = name;
    if (!text_check(text, name, line, status))
        return false;
    if (table->after_return && span_starts_with(text, span_of("\n")))
        text = span_slice(text, 1, SIZE_MAX);
    table->after_return = text.size && text.data[text.size - 1] == '\r';
    for (struct span row; text.size; line++) {
        text_take_line(&text, &row);
        if (!read_line(table, row, line, status))
            return name_file(table, status);
    }
    number_keys(table);
    return true;
}

bool table_settle_values(struct table *table, struct status *status)
{
    for (size_t i = 0; i < table->rows.width; i++)
        if (!value_column_settle(&table->values[i], &table->rows.values, status))
            return name_file(table, status);
    return true;
}

static bool report_skipped(const struct table *table, struct status *status)
{
    struct quoted column = quote(span_of(table->columns.names[table->first_empty]));
    if (!table->used)
        return FAIL(status, BAD_REQUEST, "%s: no row can be used; on line %" PRIu64 ", %s is empty",
                    table->name, table->first_skipped, column.text);
    output_note(table->out,
                "%s: skipped %" PRIu64 " of %" PRIu64
                " rows for an empty cell, first %s on line %" PRIu64,
                table->name, table->skipped, table->skipped + table->used, column.text,
                table->first_skipped);
    return true;
}

// Each file may have its own decimal mark.
bool table_end_file(struct table *table, struct status *status)
{
    if (table->syntax && !table->syntax->finish(table->syntax_state, status))
        return name_file(table, status);
    if (!table_settle_values(table, status) || (table->skipped && !report_skipped(table, status)))
        return false;
    if (table->syntax && !table->used)
        output_note(table->out, "%s has no rows", table->name);
    close_syntax(table);
    for (size_t i = 0; i < table->rows.width; i++)
        table->values[i] = (struct value_column){.doubtful = table->values[i].doubtful};
    table->used = table->skipped = 0;
    table->after_return = false;
    table->files++;
    return true;
}
