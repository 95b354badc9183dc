#include "daemon/model/cursor.h"

void context_prune(struct context *context, struct symbol_map map)
{
    for (uint32_t i = 0; i < context->length; i++)
        if (context->ids[i] < map.count && map.to[context->ids[i]] == SYMBOL_UNKNOWN)
            *context = (struct context){0};
}

void context_save(const struct context *context, struct writer *writer)
{
    write_uint(writer, context->length);
    for (uint32_t i = 0; i < context->length; i++)
        write_uint(writer, context->ids[i]);
}

struct context context_load(struct reader *reader, uint64_t symbol_limit)
{
    struct context context = {.length = read_below(reader, MAX_ORDER + 1)};
    for (uint32_t i = 0; i < context.length; i++)
        context.ids[i] = read_below(reader, symbol_limit);
    return context;
}

void cursor_free(struct cursor *cursor)
{
    track_free(cursor->track);
    *cursor = (struct cursor){0};
}

void cursor_prune(struct cursor *cursor, struct symbol_map map)
{
    context_prune(&cursor->context, map);
    if (cursor->track)
        track_renumber(cursor->track, map);
}

size_t cursor_bytes(const struct cursor *cursor)
{
    return cursor->track ? track_bytes(cursor->track) : 0;
}

void cursor_save(const struct cursor *cursor, struct writer *writer)
{
    context_save(&cursor->context, writer);
    write_uint(writer, cursor->track != NULL);
    if (cursor->track)
        track_save(cursor->track, writer);
}

struct cursor cursor_load(struct reader *reader, uint32_t symbol_limit, bool may_have_track)
{
    struct cursor cursor = {.context = context_load(reader, symbol_limit)};
    if (read_bool(reader) && reader_require(reader, may_have_track))
        cursor.track = track_load(reader, symbol_limit);
    return cursor;
}
