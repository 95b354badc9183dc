// An exported model, less the checksum at its end. It is imported, and merged into itself.
#include <xxhash.h>

#include "tests/fuzz/fuzzing.h"

static bool offer(struct subject *subject, const char *op, struct span model)
{
    struct packer request = {0};
    struct map map = request_begin(&request, op, span_of("m"));
    pack_bytes(map_key(&map, "data"), model);
    return subject_call(subject, &request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    XXH64_canonical_t checksum;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits(data, size));
    byte_array model = {0};
    bytes_append(&model, (struct span){(const char *)data, size});
    bytes_append(&model, (struct span){(const char *)&checksum, sizeof checksum});
    struct subject *subject = subject_new();
    subject_start(subject);
    if (offer(subject, "import", bytes_span(&model))) {
        offer(subject, "merge", bytes_span(&model));
        subject_exercise(subject);
        subject_check_snapshot(subject);
    }
    subject_free(subject);
    ARRAY_FREE(model);
    return 0;
}
