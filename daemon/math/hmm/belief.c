#include "daemon/math/hmm/belief.h"

#include <float.h>
#include <math.h>

void belief_logs(struct belief belief, const struct hmm *hmm, double *logs)
{
    if (belief.form == BELIEF_LOGS) {
        memcpy(logs, belief.row, hmm->stride * sizeof *logs);
        return;
    }
    hmm_log_row(hmm, belief.row, logs);
    hmm_log_normalise(hmm, logs);
}

void belief_probabilities(struct belief belief, size_t states, double *probabilities)
{
    for (size_t i = 0; i < states; i++)
        probabilities[i] = belief.form == BELIEF_LOGS ? exp(belief.row[i]) : belief.row[i];
    row_normalise(probabilities, states);
}

double belief_ending(struct belief belief, const struct hmm *hmm, double *posterior)
{
    if (belief.form == BELIEF_SCALED) {
        for (size_t i = 0; i < hmm->states; i++)
            posterior[i] = belief.row[i] * hmm->end[i];
        double ending = row_normalise(posterior, hmm->states);
        if (ending >= KERNEL_FLOOR)
            return log(ending / row_sum(belief.row, hmm->states));
    }
    HMM_ROW(logs);
    belief_logs(belief, hmm, logs);
    for (size_t i = 0; i < hmm->states; i++)
        logs[i] += hmm->derived->log_end[i];
    double log_prob = hmm_log_normalise(hmm, logs);
    belief_probabilities((struct belief){BELIEF_LOGS, logs}, hmm->states, posterior);
    return log_prob;
}

// Returns whether a state that has a path was too unlikely to be held.
static bool row_of_logs(const double *logs, size_t count, double *row)
{
    bool lossy = false;
    for (size_t i = 0; i < count; i++) {
        row[i] = logs[i] > log(DBL_MIN) ? exp(logs[i]) : 0;
        lossy |= row[i] < KERNEL_FLOOR && logs[i] > -INFINITY;
    }
    return lossy;
}

// The last alpha lost a state to underflow, but its two factors are whole.
static void recover_last_alpha(struct belief *belief, const struct hmm *hmm,
                               const struct sweep *sweep)
{
    HMM_ROW(emitted);
    hmm_log_row(hmm, evidence_row(sweep->evidence, hmm->stride, sweep->evidence.length - 1),
                emitted);
    hmm_log_row(hmm, sweep->prior, belief->row);
    for (size_t i = 0; i < hmm->states; i++)
        belief->row[i] += emitted[i];
    hmm_log_normalise(hmm, belief->row);
    belief->form = BELIEF_LOGS;
}

bool belief_sweep(struct belief *belief, const struct hmm *hmm, struct sweep *sweep)
{
    HMM_ROW(scaled);
    bool in_logs = belief->form == BELIEF_LOGS;
    sweep->before_lossy = in_logs && row_of_logs(belief->row, hmm->stride, scaled);
    sweep->from_start = belief->form == BELIEF_START;
    if (!hmm->derived->kernel->forward(&hmm->derived->chain, in_logs ? scaled : belief->row, sweep,
                                       belief->row))
        return false;
    belief->form = BELIEF_SCALED;
    if (sweep->after_lossy)
        recover_last_alpha(belief, hmm, sweep);
    return true;
}

static bool advance_scaled(struct belief *belief, const struct hmm *hmm, struct evidence evidence,
                           double *probs, double *log_prob)
{
    HMM_ROW(prior);
    struct sweep sweep;
    sweep.evidence = evidence;
    sweep.alphas = NULL;
    sweep.probs = probs;
    sweep.prior = prior;
    if (!belief_sweep(belief, hmm, &sweep))
        return false;
    *log_prob += sweep.log_prob;
    return true;
}

static bool step_in_logs(struct belief *belief, const struct hmm *hmm, const double *row,
                         double *prob, double *log_prob)
{
    HMM_ROW(before);
    HMM_ROW(after);
    bool begun = belief->form != BELIEF_START;
    if (begun)
        belief_logs(*belief, hmm, before);
    double step =
        hmm->derived->kernel->log_forward(&hmm->derived->chain, begun ? before : NULL, row, after);
    if (step == -INFINITY)
        return false;
    memcpy(belief->row, after, hmm->stride * sizeof *after);
    belief->form = BELIEF_LOGS;
    *log_prob += step;
    if (prob)
        *prob = fmax(exp(step), DBL_TRUE_MIN); // 0 would call it impossible
    return true;
}

// Runs grow while the kernel takes them and shrink when it declines, so that an impossible symbol
// wastes little. Once it declines a single symbol, the next few are likely to need logarithms too.
size_t belief_advance(struct belief *belief, const struct hmm *hmm, struct evidence evidence,
                      double *probs, double *log_prob)
{
    enum { FIRST_RUN = 32, GROWTH = 4, RUN_IN_LOGS = 16 };
    for (size_t t = 0, run = FIRST_RUN; t < evidence.length;) {
        size_t rest = evidence.length - t, count = MIN(run, rest);
        if (advance_scaled(belief, hmm, evidence_slice(evidence, hmm->stride, t, count),
                           probs ? probs + t : NULL, log_prob)) {
            t += count;
            run = MIN(run * GROWTH, KERNEL_BLOCK);
            continue;
        }
        run = (count + GROWTH - 1) / GROWTH;
        for (size_t stop = t + MIN(RUN_IN_LOGS, rest); count == 1 && t < stop; t++)
            if (!step_in_logs(belief, hmm, evidence_row(evidence, hmm->stride, t),
                              probs ? probs + t : NULL, log_prob))
                return t;
    }
    return evidence.length;
}
