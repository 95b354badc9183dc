#include "client/cli/commands/decode/paths.h"

#include <inttypes.h>

#include "client/cli/commands/shared/record_print.h"
#include "client/cli/feed/echo.h"
#include "common/base/quote.h"

enum { MOST_NOTES = 10 };

// An observation whose state is not yet certain.
struct waiting {
    uint64_t line, order;
    uint32_t size, value_count;
    bool impossible;
};

struct open_path {
    ARRAY(struct waiting) queue;
    byte_array text; // of the queue's symbols, end to end
    double_array values;
    uint64_t number;   // from 1; 0 until it has had an observation
    uint64_t position; // of the head of the queue, in its sequence
    struct segment segment;
};

// One reply, as it is worked through.
struct reading {
    struct paths *paths;
    const struct batch *batch;
    bool as_segments;
    const nextsym_value *states, *impossible;
    size_t next_state, next_impossible;
    int64_t position; // in the stream, of the next observation
};

static void clear_path(struct open_path *path)
{
    ARRAY_FREE(path->queue);
    ARRAY_FREE(path->text);
    ARRAY_FREE(path->values);
    *path = (struct open_path){0};
}

static struct open_path *path_of(struct reading *reading, const struct run *run)
{
    size_t index = reading->batch->by_key ? run->sequence : 0;
    ARRAY_EXTEND(reading->paths->open, index + 1);
    return &reading->paths->open.items[index];
}

static void note_impossible(struct reading *reading, const struct record *record)
{
    struct paths *paths = reading->paths;
    paths->cli->had_error = true;
    if (++paths->impossible <= MOST_NOTES)
        output_note(paths->cli->out,
                    "%s: line %" PRIu64 ": %s is impossible there under this HMM; --skip-unknown "
                    "passes over symbols that it does not know%s",
                    reading->batch->file, record->line,
                    record->value_count ? "the value" : quote(record->symbol).text,
                    paths->impossible == MOST_NOTES ? ". No more will be named here" : "");
}

// For a sequence whose last symbol was printed before its end turned out to be impossible.
static void note_unending(struct reading *reading)
{
    struct paths *paths = reading->paths;
    paths->cli->had_error = true;
    if (++paths->impossible <= MOST_NOTES)
        output_note(paths->cli->out,
                    "%s: line %" PRIu64 ": it is impossible for a sequence to end there",
                    reading->batch->file, reading->batch->first_line);
}

// Whether the reply calls a position impossible. It is asked in rising order.
static bool is_impossible(struct reading *reading, int64_t position)
{
    bool found = false;
    for (const nextsym_value *next;
         reading->impossible &&
         (next = nextsym_at(reading->impossible, reading->next_impossible)) &&
         nextsym_int(next) <= position;
         reading->next_impossible++) {
        if (nextsym_int(next) < position)
            note_unending(reading);
        found |= nextsym_int(next) == position;
    }
    return found;
}

static void enqueue(struct reading *reading, struct open_path *path, const struct run *run,
                    const struct record *record)
{
    if (!path->number) {
        path->number = run ? (uint64_t)run->sequence + 1 : ++reading->paths->sequences;
        path->position = run ? run->position : 0;
    }
    bytes_append(&path->text, record->symbol);
    if (record->value_count)
        ARRAY_APPEND(path->values, record->values, record->value_count);
    ARRAY_PUSH(path->queue,
               (struct waiting){record->line, reading->paths->observations++,
                                (uint32_t)record->symbol.size, (uint32_t)record->value_count,
                                is_impossible(reading, reading->position++)});
}

static void print_row(struct paths *paths, const struct open_path *path, struct span key,
                      const struct record *record, struct span state, bool impossible)
{
    struct output *out = paths->cli->out;
    print_key(paths->cli, key);
    print_record(out, record);
    row_style(out, impossible ? STYLE_RED : style_for_name(state));
    row_text(out, "state", state);
    if (output_is_json(out)) {
        row_int(out, "line", (int64_t)record->line);
        row_int(out, "sequence", (int64_t)path->number);
        row_int(out, "epoch", paths->epoch);
    }
    row_end(out);
}

