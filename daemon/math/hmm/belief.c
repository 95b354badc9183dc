#include "daemon/math/hmm/belief.h"

#include <float.h>
#include <math.h>

#include "common/base/cancel.h"
#include "daemon/math/hmm/evidence.h"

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
static void recover_last_alpha(struct belief *belief, const struct hmm *hmm, const double *prior,
                               struct evidence evidence)
{
    HMM_ROW(emitted);
    evidence_log_row(hmm, evidence, evidence.length - 1, emitted);
    hmm_log_row(hmm, prior, belief->row);
    for (size_t i = 0; i < hmm->states; i++)
        belief->row[i] += emitted[i];
    hmm_log_normalise(hmm, belief->row);
    belief->form = BELIEF_LOGS;
}

// `lossy` says that some zeros among the sweep's rows stand for numbers too small to hold.
static bool sweep_rows(struct belief *belief, const struct hmm *hmm, struct sweep *sweep,
                       struct evidence exact, bool lossy)
{
    HMM_ROW(scaled);
    bool in_logs = belief->form == BELIEF_LOGS;
    sweep->before_lossy = (in_logs && row_of_logs(belief->row, hmm->stride, scaled)) || lossy;
    sweep->from_start = belief->form == BELIEF_START;
    if (!hmm->derived->kernel->forward(&hmm->derived->chain, in_logs ? scaled : belief->row, sweep,
                                       belief->row))
        return false;
    belief->form = BELIEF_SCALED;
    if (sweep->after_lossy || lossy)
        recover_last_alpha(belief, hmm, sweep->prior, exact);
    return true;
}

static bool sweep_numbers(struct belief *belief, const struct hmm *hmm, struct sweep *sweep,
                          double *room)
{
    const struct evidence numbers = sweep->evidence;
    double shifts[KERNEL_BLOCK], shift = evidence_log_densities(hmm, numbers, room, shifts);
    size_t cells = numbers.length * hmm->stride, rest = cells % hmm->derived->widest->lanes;
    bool lossy = hmm->derived->widest->exp(room, cells - rest);
    lossy |= hmm->derived->kernel->exp(room + cells - rest, rest);
    sweep->evidence = (struct evidence){room, numbers.length, .length = numbers.length};
    if (!sweep_rows(belief, hmm, sweep, numbers, lossy)) {
        sweep->evidence = numbers;
        return false;
    }
    sweep->log_prob += shift;
    for (size_t t = 0; sweep->probs && t < numbers.length; t++)
        sweep->probs[t] = log(sweep->probs[t]) + shifts[t];
    return true;
}

bool belief_sweep(struct belief *belief, const struct hmm *hmm, struct sweep *sweep, double *room)
{
    return sweep->evidence.densities ? sweep_numbers(belief, hmm, sweep, room)
                                     : sweep_rows(belief, hmm, sweep, sweep->evidence, false);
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
    double *memory = NULL;
    double *room = evidence.densities ? scratch_new(evidence.length * hmm->stride, &memory) : NULL;
    bool swept = belief_sweep(belief, hmm, &sweep, room);
    *log_prob += swept ? sweep.log_prob : 0;
    free(memory);
    return swept;
}

static bool step_in_logs(struct belief *belief, const struct hmm *hmm, struct evidence one,
                         double *prob, double *log_prob)
{
    HMM_ROW(before);
    HMM_ROW(emitted);
    HMM_ROW(after);
    bool begun = belief->form != BELIEF_START;
    if (begun)
        belief_logs(*belief, hmm, before);
    double step = evidence_log_row(hmm, one, 0, emitted);
    step += hmm->derived->kernel->log_forward(&hmm->derived->chain, begun ? before : NULL, emitted,
                                              after);
    if (step == -INFINITY)
        return false;
    memcpy(belief->row, after, hmm->stride * sizeof *after);
    belief->form = BELIEF_LOGS;
    *log_prob += step;
    if (prob) // 0 would call it impossible
        *prob = one.densities ? step : fmax(exp(step), DBL_TRUE_MIN);
    return true;
}

// Runs grow while the kernel takes them and shrink when it declines, so that an impossible symbol
// wastes little. Once it declines a single symbol, the next few are likely to need logarithms too.
size_t belief_advance(struct belief *belief, const struct hmm *hmm, struct evidence evidence,
                      double *probs, double *log_prob)
{
    enum { FIRST_RUN = 32, GROWTH = 4, RUN_IN_LOGS = 16 };
    for (size_t t = 0, run = FIRST_RUN; t < evidence.length && !cancel_requested();) {
        size_t rest = evidence.length - t, count = MIN(run, rest);
        if (advance_scaled(belief, hmm, evidence_slice(evidence, hmm->stride, t, count),
                           probs ? probs + t : NULL, log_prob)) {
            t += count;
            run = MIN(run * GROWTH, KERNEL_BLOCK);
            continue;
        }
        run = (count + GROWTH - 1) / GROWTH;
        for (size_t stop = t + MIN(RUN_IN_LOGS, rest); count == 1 && t < stop; t++)
            if (!step_in_logs(belief, hmm, evidence_slice(evidence, hmm->stride, t, 1),
                              probs ? probs + t : NULL, log_prob))
                return t;
    }
    return evidence.length;
}
