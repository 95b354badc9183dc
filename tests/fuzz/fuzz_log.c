// A list of log records, as if their checksums had passed.
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct subject *subject = subject_new();
    struct span input = {(const char *)data, size};
    struct stored record = {.kind = STORED_CHANGE};
    while (piece_next(&input, &record.bytes))
        engine_restore(subject->engine, record);
    subject_start(subject);
    subject_check_snapshot(subject);
    subject_free(subject);
    return 0;
}
