#include "daemon/math/counts/context.h"

void context_push(struct context *context, const symbol_id *ids, size_t count)
{
    if (count == 1 && ids[0] != SYMBOL_END) { // a keystroke or a log line
        symbol_id id = ids[0];
        if (context->length == MAX_ORDER)
            memmove(context->ids, context->ids + 1, sizeof context->ids - sizeof id);
        context->length += context->length < MAX_ORDER;
        context->ids[context->length - 1] = id;
        return;
    }
    size_t fresh = 0;
    while (fresh < MIN(count, MAX_ORDER) && ids[count - 1 - fresh] != SYMBOL_END)
        fresh++;
    size_t kept = fresh < count ? 0 : MIN(context->length, MAX_ORDER - fresh);
    struct context moved = {.length = (uint32_t)(kept + fresh)};
    mem_move(moved.ids, context->ids + context->length - kept, kept * sizeof *ids);
    if (fresh)
        memcpy(moved.ids + kept, ids + count - fresh, fresh * sizeof *ids);
    *context = moved;
}
