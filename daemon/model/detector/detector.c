#include "daemon/model/detector/detector.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t signature_of(uint64_t detector, uint64_t first, uint64_t second)
{
    return XXH3_64bits((uint64_t[]){detector, first, second}, 3 * sizeof first) | 1;
}

uint64_t signature_of_new(uint64_t name)
{
    return signature_of(0, name, 0);
}

double subject_probability(const struct subject *subject, symbol_id id)
{
    struct context context = *subject->context;
    double p = 0;
    ngram_estimator.score(subject->counts, &context, &id, 1, &p);
    return p;
}
