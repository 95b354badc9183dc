#include "daemon/engine/watch/watcher.h"

struct watcher *watcher_new(const struct settings *settings)
{
    struct watcher *watcher = NEW(struct watcher);
    watcher->budget = settings->budget;
    watcher->mixes = mixes_new();
    watcher->recurrences = recurrences_new();
    watcher->unsaved = recurrences_new();
    return watcher;
}

void watcher_free(struct watcher *watcher)
{
    if (!watcher)
        return;
    mixes_free(watcher->mixes);
    recurrences_free(watcher->recurrences);
    recurrences_free(watcher->unsaved);
    free(watcher);
}

void watched_free(struct watched *watched)
{
    if (!watched)
        return;
    ARRAY_FREE(watched->window);
    ARRAY_FREE(watched->text);
    free(watched);
}

bool watcher_warm(const struct watcher *watcher)
{
    return watcher->lines >= WARM_UP_LINES;
}

void watcher_fade(struct watcher *watcher)
{
    mixes_fade(watcher->mixes);
}

void watcher_prune(struct watcher *watcher, struct symbol_map map)
{
    struct mixes *kept = mixes_new();
    mixes_merge(kept, watcher->mixes, map);
    mixes_free(watcher->mixes);
    watcher->mixes = kept;
    recurrences_clear(watcher->recurrences);
    recurrences_clear(watcher->unsaved);
}

void watched_forget(struct watched *watched)
{
    ARRAY_FREE(watched->text);
}

void watched_prune(struct watched *watched, struct symbol_map map)
{
    bool holds = false;
    ARRAY_EACH (id, watched->window)
        holds |= *id < map.count && map.to[*id] == SYMBOL_UNKNOWN;
    if (!holds)
        return;
    watched->window.count = watched->settled = 0;
    watched->flagged = true;
    watched_forget(watched);
}

void watcher_merge(struct watcher *into, const struct watcher *from, struct symbol_map map)
{
    into->lines = MIN(into->lines + from->lines, WARM_UP_LINES);
    surprise_merge(&into->surprise, &from->surprise);
    mixes_merge(into->mixes, from->mixes, map);
}

size_t watcher_bytes(const struct watcher *watcher)
{
    return sizeof *watcher + mixes_bytes(watcher->mixes) + recurrences_bytes(watcher->recurrences) +
           recurrences_bytes(watcher->unsaved);
}

size_t watched_bytes(const struct watched *watched)
{
    return sizeof *watched + ARRAY_BYTES(watched->window) + ARRAY_BYTES(watched->text);
}

void watcher_save(const struct watcher *watcher, struct writer *writer)
{
    write_uint(writer, watcher->lines);
    write_double(writer, watcher->novelty);
    surprise_save(&watcher->surprise, writer);
    mixes_save(watcher->mixes, writer);
    recurrences_save(watcher->recurrences, writer);
}

void watcher_load(struct model *model, struct reader *reader)
{
    struct watcher *watcher = model->watcher;
    watcher->lines = read_below(reader, WARM_UP_LINES + 1);
    watcher->novelty = read_double(reader);
    surprise_load(&watcher->surprise, reader);
    mixes_free(watcher->mixes);
    watcher->mixes = mixes_load(reader, vocab_limit(model->vocab));
    recurrences_free(watcher->recurrences);
    watcher->recurrences = recurrences_load(reader);
}

void watched_save(const struct watched *watched, struct writer *writer)
{
    write_uint(writer, watched->window.count);
    ARRAY_EACH (id, watched->window)
        write_uint(writer, *id);
    write_uint(writer, watched->settled);
    write_uint(writer, watched->number);
    write_uint(writer, watched->open);
    write_uint(writer, watched->flagged);
    write_uint(writer, watched->changed);
    write_uint(writer, watched->shaken);
    write_span(writer, bytes_span(&watched->text));
    write_uint(writer, watched->line);
}

struct watched *watched_load(struct reader *reader, const struct model *model)
{
    struct watched *watched = NEW(struct watched);
    for (uint32_t left = read_below(reader, MIX_EVENTS); left; left--) {
        symbol_id id = read_below(reader, UINT64_MAX);
        if (reader_require(reader, vocab_has(model->vocab, id)))
            ARRAY_PUSH(watched->window, id);
    }
    watched->settled = read_below(reader, watched->window.count + 1);
    watched->number = read_uint(reader);
    watched->open = read_bool(reader);
    watched->flagged = read_bool(reader);
    watched->changed = read_bool(reader);
    watched->shaken = read_bool(reader);
    bytes_append(&watched->text, span_slice(read_span(reader), 0, MOST_KEPT_TEXT));
    watched->line = read_below(reader, UINT64_MAX);
    return watched;
}
