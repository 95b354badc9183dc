// Appending to the newest file of the write-ahead log.
#pragma once

#include "daemon/store/folder.h"

struct wal {
    int file;
    uint64_t generation;
    uint64_t start;    // the position of its first record
    uint64_t written;  // the position up to which the kernel has it
    uint64_t appended; // the position of the next record
    bool used;         // whether anything was ever put into the file
    byte_array buffer;
    struct framer framer;
};

// Creates an empty log, durably. Returns -1 on failure.
int wal_create(const struct folder *folder, uint64_t generation, struct status *status);
// These two set errno when they fail. The file then ends in a torn record, and is of no more use.
bool wal_append(struct wal *wal, struct span head, struct span body);
bool wal_flush(struct wal *wal);
void wal_close(struct wal *wal);
