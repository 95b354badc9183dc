// The `next` of a source that cuts its text with a tokenizer.
#pragma once

#include "daemon/model/source/source.h"

static inline bool scan_tokens(struct tokenizer *tokenizer, struct scan *scan)
{
    enum { PIECE_BYTES = 8192 }; // so few that their tokens stay in the processor's cache
    token_list_clear(&scan->list);
    if (scan->mode == SCAN_FLUSH) {
        tokenizer_flush(tokenizer, &scan->list);
        scan->mode = SCAN_DONE;
        return true;
    }
    if (scan->mode == SCAN_TEXT && scan->continues)
        tokenizer_continue(tokenizer);
    scan->continues = false;
    if (!scan->text.size)
        return false;
    tokenizer_feed(tokenizer, span_slice(scan->text, 0, PIECE_BYTES), &scan->list);
    scan->text = span_slice(scan->text, PIECE_BYTES, SIZE_MAX);
    return true;
}
