#include "daemon/engine/staged.h"

struct staged {
    uint64_t ticket;
    byte_array frame;
};

// A ticket from before a crash may be used again, so the latest that has it is the one.
static struct staged *find(const struct engine *engine, uint64_t ticket)
{
    for (size_t i = engine->staged.count; i--;)
        if (engine->staged.items[i]->ticket == ticket)
            return engine->staged.items[i];
    return NULL;
}

byte_array engine_join_piece(struct engine *engine, const struct record *piece)
{
    if (piece->kind == RECORD_FIRST_PIECE) {
        struct staged *first = NEW(struct staged);
        first->ticket = piece->ticket;
        ARRAY_PUSH(engine->staged, first);
    }
    struct staged *staged = find(engine, piece->ticket);
    if (!staged)
        return (byte_array){0};
    bytes_append(&staged->frame, piece->frame);
    if (piece->kind != RECORD_LAST_PIECE)
        return (byte_array){0};
    struct record head = *piece;
    struct writer whole = {0};
    head.kind = RECORD_REQUEST;
    record_write_head(&head, &whole);
    write_raw(&whole, bytes_span(&staged->frame));
    ARRAY_FREE(staged->frame);
    return whole.bytes;
}

void engine_drop_staged(struct engine *engine)
{
    ARRAY_EACH (staged, engine->staged) {
        ARRAY_FREE((*staged)->frame);
        free(*staged);
    }
    ARRAY_FREE(engine->staged);
}
