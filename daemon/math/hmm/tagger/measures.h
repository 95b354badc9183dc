// What each state of a tagger has emitted, when that is numbers.
#pragma once

#include "daemon/math/hmm/hmm.h"
#include "daemon/math/hmm/moments.h"

// Zeroed, it has none.
struct measures {
    const struct family *family;
    ARRAY(struct resolution) resolutions; // of each column
    ARRAY(struct moment) moments;         // of each column of each state that has had numbers
};

void measures_release(struct measures *measures);
// With `robust`, an outlier counts as if it were less far out.
void measures_add(struct measures *measures, uint32_t state, const double *numbers, uint32_t width,
                  bool robust);
// Adds the other's state `from` to `state`.
void measures_merge(struct measures *measures, uint32_t state, const struct measures *other,
                    uint32_t from);
void measures_halve(struct measures *measures);
// Completes a table that has its chain. With `smooth`, a state with few numbers is kept wide.
void measures_tabulate(const struct measures *measures, bool smooth, struct hmm_table *table);

size_t measures_bytes(const struct measures *measures);
void measures_save(const struct measures *measures, struct writer *writer);
void measures_load(struct measures *measures, struct reader *reader);
