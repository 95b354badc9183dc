// The files of a state folder. `snapshot-N` holds all that came before `log-N`, and the logs follow
// each other from there; with no snapshot they begin at 1. A file gets its name only once it is
// on disk: until then it is a draft.
#pragma once

#include "common/base/mem.h"
#include "common/base/status.h"
#include "daemon/store/framing.h"

// Of the subfolders in which `salvage` keeps the files that it found.
#define DAMAGED_PREFIX "damaged-"

struct folder {
    char *path;
    int directory, lock;
};

struct file {
    enum file_kind kind;
    uint64_t generation;
};
typedef ARRAY(struct file) file_array;

struct file_name {
    char text[32];
};
struct file_name file_name(struct file file);

// Creates the folder and its parents, for their owner alone. Sets errno when it fails.
bool folder_make(const char *path);
// Opens or creates a lock file and holds it until it is closed. On failure it returns -1 and sets
// errno, to EAGAIN if it is held already, even by this process.
int lock_take(int directory, const char *name);

// Creates and locks it. Close it even if this fails.
bool folder_open(struct folder *folder, const char *path, struct status *status);
void folder_close(struct folder *folder);
// Reports errno as a failure to `verb` this file. Returns false.
bool folder_fail(const struct folder *folder, const char *verb, struct file file,
                 struct status *status);

// Reports that this file has a newer format. Returns false.
bool folder_refuse_newer(const struct folder *folder, struct file file, struct status *status);

// Oldest first, each snapshot before its log. The caller frees `files`.
bool folder_list(const struct folder *folder, file_array *files, struct status *status);
// The index of the newest snapshot, or 0. There must be at least one file.
size_t files_first_needed(const file_array *files);
// Returns -1 on failure.
int folder_edit(const struct folder *folder, struct file file, struct status *status);
bool folder_map(const struct folder *folder, struct file file, struct span *bytes,
                struct status *status);
void folder_unmap(struct span bytes);

// An empty draft, or -1.
int folder_draft(const struct folder *folder, enum file_kind kind, struct status *status);
void folder_discard(const struct folder *folder, enum file_kind kind);
// Makes the draft durable under the name of `file`.
bool folder_publish(const struct folder *folder, int draft, struct file file,
                    struct status *status);
bool folder_sync(const struct folder *folder, struct status *status);
// Deletes, durably, the files before this generation.
bool folder_prune(const struct folder *folder, uint64_t generation, struct status *status);
