#include "client/cli/reader/table_reader.h"

#include <inttypes.h>

#include "client/cli/reader/table/table.h"

struct table_reader {
    struct input_format format;
    struct table_plan plan;
    struct table table;
    bool has_pipe, all_read;

    // For live rows.
    ARRAY(struct row_time) latest; // of each sequence
    bool noted_disorder, noted_skipping;
    size_t ended; // sequences whose ends have gone out
};

static void note_disorder(struct table_reader *self)
{
    output_note(self->table.out,
                "%s: some rows are not in the order of their times, and a pipe is read as it "
                "comes; name a file to have them sorted",
                self->table.name);
    self->noted_disorder = true;
}

static void check_live_order(struct table_reader *self)
{
    const struct time_column *times = &self->table.times;
    ARRAY_EACH (row, self->table.rows.rows) {
        if (row->sequence == self->latest.count)
            ARRAY_PUSH(self->latest, row->time);
        struct row_time *latest = &self->latest.items[row->sequence];
        bool late_by_month =
            times->shown[DAY_FIRST] || row_time_compare(*latest, row->time, MONTH_FIRST) > 0;
        bool late_by_day =
            times->shown[MONTH_FIRST] || row_time_compare(*latest, row->time, DAY_FIRST) > 0;
        if (late_by_month && late_by_day && !self->noted_disorder)
            note_disorder(self);
        *latest = row->time;
    }
}

static bool put_in_order(struct table_reader *self, struct status *status)
{
    struct table *table = &self->table;
    struct event_rows *rows = &table->rows;
    enum date_order order = table->times.shown[DAY_FIRST] ? DAY_FIRST : MONTH_FIRST;
    bool in_doubt = time_column_in_doubt(&table->times);
    event_rows_group(rows, rows->keys ? vocab_limit(rows->keys) : table->files);
    if (!table->columns.names[COLUMN_TIME])
        return true;
    if (self->has_pipe) {
        if (!event_rows_are_sorted(rows, order) &&
            !(in_doubt && event_rows_are_sorted(rows, DAY_FIRST)))
            note_disorder(self);
        return true;
    }
    event_rows_sort(rows, order);
    return !in_doubt || event_rows_are_sorted(rows, DAY_FIRST) ||
           time_column_refuse(&table->times, status);
}

static bool read_text(struct table_reader *self, const struct input_reader *reader,
                      const struct chunk *chunk, struct status *status)
{
    struct table *table = &self->table;
    if (self->plan.live)
        event_rows_clear(&table->rows);
    self->has_pipe |= !reader->file.size && chunk->text.count;
    if (!table_read(table, reader->file.name, bytes_span(&chunk->text), chunk->first_line,
                    status) ||
        (chunk->last && !table_end_file(table, status)))
        return false;
    self->all_read = table->files == self->plan.files;
    if (!self->plan.live)
        return !self->all_read || put_in_order(self, status);
    if (table->skipped && !self->noted_skipping) { // its end, which counts them, may never come
        output_note(table->out, "%s: line %" PRIu64 " has no %s; such rows are skipped",
                    table->name, table->first_skipped,
                    quote(span_of(table->columns.names[table->first_empty])).text);
        self->noted_skipping = true;
    }
    if (table->columns.names[COLUMN_TIME])
        check_live_order(self);
    return table_settle_values(table, status);
}

static void give_live(struct table_reader *self, struct chunk *chunk)
{
    struct event_rows *rows = &self->table.rows;
    if (rows->taken < rows->rows.count) {
        event_rows_take(rows, rows->rows.count, chunk);
    } else if (self->all_read && !self->plan.leave_open) {
        self->ended = event_rows_take_ends(rows, self->ended, chunk);
        chunk->ends_sequence = chunk->runs.count;
    }
    chunk->by_key = rows->keys;
}

static void give_grouped(struct table_reader *self, struct chunk *chunk)
{
    struct event_rows *rows = &self->table.rows;
    bool whole = false;
    if (rows->taken < rows->rows.count)
        event_rows_take(rows, event_rows_cut(rows, &whole), chunk);
    chunk->ends_sequence = whole && !self->plan.leave_open;
    chunk->by_key = rows->keys && (self->plan.by_key || self->plan.leave_open);
    chunk->reordered = true;
}

// The input's last chunk has no rows, and comes after all that have.
static bool parse(struct input_reader *reader, struct chunk *chunk, struct status *status)
{
    struct table_reader *self = reader->format->state;
    bool had_text = chunk->text.count;
    if (!self->all_read && !read_text(self, reader, chunk, status))
        return false;
    if (self->plan.live)
        give_live(self, chunk);
    else if (self->all_read)
        give_grouped(self, chunk);
    if (self->all_read)
        chunk->last = reader->finished = !chunk->runs.count;
    chunk->withheld = !self->all_read && !chunk->runs.count && (had_text || !self->plan.live);
    return true;
}

static void free_state(void *state)
{
    struct table_reader *self = state;
    table_free(&self->table);
    ARRAY_FREE(self->latest);
    free(self);
}

struct input_format *table_format_new(const struct table_plan *plan, struct output *out)
{
    struct table_reader *self = NEW(struct table_reader);
    self->format =
        (struct input_format){whole_lines_format.cut, parse, self, .free_state = free_state};
    self->plan = *plan;
    table_init(&self->table, &plan->columns, out);
    return &self->format;
}
