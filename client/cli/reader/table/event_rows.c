#include "client/cli/reader/table/event_rows.h"

// A request stays well below its limit, whatever the size of the cells.
enum { CHUNK_ROWS = 4096, CHUNK_BYTES = 1 << 20 };

// With many keys, nearly each step would miss the cache twice.
static void scatter(const struct event_row *rows, size_t count, size_t *next,
                    struct event_row *moved)
{
    enum { AHEAD = 16, FAR_AHEAD = 32 };
    for (size_t i = 0; i < count; i++) {
        if (i + FAR_AHEAD < count) {
            __builtin_prefetch(&next[rows[i + FAR_AHEAD].sequence]);
            __builtin_prefetch(&moved[next[rows[i + AHEAD].sequence]], 1);
        }
        moved[next[rows[i].sequence]++] = rows[i];
    }
}

void event_rows_group(struct event_rows *rows, size_t sequences)
{
    size_t *next = mem_new(sequences + 1, sizeof *next);
    bool grouped = true;
    ARRAY_EACH (row, rows->rows) {
        next[row->sequence + 1]++;
        grouped &= row == rows->rows.items || row[-1].sequence <= row->sequence;
    }
    if (!grouped) {
        struct event_row *moved = mem_resize(NULL, rows->rows.count, sizeof *moved);
        for (size_t i = 1; i < sequences; i++)
            next[i] += next[i - 1];
        scatter(rows->rows.items, rows->rows.count, next, moved);
        free(rows->rows.items);
        rows->rows.items = moved;
        rows->rows.capacity = rows->rows.count;
    }
    free(next);
}

// Where the rows that share the sequence of `start` stop, or else `limit`.
static size_t run_end(const struct event_rows *rows, size_t start, size_t limit)
{
    size_t stop = start;
    while (stop < limit && rows->rows.items[stop].sequence == rows->rows.items[start].sequence)
        stop++;
    return stop;
}

static bool is_sorted(const struct event_row *rows, size_t count, enum date_order order)
{
    for (size_t i = 1; i < count; i++)
        if (rows[i - 1].sequence == rows[i].sequence &&
            row_time_compare(rows[i - 1].time, rows[i].time, order) > 0)
            return false;
    return true;
}

static int compare_rows(const void *left, const void *right, void *order)
{
    const struct event_row *a = *(const struct event_row *const *)left;
    const struct event_row *b = *(const struct event_row *const *)right;
    int by_time = row_time_compare(a->time, b->time, *(const enum date_order *)order);
    return by_time ? by_time : (a > b) - (a < b);
}

// It sorts pointers, whose own order breaks the ties.
static void sort_stably(struct event_row *rows, size_t count, enum date_order order)
{
    struct event_row *copies = mem_copy(rows, count, sizeof *rows);
    const void **sorted = mem_resize(NULL, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &copies[i];
    qsort_r(sorted, count, sizeof *sorted, compare_rows, &order);
    for (size_t i = 0; i < count; i++)
        rows[i] = *(const struct event_row *)sorted[i];
    free(sorted);
    free(copies);
}

void event_rows_sort(struct event_rows *rows, enum date_order order)
{
    for (size_t start = 0, stop; start < rows->rows.count; start = stop) {
        stop = run_end(rows, start, rows->rows.count);
        if (!is_sorted(rows->rows.items + start, stop - start, order))
            sort_stably(rows->rows.items + start, stop - start, order);
    }
}

bool event_rows_are_sorted(const struct event_rows *rows, enum date_order order)
{
    return is_sorted(rows->rows.items, rows->rows.count, order);
}

static struct span text_in(const struct vocab *vocab, uint32_t id)
{
    return vocab ? vocab_text(vocab, id) : span_of("");
}

static size_t row_bytes(const struct event_rows *rows, const struct event_row *row)
{
    return text_in(rows->keys, row->sequence).size + text_in(rows->symbols, row->item).size +
           text_in(rows->labels, row->label).size + rows->width * sizeof(double);
}

size_t event_rows_cut(const struct event_rows *rows, bool *whole)
{
    const struct event_row *next = rows->rows.items + rows->taken;
    size_t left = rows->rows.count - rows->taken, count = 0;
    for (size_t bytes = 0; count < MIN(left, CHUNK_ROWS) && bytes < CHUNK_BYTES; count++)
        bytes += row_bytes(rows, &next[count]);
    size_t in_whole = count;
    while (count < left && in_whole && next[in_whole - 1].sequence == next[count].sequence)
        in_whole--;
    *whole = in_whole;
    return in_whole ? in_whole : count;
}

static struct run run_of(const struct event_rows *rows, uint32_t sequence, struct chunk *chunk)
{
    const struct sequence_progress *progress = &rows->progress.items[sequence];
    return (struct run){.key = chunk_keep(chunk, text_in(rows->keys, sequence)),
                        .sequence = sequence,
                        .line = progress->line,
                        .position = progress->length};
}

static struct record record_of(const struct event_rows *rows, const struct event_row *row,
                               struct chunk *chunk)
{
    struct record record = {.symbol = chunk_keep(chunk, text_in(rows->symbols, row->item)),
                            .label = chunk_keep(chunk, text_in(rows->labels, row->label)),
                            .value_count = rows->width,
                            .line = row->line};
    if (rows->width) {
        record.values = chunk->values.items + chunk->values.count;
        ARRAY_APPEND(chunk->values, rows->values.items + row->item * rows->width, rows->width);
    }
    return record;
}

void event_rows_take(struct event_rows *rows, size_t count, struct chunk *chunk)
{
    size_t limit = rows->taken + count;
    ARRAY_RESERVE(chunk->values, count * rows->width); // so that records can point into it
    ARRAY_RESERVE(chunk->records, count);
    while (rows->taken < limit) {
        const struct event_row *row = &rows->rows.items[rows->taken];
        ARRAY_EXTEND(rows->progress, (size_t)row->sequence + 1);
        struct sequence_progress *progress = &rows->progress.items[row->sequence];
        if (!progress->length)
            progress->line = row->line;
        struct run run = run_of(rows, row->sequence, chunk);
        run.count = run_end(rows, rows->taken, limit) - rows->taken;
        ARRAY_PUSH(chunk->runs, run);
        for (size_t i = 0; i < run.count; i++)
            ARRAY_PUSH(chunk->records, record_of(rows, row + i, chunk));
        progress->length += run.count;
        rows->taken += run.count;
    }
}

size_t event_rows_take_ends(const struct event_rows *rows, size_t first, struct chunk *chunk)
{
    size_t next = first;
    for (size_t bytes = 0;
         next < MIN(rows->progress.count, first + CHUNK_ROWS) && bytes < CHUNK_BYTES; next++) {
        struct run run = run_of(rows, (uint32_t)next, chunk);
        ARRAY_PUSH(chunk->runs, run);
        bytes += run.key.size;
    }
    return next;
}

void event_rows_clear(struct event_rows *rows)
{
    rows->rows.count = rows->values.count = rows->taken = 0;
}

void event_rows_free(struct event_rows *rows)
{
    vocab_free(rows->keys);
    vocab_free(rows->symbols);
    vocab_free(rows->labels);
    ARRAY_FREE(rows->rows);
    ARRAY_FREE(rows->values);
    ARRAY_FREE(rows->progress);
}
