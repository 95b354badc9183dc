#include "daemon/math/hmm/filter.h"

#include <math.h>

#include "daemon/math/hmm/belief.h"
#include "daemon/math/hmm/evidence.h"

struct filter {
    uint32_t states;
    struct belief belief; // in `row`
    double row[];
};

static size_t bytes_for(uint32_t states)
{
    return sizeof(struct filter) + hmm_stride(states) * sizeof(double);
}

struct filter *filter_new(uint32_t states)
{
    struct filter *filter = mem_new(1, bytes_for(states));
    filter->states = states;
    filter->belief = (struct belief){BELIEF_START, filter->row};
    return filter;
}

struct filter *filter_copy(const struct filter *filter)
{
    struct filter *copy = mem_copy(filter, 1, filter_bytes(filter));
    copy->belief.row = copy->row;
    return copy;
}

void filter_free(struct filter *filter)
{
    free(filter);
}

// Takes in a symbol that no path reaches.
static void filter_recover(struct filter *filter, const struct hmm *hmm, struct evidence one)
{
    HMM_ROW(ones);
    for (size_t i = 0; i < hmm->stride; i++)
        ones[i] = i < hmm->states;
    if (!one.densities && row_sum(evidence_row(one, hmm->stride, 0), hmm->states) == 0) {
        double ignored = 0;
        one = (struct evidence){ones, 1, .length = 1};
        if (belief_advance(&filter->belief, hmm, one, NULL, &ignored))
            return;
    }
    evidence_log_row(hmm, one, 0, filter->row);
    hmm_log_normalise(hmm, filter->row);
    filter->belief.form = BELIEF_LOGS;
}

double filter_push(struct filter *filter, const struct hmm *hmm, struct evidence evidence,
                   double *probs)
{
    double log_prob = 0;
    for (size_t t = 0; t < evidence.length; t++) {
        struct evidence rest = evidence_slice(evidence, hmm->stride, t, evidence.length - t);
        t += belief_advance(&filter->belief, hmm, rest, probs ? probs + t : NULL, &log_prob);
        if (t == evidence.length)
            break;
        filter_recover(filter, hmm, evidence_slice(evidence, hmm->stride, t, 1));
        log_prob = -INFINITY;
        if (probs)
            probs[t] = evidence.densities ? -INFINITY : 0;
    }
    return log_prob;
}

double filter_end(struct filter *filter, const struct hmm *hmm)
{
    HMM_ROW(posterior);
    bool counts = hmm->end && filter->belief.form != BELIEF_START;
    double log_prob = counts ? belief_ending(filter->belief, hmm, posterior) : 0;
    filter->belief.form = BELIEF_START;
    return log_prob;
}

bool filter_belief(const struct filter *filter, double *belief)
{
    if (filter->belief.form == BELIEF_START)
        return false;
    belief_probabilities(filter->belief, filter->states, belief);
    return true;
}

size_t filter_bytes(const struct filter *filter)
{
    return bytes_for(filter->states);
}

void filter_save(const struct filter *filter, struct writer *writer)
{
    write_uint(writer, filter->belief.form);
    if (filter->belief.form != BELIEF_START)
        write_doubles(writer, filter->row, filter->states);
}

static bool belief_is_sound(struct belief belief, size_t states)
{
    double top = belief.row[row_best(belief.row, states)];
    if (belief.form == BELIEF_LOGS)
        return fabs(top) <= log(2.0 * (double)states);
    for (size_t i = 0; i < states; i++)
        if (belief.row[i] < 0)
            return false;
    return top >= KERNEL_FLOOR / (2.0 * (double)states) && top <= 1 / KERNEL_FLOOR;
}

struct filter *filter_load(struct reader *reader, uint32_t states)
{
    struct filter *filter = filter_new(states);
    struct belief belief = {read_below(reader, BELIEF_LOGS + 1), filter->row};
    if (belief.form == BELIEF_START)
        return filter;
    read_doubles(reader, filter->row, states);
    for (size_t i = states; belief.form == BELIEF_LOGS && i < hmm_stride(states); i++)
        filter->row[i] = -INFINITY;
    if (reader_require(reader, belief_is_sound(belief, states)))
        filter->belief = belief;
    return filter;
}
