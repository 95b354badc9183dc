// A record of a snapshot: its format, a model's name, whether it is set aside, and then either the
// model with its streams and producers, or the records that it is kept as.
#pragma once

#include "daemon/engine/engine_state.h"

void entry_save(const struct engine *engine, const struct entry *entry, struct writer *writer);
// Reads the start of a record. `name` is empty if the reader has failed.
struct reader snapshot_record_open(struct span record, struct span *name, bool *unloaded);
// Reads the rest of one that is not set aside. If it fails, it adds nothing.
bool entry_load(struct engine *engine, struct span name, struct reader *reader);
