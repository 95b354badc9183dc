// The inner loops of HMM inference, and the choice among their variants.
//
// A row is a vector over states: `stride` doubles, zero past the last state, or -INFINITY if it
// holds logarithms. A matrix is `stride` rows.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KERNEL_MAX_STRIDE = 1024,
    KERNEL_BLOCK = 512,  // the most symbols in a `sweep`
    KERNEL_RESCALE = 16, // symbols between two rescalings
};

// Beside a number at least this large, what was lost to underflow is less than rounding.
#define KERNEL_FLOOR 1e-280

typedef uint16_t hmm_state;

// The log density of a number x in each state, as the quadratic
// constant + (x - centre) (linear + (x - centre) square) + log_base(x).
enum { TERM_CENTRE, TERM_CONSTANT, TERM_LINEAR, TERM_SQUARE, DENSITY_TERMS };

// What an HMM makes of a vector of `width` numbers, whose log densities add up.
struct densities {
    size_t width;
    double (*log_base)(double x); // the part that is the same in every state; may be NULL
    // A row of the logarithms of 1, and then DENSITY_TERMS rows for each of the numbers.
    _Alignas(64) double terms[];
};

// A sequence as the HMM sees it: P(symbol t | state i) is rows[index[t] * stride + i], or
// rows[t * stride + i] if `index` is NULL. A missing observation is a row of ones. Rows may hold
// zeros.
//
// With `densities`, `rows` holds the numbers themselves instead, with NaN for a missing one, and
// there is no `index`. Only the kernel's `densities` and `moments` take such evidence.
struct evidence {
    const double *rows;
    size_t row_count;
    const uint32_t *index;
    size_t length;
    const struct densities *densities;
};

static inline size_t evidence_number(struct evidence evidence, size_t t)
{
    return evidence.index ? evidence.index[t] : t;
}

static inline const double *evidence_row(struct evidence evidence, size_t stride, size_t t)
{
    return evidence.rows + evidence_number(evidence, t) * stride;
}

static inline struct evidence evidence_slice(struct evidence whole, size_t stride, size_t from,
                                             size_t length)
{
    if (whole.index)
        return (struct evidence){whole.rows, whole.row_count, whole.index + from, length,
                                 whole.densities};
    size_t step = whole.densities ? whole.densities->width : stride;
    return (struct evidence){whole.rows + from * step, length, NULL, length, whole.densities};
}

// The hidden chain, in every form that the loops read.
struct kernel_chain {
    size_t states, stride;
    const double *start, *log_start;
    const double *transition, *log_transition; // row i: out of state i
    const double *inbound, *log_inbound;       // row j: into state j
    const double *unreached;                   // 1 where no transition leads, the padding too
    double least_start, least_transition;      // of those that are not 0
};

// One run of the forward algorithm, and what the backward one needs of it. With A the transitions
// and e(t) the evidence, prior(t) = alpha(t-1) A and alpha(t) = prior(t) * e(t).
struct sweep {
    struct evidence evidence; // of 1 to KERNEL_BLOCK symbols
    bool from_start;          // prior(0) is the start, and there is no alpha(-1)
    bool before_lossy;        // some of alpha(-1) may have been lost to underflow

    double *alphas;   // if not NULL, gets alpha(t) in row t + 1, and alpha(-1) in row 0
    double *probs;    // if not NULL, gets P(symbol t | those before)
    double *prior;    // gets the last one
    bool after_lossy; // some of the last alpha may have been lost
    double log_prob;
    double scales[KERNEL_BLOCK / KERNEL_RESCALE]; // powers of two that multiplied the priors
};

// Where a backward run adds what it expects.
struct sweep_sums {
    double *states;        // if not NULL, each posterior is added to a row of this:
    const uint32_t *index; // row index[t], or row t if this is NULL
    double *transitions;   // if not NULL, a row for each state
};

struct kernel {
    const char *name;
    size_t lanes;

    // Writes the logarithms of row t of the evidence to row t of `out`.
    void (*log)(struct evidence evidence, size_t stride, double *out);
    // out = row * matrix, which must not overlap.
    void (*multiply)(const struct kernel_chain *chain, const double *row, const double *matrix,
                     double *out);
    // From alpha(-1), in any scale up to about 1, to the last alpha; they may be the same row.
    // False if underflow may have changed the result, or the evidence is impossible. Then `after`
    // is untouched, and the run has to be made in logarithms.
    bool (*forward)(const struct kernel_chain *chain, const double *before, struct sweep *sweep,
                    double *after);
    // Takes `posterior` from the last symbol of a sweep with `alphas` to the symbol before its
    // first; or to its first, if it began at the start. `scratch` has a row for each symbol.
    void (*backward)(const struct kernel_chain *chain, const struct sweep *sweep, double *posterior,
                     struct sweep_sums into, double *scratch);

    // The same two in logarithms, where nothing underflows, and a symbol at a time.
    // Fills `after` with the log belief at a symbol whose log evidence is `row`, from that at
    // the symbol before it, which is NULL at the start. Returns the symbol's log probability.
    double (*log_forward)(const struct kernel_chain *chain, const double *before, const double *row,
                          double *after);
    // Takes `posterior` one symbol back, to where the log belief was `before`. Adds the expected
    // moves between the two to `transitions`, unless that is NULL.
    void (*log_backward)(const struct kernel_chain *chain, const double *before, double *posterior,
                         double *transitions);
    // Shifts logarithms so that their exponentials sum to 1, and returns the logarithm of what
    // they summed to. If that is -INFINITY, they stay as they are.
    double (*log_normalise)(const struct kernel_chain *chain, double *logs);

    // Moves the log probabilities of the best path into each state on over evidence in
    // logarithms. Row t of `back` gets each state's best predecessor, the first among equals;
    // but any state will do for one that is on none of the paths that are left at the end.
    void (*viterbi)(const struct kernel_chain *chain, struct evidence logs, double *scores,
                    hmm_state *back);

    // Writes the log densities at t to row t of `out`, less the largest, which goes to shifts[t].
    // They leave out `log_base`.
    void (*densities)(const struct kernel_chain *chain, struct evidence numbers, double *out,
                      double *shifts);
    // Replaces `count` logarithms of at most 0, a multiple of `lanes`, with their exponentials.
    // Returns whether any that was finite became 0.
    bool (*exp)(double *logs, size_t count);
    // Weighs number `column` at each t by row t of `weights`. `out` gets three rows: the sum of the
    // weights, the mean, and the sum of squared deviations from it.
    void (*moments)(const struct kernel_chain *chain, struct evidence numbers, size_t column,
                    const double *weights, double *out);
};

// The row length for this many states: 2, 4 or a multiple of 8.
size_t kernel_stride(size_t states);

// The variants that this CPU runs, narrowest first: "reference", "baseline", and on x86-64
// "avx2" and "avx512". NULL past the last.
const struct kernel *kernel_variant(size_t number);
// The widest one that fits in such rows, but none past the one that $NEXTSYM_KERNEL names.
const struct kernel *kernel_choose(size_t stride);
