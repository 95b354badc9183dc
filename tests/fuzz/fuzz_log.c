// A list of log records, as if their checksums had passed. The first byte chooses their format.
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct subject *subject = subject_new();
    struct span input = {(const char *)data, size};
    struct stored record = {STORED_CHANGE, .format = format_next(&input)};
    while (piece_next(&input, &record.bytes))
        engine_restore(subject->engine, record);
    subject_start(subject);
    subject_check_snapshot(subject);
    subject_free(subject);
    return 0;
}
