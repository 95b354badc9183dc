// One model of a snapshot, as if its checksum had passed.
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct subject *subject = subject_new();
    if (engine_load_part(subject->engine, &(struct reader){.rest = {(const char *)data, size}})) {
        subject_start(subject);
        subject_exercise(subject);
        subject_check_snapshot(subject);
    }
    subject_free(subject);
    return 0;
}
