// A record of a snapshot: its format, a model's name, its kind, and what that kind holds.
#pragma once

#include "daemon/engine/engine_state.h"

enum snapshot_kind {
    SNAPSHOT_MODEL,    // the model, with its streams and producers
    SNAPSHOT_UNLOADED, // the records that a model is kept as while it is set aside
    SNAPSHOT_REQUEST,  // a record of the journal, for the rest of an observe that is half applied
    SNAPSHOT_KINDS,
};

void entry_save(const struct engine *engine, const struct entry *entry, struct writer *writer);
// Reads the start of a record. `name` is empty if the reader has failed.
struct reader snapshot_record_open(struct span record, struct span *name, enum snapshot_kind *kind);
// Reads the rest of a SNAPSHOT_MODEL. If it fails, it adds nothing.
bool entry_load(struct engine *engine, struct span name, struct reader *reader);
