// The `times` and `names` of an `observe`, which only its alerts use.
#pragma once

#include "common/text/token_list.h"
#include "daemon/model/ingest.h"
#include "proto/codec/request.h"

// Zeroed, there are none.
struct captions {
    ARRAY(int64_t) times;
    ARRAY(struct span) names;
};

// Safe on any thread.
bool captions_read(struct captions *captions, const struct request *request, size_t symbols,
                   struct status *status);
// Hands over those that go with the tokens from `at` on. None of the tokens has been fed yet.
void captions_give(const struct captions *captions, const struct token_list *list, size_t at,
                   struct ingest *ingest);
void captions_free(struct captions *captions);
