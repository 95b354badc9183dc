// One model of a snapshot, as if its checksum had passed. The first byte chooses its format.
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct subject *subject = subject_new();
    struct span input = {(const char *)data, size};
    unsigned format = format_next(&input);
    if (engine_restore(subject->engine, (struct stored){STORED_MODEL, format, input})) {
        subject_start(subject);
        subject_exercise(subject);
        subject_check_snapshot(subject);
    }
    subject_free(subject);
    return 0;
}
