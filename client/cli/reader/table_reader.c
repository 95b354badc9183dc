#include "client/cli/reader/table_reader.h"

#include <inttypes.h>
#include <poll.h>

#include "client/cli/reader/table/table.h"
#include "client/lib/clock.h"

// Grouped by key, rows take a fraction of the time and memory that open sequences do. So a pipe's
// first rows are gathered while they come in a burst, in case it is only `cat`.
enum {
    BURST_ROWS_PER_MS = 50,
    LONGEST_PAUSE_MS = 1000,
    LEAST_GROUPED_ROWS = 50000, // fewer go out as they came, so their order depends on no timing
    MOST_GATHERED_ROWS = 16 << 20,
};

struct table_reader {
    struct input_format format;
    struct table_plan plan;
    struct table table;
    bool has_pipe, all_read;

    // For live rows.
    bool gathering, checked;       // `checked` once `check_live_rows` has seen all that are held
    int64_t waited_ms;             // for the pipe, while gathering
    ARRAY(struct row_time) latest; // of each sequence
    bool noted_disorder, noted_skipping, noted_doubt;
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

static bool burst_goes_on(struct table_reader *self, int fd)
{
    size_t rows = self->table.rows.rows.count;
    int64_t began = clock_ms(), earned = (int64_t)rows / BURST_ROWS_PER_MS - self->waited_ms;
    if (!rows || rows >= MOST_GATHERED_ROWS)
        return !rows;
    int ready =
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)MIN(MAX(earned, 0), LONGEST_PAUSE_MS));
    self->waited_ms += clock_ms() - began;
    return ready > 0;
}

static size_t cut(const struct input_reader *reader, struct span text, bool blocked)
{
    struct table_reader *self = reader->format->state;
    size_t size = whole_lines_format.cut(reader, text, blocked);
    if (self->gathering && !size && !reader->file.ended)
        self->gathering = burst_goes_on(self, reader->file.fd);
    return size;
}

static bool has_backlog(const struct input_reader *reader)
{
    const struct table_reader *self = reader->format->state;
    const struct event_rows *rows = &self->table.rows;
    return self->plan.live && !self->gathering && rows->taken < rows->rows.count;
}

static bool read_text(struct table_reader *self, const struct input_reader *reader,
                      const struct chunk *chunk, struct status *status)
{
    struct table *table = &self->table;
    if (table->rows.taken)
        event_rows_clear(&table->rows);
    self->checked = false;
    self->has_pipe |= !reader->file.size && chunk->text.count;
    if (!table_read(table, reader->file.name, bytes_span(&chunk->text), chunk->first_line,
                    status) ||
        (chunk->last && !table_end_file(table, status)))
        return false;
    self->all_read = table->files == self->plan.files;
    if (self->all_read && self->gathering) {
        self->plan.live = table->rows.rows.count < LEAST_GROUPED_ROWS;
        self->gathering = false;
    }
    return self->plan.live || !self->all_read || put_in_order(self, status);
}

static bool check_live_rows(struct table_reader *self, struct status *status)
{
    struct table *table = &self->table;
    self->checked = true;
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
        event_rows_take(rows, event_rows_cut(rows, &(bool){0}), chunk);
        chunk->first_line = chunk->records.items[0].line;
        chunk->last_line = chunk->records.items[chunk->records.count - 1].line;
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

static void give_times(struct table_reader *self, struct chunk *chunk)
{
    const struct table *table = &self->table;
    const struct event_row *row = table->rows.rows.items + table->rows.taken - chunk->records.count;
    ARRAY_EACH (record, chunk->records)
        record->time = time_column_instant(&table->times, row++->time);
    bool undated = table->columns.names[COLUMN_TIME] && chunk->records.items[0].time == 0;
    if (self->noted_doubt || !(undated || time_column_in_doubt(&table->times)))
        return;
    if (undated)
        output_note(table->out,
                    "%s: %s has no dates or times since 1970, so alerts get the present time",
                    table->name, quote(span_of(table->columns.names[COLUMN_TIME])).text);
    else
        output_note(table->out, "%s: line %" PRIu64 ": %s is taken to have the month first",
                    table->name, table->times.doubtful_line, table->times.doubtful_cell.text);
    self->noted_doubt = true;
}

// The input's last chunk has no rows, and comes after all that have.
static bool parse(struct input_reader *reader, struct chunk *chunk, struct status *status)
{
    struct table_reader *self = reader->format->state;
    bool had_text = chunk->text.count;
    if (!self->all_read && !has_backlog(reader) && !read_text(self, reader, chunk, status))
        return false;
    bool live = self->plan.live && !self->gathering;
    if (live && !self->checked && !check_live_rows(self, status))
        return false;
    if (live)
        give_live(self, chunk);
    else if (self->all_read)
        give_grouped(self, chunk);
    if (self->plan.timed && chunk->records.count)
        give_times(self, chunk);
    if (self->all_read)
        chunk->last = reader->finished = !chunk->runs.count;
    chunk->withheld = !self->all_read && !chunk->runs.count && (had_text || !live);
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
    self->format = (struct input_format){cut, parse, has_backlog, self, .free_state = free_state};
    self->plan = *plan;
    self->gathering = plan->live && plan->gathers;
    table_init(&self->table, &plan->columns, out);
    return &self->format;
}
