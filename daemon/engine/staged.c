#include "daemon/engine/staged.h"

struct staged {
    uint64_t ticket;
    struct writer record;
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
        record_write_head(&(struct record){RECORD_REQUEST, .time = piece->time}, &first->record);
        ARRAY_PUSH(engine->staged, first);
    }
    struct staged *staged = find(engine, piece->ticket);
    if (!staged)
        return (byte_array){0};
    write_raw(&staged->record, piece->frame);
    if (piece->kind != RECORD_LAST_PIECE)
        return (byte_array){0};
    byte_array whole = staged->record.bytes;
    *staged = (struct staged){0};
    return whole;
}

void engine_drop_staged(struct engine *engine)
{
    ARRAY_EACH (staged, engine->staged) {
        ARRAY_FREE((*staged)->record.bytes);
        free(*staged);
    }
    ARRAY_FREE(engine->staged);
}
