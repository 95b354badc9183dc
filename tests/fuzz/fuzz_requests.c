// A list of requests. Each must get a reply, and what they leave must replay, save and load.
#include "tests/fuzz/fuzzing.h"

static void check_replay(const struct subject *subject)
{
    struct subject *copy = subject_new();
    struct status status;
    for (struct reader records = {.rest = bytes_span(&subject->records.bytes)}; records.rest.size;)
        REQUIRE(engine_replay(copy->engine, read_span(&records), &status));
    subject_start(copy);
    subject_free(copy);
}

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
    check_replay(subject);
    subject_check_snapshot(subject);
    subject_free(subject);
    return 0;
}
