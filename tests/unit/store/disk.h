// Stands between the store and the kernel: fails chosen calls, and knows what a power cut would
// leave. The calls are writes, syncs, renames, truncations and deletions.
#pragma once

#include <stdbool.h>

enum crash {
    CRASH_KILL,        // all that was written survives
    CRASH_POWER,       // only what was synced, of the names too
    CRASH_POWER_NAMES, // the newest names, with only what was synced in each file
    CRASH_POWER_TORN,  // what was synced, and half of what was appended since
    CRASH_KINDS,
};

struct disk {
    int calls;
    int first_failure, failures; // this many calls fail, from that one on
    void (*before_call)(void);   // may be NULL; its own calls pass straight through
};
extern struct disk disk;

// Starts afresh, on an empty folder that exists.
void disk_watch(const char *folder);
void disk_unwatch(void);
// Fills an empty folder with what this crash would leave now.
void disk_crash(enum crash crash, const char *copy);
