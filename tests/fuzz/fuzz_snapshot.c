// One model of a snapshot, as if its checksum had passed.
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct subject *subject = subject_new();
    struct span input = {(const char *)data, size};
    if (engine_restore(subject->engine, (struct stored){STORED_MODEL, input})) {
        subject_start(subject);
        subject_exercise(subject);
        subject_check_snapshot(subject);
    }
    subject_free(subject);
    return 0;
}
