// An engine on a store, and files to play with.
#pragma once

#include <limits.h>

#include "daemon/store/steps.h"

struct path {
    char text[PATH_MAX];
};

struct path path_in(const char *folder, const char *name);
struct path scratch_new(void);
// Removes the folder and all in it.
void scratch_free(const struct path *folder);
byte_array file_load(const char *path);
void file_save(const char *path, struct span bytes);

struct rig {
    struct engine *engine;
    struct store *store; // NULL if it did not open
    struct status status;
};

struct rig rig_open(const char *folder);
bool rig_close(struct rig *rig);

// These two only journal. They return whether the engine accepted the request.
bool rig_create(struct rig *rig, const char *model);
// One sequence of `count` symbols. With a `seq` other than 0 it is applied only once.
bool rig_observe(struct rig *rig, const char *model, size_t count, uint64_t seq);
// How many symbols the model has learned; -1 if there is no such model.
int64_t rig_observed(struct rig *rig, const char *model);
