// The layout that logs and snapshots share: a header, then framed records. docs/storage.md has
// the bytes. A position counts the bytes, frames included, of all the records that came before.
#pragma once

#include <stdint.h>
#include <xxhash.h>

#include "common/base/span.h"

enum file_kind { FILE_LOG, FILE_SNAPSHOT };
enum { HEADER_BYTES = 40, FRAME_BYTES = 16 };

struct file_header {
    uint64_t start;  // where in the history the log begins, or the snapshot was taken
    uint64_t end;    // the records before this position are known to have reached the disk
    unsigned format; // of its records
};

enum header_state { HEADER_SOUND, HEADER_DAMAGED, HEADER_NEWER };

// These two write at an offset, and set errno when they fail.
bool file_write(int file, struct span bytes, uint64_t offset);
bool file_header_write(int file, enum file_kind kind, struct file_header header);
enum header_state file_header_parse(struct span file, enum file_kind kind,
                                    struct file_header *header);

// Frames records whose bytes come in pieces.
struct framer {
    XXH3_state_t *hash;
    uint64_t position, size;
    char frame[FRAME_BYTES];
};

struct framer framer_new(void);
void framer_free(struct framer *framer);
void framer_begin(struct framer *framer, uint64_t position);
void framer_add(struct framer *framer, struct span piece);
// The bytes that go before the record, valid until the next.
struct span framer_finish(struct framer *framer);

// What is still to be read of a file.
struct records {
    struct span rest;
    uint64_t position;
};

// False, without moving, unless a whole record that belongs at this position comes next.
bool records_next(struct records *records, struct span *record);
// Passes over damage to the next whole record, if there is one.
bool records_seek(struct records *records, struct span *record);
