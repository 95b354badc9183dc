// Which programs write the lines of several processes, threads or requests in among each other.
// Their order then means something only within each of those.
#pragma once

#include "common/base/vocab.h"

enum { RECENT_PROCESSES = 32 };

struct process_history {
    uint32_t owner, evidence;
    uint32_t recent[RECENT_PROCESSES]; // their hashes, the latest first
};

// Zeroed, it has seen nothing.
struct interleaving {
    struct vocab *owners; // the hash of each program
    ARRAY(struct process_history) programs;
    uint16_t hints[32]; // where a program with these low bits was last found
};

void interleaving_free(struct interleaving *interleaving);
// Whether the program's lines are to be told apart by `process`, which is not empty. Once they are,
// they stay so. Only with `learn` does the line count towards that.
bool interleaving_note(struct interleaving *interleaving, uint32_t owner, struct span process,
                       bool learn);
void interleaving_merge(struct interleaving *into, const struct interleaving *from);

size_t interleaving_bytes(const struct interleaving *interleaving);
void interleaving_save(const struct interleaving *interleaving, struct writer *writer);
// Into a zeroed one.
void interleaving_load(struct interleaving *interleaving, struct reader *reader);
