// Joins the pieces in which a large request was journalled, during recovery.
#pragma once

#include "daemon/engine/journal.h"

// Takes one piece. After the last it returns the whole request as one record, which the caller
// frees. Otherwise, or if the first piece was lost, the result is empty.
byte_array engine_join_piece(struct engine *engine, const struct record *piece);
// Drops the requests whose last piece has not come.
void engine_drop_staged(struct engine *engine);
