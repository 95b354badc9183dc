// Stored models that this version cannot load. Each is kept as the records that it was found in.
#pragma once

#include "daemon/engine/engine_state.h"

struct unloaded {
    uint32_t number;   // of its name
    const char *cause; // a literal
    size_t count;
    struct writer records;
};

// Adds a record to the model of this name, which is set aside for `cause` unless it is already.
void unloaded_add(struct engine *engine, struct span name, const char *cause, struct stored record);
void unloaded_remove(struct engine *engine, struct unloaded *unloaded);
// Fails, with the cause and the mend, if the model of this name is set aside.
bool unloaded_check(const struct engine *engine, struct span name, struct status *status);

// Writes a count, and that many records for `stored_read`.
void unloaded_save(const struct unloaded *unloaded, struct writer *writer);
struct stored stored_read(struct reader *reader);
