// What the fuzz targets share. A broken promise aborts.
#pragma once

#include "daemon/engine/engine.h"
#include "proto/codec/pack.h"
#include "proto/codec/unpack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

// Takes the next piece of an input that is a list of them, each after a two-byte length.
bool piece_next(struct span *input, struct span *piece);

// An engine that keeps its last snapshot and its later records in memory.
struct subject {
    struct engine *engine;
    struct writer snapshot, records; // each a list of spans
    int64_t now;
    msgpack_zone *zone; // of all its replies
};

// Its journal is not yet set, so that it can be loaded and replayed into.
struct subject *subject_new(void);
void subject_start(struct subject *subject);
void subject_free(struct subject *subject);

// The reply, which must be a map, or NULL if it is a refusal. A long fit is cut short.
const msgpack_object *subject_run(struct subject *subject, struct span frame);
struct map request_begin(struct packer *request, const char *op, struct span model);
// Runs the request and frees it.
const msgpack_object *subject_call(struct subject *subject, struct packer *request);
// Moves the clock on, and runs what is then due.
void subject_wait(struct subject *subject, int64_t milliseconds);

// Asks each model every kind of question and changes it, which shows up what a loader let in.
void subject_exercise(struct subject *subject);
// Its snapshot and its records must give the same state again, byte for byte.
void subject_check_recovery(const struct subject *subject);
// What the engine saves, it must load.
void subject_check_snapshot(const struct subject *subject);
