// The engine's models by name, and their share of its memory.
#pragma once

#include "daemon/engine/engine_state.h"

// NULL, with the reason, if there is none or it is set aside.
struct entry *catalog_find(const struct engine *engine, struct span name, struct status *status);
struct span catalog_name(const struct engine *engine, const struct entry *entry);
// Takes the model.
struct entry *catalog_add(struct engine *engine, struct span name, struct model *model);
// Takes it out of the engine. `entry_free` may then run on any thread.
void catalog_detach(struct engine *engine, struct entry *entry);
void entry_free(struct entry *entry);
// Does both.
void catalog_remove(struct engine *engine, struct entry *entry);
// Brings the model's figures and timer, and so the engine's memory, up to date.
void catalog_account(struct engine *engine, struct entry *entry);