// The reply's next `count` states belong to the head of the queue.
static void dequeue(struct reading *reading, struct open_path *path, struct span key, size_t count)
{
    struct paths *paths = reading->paths;
    size_t bytes = 0, values = 0;
    count = MIN(count, MIN(path->queue.count, nextsym_size(reading->states) - reading->next_state));
    for (size_t i = 0; i < count; i++, path->position++) {
        const struct waiting *item = &path->queue.items[i];
        struct span state = value_span(nextsym_at(reading->states, reading->next_state++));
        struct record record = {.symbol = {path->text.items + bytes, item->size},
                                .values = item->value_count ? path->values.items + values : NULL,
                                .value_count = item->value_count,
                                .line = item->line};
        bytes += item->size;
        values += item->value_count;
        if (item->impossible)
            state = span_of("impossible");
        if (reading->as_segments)
            segments_add(&paths->segments, &path->segment, key, path->number, path->position,
                         state);
        else if (paths->line_order)
            line_order_print(paths->line_order, paths->cli->out, item->order, record.symbol, state);
        else
            print_row(paths, path, key, &record, state, item->impossible);
        if (item->impossible)
            note_impossible(reading, &record);
    }
    ARRAY_DROP(path->queue, count);
    ARRAY_DROP(path->text, bytes);
    ARRAY_DROP(path->values, values);
}

static void end_path(struct reading *reading, struct open_path *path, struct span key)
{
    struct paths *paths = reading->paths;
    dequeue(reading, path, key, SIZE_MAX);
    if (reading->as_segments)
        segments_end(&paths->segments, &path->segment, key, path->number);
    else if (!paths->line_order)
        print_sequence_end(paths->cli, key);
    path->number = 0;
    if (reading->batch->by_key)
        clear_path(path);
}

static void take_interleaved(struct reading *reading, const nextsym_value *settled)
{
    const struct batch *batch = reading->batch;
    const struct record *record = batch->records;
    for (size_t i = 0; i < batch->run_count; i++) {
        const struct run *run = &batch->runs[i];
        struct open_path *path = path_of(reading, run);
        for (size_t left = run->count; left; left--)
            enqueue(reading, path, run, record++);
        dequeue(reading, path, run->key, (size_t)nextsym_int(nextsym_at(settled, i)));
        if (batch->ends_sequence)
            end_path(reading, path, run->key);
    }
}

static void take_in_turn(struct reading *reading, const nextsym_value *reply)
{
    struct open_path *path = path_of(reading, NULL);
    // After a loss, the first states are those of symbols that never came back to us.
    size_t owed = nextsym_size(reading->states) + nextsym_size(nextsym_get(reply, "tentative"));
    size_t known = path->queue.count + (size_t)nextsym_int(nextsym_get(reply, "accepted"));
    size_t skipped = owed - MIN(owed, known);
    reading->next_state = MIN(skipped, nextsym_size(reading->states));
    reading->position += (int64_t)(skipped + path->queue.count);
    if (path->queue.count && is_impossible(reading, reading->position - 1))
        path->queue.items[path->queue.count - 1].impossible = true;
    struct echo echo = echo_begin(reading->batch, reply);
    while (echo_next(&echo)) {
        if (echo.record)
            enqueue(reading, path, echo.run, echo.record);
        else
            end_path(reading, path, echo.key);
    }
    dequeue(reading, path, echo.key, SIZE_MAX);
}

static void clear_paths(struct paths *paths)
{
    ARRAY_EACH (path, paths->open)
        clear_path(path);
}

void paths_take(struct paths *paths, const struct batch *batch, const nextsym_value *reply)
{
    struct reading reading = {paths,
                              batch,
                              option_flag(&paths->cli->options, "segments"),
                              .states = nextsym_get(reply, "states"),
                              .impossible = nextsym_get(reply, "impossible"),
                              .position = nextsym_int(nextsym_get(reply, "from"))};
    if (batch->after_loss)
        clear_paths(paths);
    if (!reading.states || (batch->by_key && !batch->run_count))
        return;
    paths->segments.out = paths->cli->out;
    paths->epoch = nextsym_int(nextsym_get(reply, "epoch"));
    paths->forced += (uint64_t)nextsym_int(nextsym_get(reply, "forced"));
    if (batch->by_key)
        take_interleaved(&reading, nextsym_get(reply, "settled"));
    else
        take_in_turn(&reading, reply);
    is_impossible(&reading, INT64_MAX);
}

void paths_finish(struct paths *paths)
{
    segments_finish(&paths->segments);
    if (paths->forced)
        output_note(paths->cli->out,
                    "%" PRIu64 " states were still undecided after the model's --max-lag, and may "
                    "differ from the best path's",
                    paths->forced);
    clear_paths(paths);
    ARRAY_FREE(paths->open);
}
