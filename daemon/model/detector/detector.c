#include "daemon/model/detector/detector.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t signature_of(enum signature_kind kind, uint64_t first, uint64_t second)
{
    return XXH3_64bits((uint64_t[]){kind, first, second}, 3 * sizeof first) | 1;
}

uint64_t signature_of_new(uint64_t name)
{
    return signature_of(SIGNATURE_NEW, name, 0);
}

bool subject_is_timed(const struct subject *subject)
{
    return subject->event && subject->event->timed;
}

double subject_probability(const struct subject *subject, symbol_id id)
{
    struct context context = *subject->context;
    double p = 0;
    ngram_estimator.score(subject->counts, &context, &id, 1, &p);
    return p;
}
