#include "daemon/model/detector/window.h"

#include "daemon/math/anomaly/mix.h"
#include "daemon/model/detector/series/series_table.h"
#include "daemon/model/event.h"

enum { VERSION = 2 };

void window_free(struct window *window)
{
    if (!window)
        return;
    ARRAY_FREE(window->ids);
    ARRAY_FREE(window->text);
    ARRAY_FREE(window->readings);
    free(window);
}

void window_clear(struct window *window)
{
    window->ids.count = window->settled = 0;
    window->job = 0;
    window->flagged = window->changed = false;
}

void window_drop_text(struct window *window)
{
    ARRAY_FREE(window->text);
}

void window_prune(struct window *window, struct symbol_map map)
{
    bool holds = false;
    ARRAY_EACH (id, window->ids)
        holds |= *id < map.count && map.to[*id] == SYMBOL_UNKNOWN;
    if (!holds)
        return;
    window->ids.count = window->settled = 0;
    window->flagged = true;
    window_drop_text(window);
}

size_t window_bytes(const struct window *window)
{
    return sizeof *window + ARRAY_BYTES(window->ids) + ARRAY_BYTES(window->text) +
           ARRAY_BYTES(window->readings);
}

void window_save(const struct window *window, struct writer *writer)
{
    write_section(writer, "window", VERSION);
    write_uint(writer, window->ids.count);
    ARRAY_EACH (id, window->ids)
        write_uint(writer, *id);
    write_uint(writer, window->settled);
    write_uint(writer, window->job);
    write_uint(writer, window->open);
    write_uint(writer, window->flagged);
    write_uint(writer, window->changed);
    write_uint(writer, window->after_anomaly);
    write_span(writer, bytes_span(&window->text));
    write_uint(writer, window->line);
    write_uint(writer, (uint64_t)window->time);
    state_save(&window->readings, writer);
}

struct window *window_load(struct reader *reader, const struct vocab *vocab)
{
    struct window *window = NEW(struct window);
    unsigned version = read_section(reader, "window", VERSION);
    for (uint32_t left = read_below(reader, MIX_EVENTS); left; left--) {
        symbol_id id = read_below(reader, UINT64_MAX);
        if (reader_require(reader, vocab_has(vocab, id)))
            ARRAY_PUSH(window->ids, id);
    }
    window->settled = read_below(reader, window->ids.count + 1);
    window->job = read_uint(reader);
    window->open = read_bool(reader);
    window->flagged = read_bool(reader);
    window->changed = read_bool(reader);
    window->after_anomaly = read_bool(reader);
    bytes_append(&window->text, span_slice(read_span(reader), 0, MOST_KEPT_TEXT));
    window->line = read_below(reader, UINT64_MAX);
    window->time = version > 1 ? (int64_t)read_uint(reader) : NO_TIME;
    if (version > 1)
        state_load(&window->readings, reader);
    return window;
}
