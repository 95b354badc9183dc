// A list of requests. Each must get a reply, and what they leave must be recovered exactly.
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct subject *subject = subject_new();
    subject_start(subject);
    struct span input = {(const char *)data, size}, frame;
    while (piece_next(&input, &frame)) {
        // A copy of just that size, so that a read past its end is caught.
        char *copy = mem_copy(frame.data, frame.size, 1);
        subject_run(subject, (struct span){copy, frame.size});
        free(copy);
        subject_wait(subject, frame.size ? 1 : INT32_MAX);
    }
    subject_check_recovery(subject);
    subject_check_snapshot(subject);
    subject_free(subject);
    return 0;
}
