// The encoding of everything stored: LEB128 integers, little-endian IEEE doubles, counted bytes.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// The kinds of counted bytes.
enum written {
    WRITTEN_TEXT,   // which may be a user's
    WRITTEN_TAG,    // of a section
    WRITTEN_UNREAD, // records that this version cannot read
};

// A zeroed writer gathers everything in `bytes`, which its user frees. With a `sink`, it hands
// the bytes over in large pieces instead, and `writer_flush` hands over the last.
struct writer {
    byte_array bytes;
    void (*sink)(void *context, struct span piece);
    void *context;
    // If set, it sees all that may hold a user's text. `forget` is checked by it.
    void (*inspect)(void *inspector, enum written kind, struct span bytes);
    void *inspector;
};

void write_uint(struct writer *writer, uint64_t value);
void write_double(struct writer *writer, double value);
void write_doubles(struct writer *writer, const double *values, size_t count);
void write_span(struct writer *writer, struct span bytes);
// The same for what is no text of a user's, and so is not inspected.
void write_opaque(struct writer *writer, struct span bytes);
// Writes nothing: for text that is stored in another form than by `write_span`.
void writer_inspect(struct writer *writer, enum written kind, struct span bytes);
// Without a length: for text formats and fixed headers.
void write_raw(struct writer *writer, struct span bytes);
// Begins a section: what follows has this version of the layout that the tag names.
void write_section(struct writer *writer, const char *tag, unsigned version);
void writer_flush(struct writer *writer);

// Its input is untrusted. The first fault sets `failed`, after which every read gives 0, so a
// loader may check once at the end, as long as it never indexes by an unchecked value.
struct reader {
    struct span rest;
    bool failed;
    bool untagged;    // the input is in storage format 1, whose sections have no tag or version
    unsigned version; // of the section that was begun last
};

uint64_t read_uint(struct reader *reader);
// Fails unless the value is under `bound`.
uint32_t read_below(struct reader *reader, uint64_t bound);
// A time or a count that is safe to add to: fails if it is over 2^62.
int64_t read_number(struct reader *reader);
bool read_bool(struct reader *reader);
// A count of items that each take at least `item_bytes` of what is left, and so is safe to
// allocate for.
size_t read_count(struct reader *reader, size_t item_bytes);
// Fails on NaN.
double read_double(struct reader *reader);
void read_doubles(struct reader *reader, double *values, size_t count);
// Points into the input.
struct span read_span(struct reader *reader);
// Fails unless a section with this tag comes next, at a version from 1 to `newest`. Returns the
// version, which is 1 if the input is untagged.
unsigned read_section(struct reader *reader, const char *tag, unsigned newest);
// Fails unless `condition` holds. Returns whether all is well so far.
bool reader_require(struct reader *reader, bool condition);
