// All that the learner does differently for symbols and for numbers.
#pragma once

#include "daemon/math/hmm/learner/estimate.h"

// Either all counts are shared out again, or state `freed` is merged into `kept` and then takes
// half of `split`.
struct proposal {
    bool restarts;
    bool sticky; // the new states begin by mostly following themselves, or else each other
    uint32_t kept, freed, split;
};

// The memory behind the evidence of a batch. Zeroed, it is empty.
struct layout {
    double *rows;
    uint32_t row_count;
    double_array numbers;
    struct densities *densities;
};

struct emitter_ops {
    // The evidence of a whole batch, which is valid until the layout is used again.
    struct evidence (*lay_out)(const struct estimate *estimate, const struct minibatch *batch,
                               struct layout *layout);
    // Sets cell i * states + j, for i < j, to the chi-squared statistic between what the two states
    // emit.
    void (*compare)(const struct emitter *emitter, const struct sums *sums,
                    const struct minibatch *sample, double *disagreements);
    // Sets cell i * states + j, which is 0, to the Bhattacharyya coefficient of the emissions of
    // the leader's state i and the rival's state j.
    void (*overlap)(const struct emitter *emitter, const struct sums *leader,
                    const struct sums *rival, const struct minibatch *sample, double *overlaps);

    // The rest are NULL if the counts of symbols say all.
    // Fills in the moments of a rival's sums, whose counts were just made from `source`.
    void (*propose)(const struct emitter *emitter, const struct proposal *proposal,
                    const struct sums *source, const struct minibatch *sample, struct rng rng,
                    struct sums *sums);
    // Completes a table that has the estimate's chain.
    void (*tabulate)(const struct estimate *estimate, struct hmm_table *table);
    // Takes on a table's emissions, as if each state had been visited so often.
    void (*adopt)(struct emitter *emitter, const struct hmm_table *table, const double *visits,
                  struct sums *sums);
};

struct emitter {
    const struct emitter_ops *ops;
    const struct family *family;          // NULL for symbols
    ARRAY(struct resolution) resolutions; // of each column, once there have been numbers
};

extern const struct emitter_ops symbol_emitter, number_emitter;

static inline uint32_t emitter_width(const struct emitter *emitter)
{
    return (uint32_t)emitter->resolutions.count;
}

// One column's part in the chi-squared statistic between two rows with these totals.
static inline double disagreement(double a, double b, double total_a, double total_b)
{
    double gap = a * total_b - b * total_a, spread = (a + b) * total_a * total_b;
    return spread > 0 ? gap * gap / spread : 0;
}
