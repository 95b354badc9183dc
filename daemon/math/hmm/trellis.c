#include "daemon/math/hmm/trellis.h"

#include <math.h>

#include "common/base/cancel.h"
#include "daemon/kernel/survivors.h"
#include "daemon/math/hmm/evidence.h"

// Scores are brought back near 0 at multiples of this length, however the input is cut.
enum { RECENTRE_INTERVAL = 256 };

struct evidence evidence_logs(const struct hmm *hmm, struct evidence evidence, double **memory)
{
    *memory = NULL;
    if (evidence.densities)
        return evidence;
    bool by_row = evidence.index && evidence.row_count < evidence.length;
    size_t rows = by_row ? evidence.row_count : evidence.length;
    double *logs = scratch_new(rows * hmm->stride, memory);
    hmm->derived->kernel->log(by_row ? (struct evidence){evidence.rows, rows, NULL, rows, NULL}
                                     : evidence,
                              hmm->stride, logs);
    return (struct evidence){logs, rows, by_row ? evidence.index : NULL, evidence.length, NULL};
}

static size_t best_state(const struct trellis *trellis)
{
    return row_best(trellis->scores, trellis->states);
}

// Room for the rows of more symbols.
static hmm_state *next_rows(struct trellis *trellis, size_t count)
{
    ARRAY_RESERVE(trellis->back, count * trellis->stride);
    return trellis->back.items + trellis->back.count;
}

static void keep_rows(struct trellis *trellis, const double *scores, size_t count)
{
    memcpy(trellis->scores, scores, trellis->stride * sizeof *scores);
    trellis->back.count += count * trellis->stride;
    trellis->lag += count;
    trellis->length += count;
    if (trellis->length % RECENTRE_INTERVAL)
        return;
    double top = trellis->scores[best_state(trellis)];
    for (size_t i = 0; i < trellis->states; i++)
        trellis->scores[i] -= top;
    trellis->offset += top;
}

void trellis_restart(struct trellis *trellis, const double *scores)
{
    memset(next_rows(trellis, 1), 0, trellis->stride * sizeof(hmm_state));
    trellis->offset = 0;
    keep_rows(trellis, scores, 1);
}

static bool any_path(const double *scores, size_t states)
{
    for (size_t i = 0; i < states; i++)
        if (scores[i] > -INFINITY)
            return true;
    return false;
}

// The scores plus a row of logarithms; false if that leaves no path.
static bool scores_add(const double *scores, const double *logs, const struct hmm *hmm, double *sum)
{
    for (size_t i = 0; i < hmm->stride; i++)
        sum[i] = scores[i] + logs[i];
    return any_path(sum, hmm->stride);
}

static bool trellis_begin(struct trellis *trellis, const struct hmm *hmm, const double *logs)
{
    HMM_ROW(scores);
    if (!scores_add(hmm->derived->chain.log_start, logs, hmm, scores))
        return false;
    trellis_restart(trellis, scores);
    return true;
}

// Takes in all of the evidence or, if it is impossible, none.
static bool trellis_run(struct trellis *trellis, const struct hmm *hmm, struct evidence logs)
{
    HMM_ROW(scores);
    memcpy(scores, trellis->scores, hmm->stride * sizeof *scores);
    hmm->derived->kernel->viterbi(&hmm->derived->chain, logs, scores,
                                  next_rows(trellis, logs.length));
    if (!any_path(scores, hmm->states))
        return false;
    keep_rows(trellis, scores, logs.length);
    return true;
}

static size_t advance_rows(struct trellis *trellis, const struct hmm *hmm, struct evidence logs)
{
    size_t t = 0, most = RECENTRE_INTERVAL;
    if (trellis->length == 0 && logs.length > 0) {
        if (!trellis_begin(trellis, hmm, evidence_row(logs, hmm->stride, t++)))
            return 0;
    }
    while (t < logs.length && most > 0 && !cancel_requested()) {
        size_t count = MIN(logs.length - t, most);
        count = MIN(count, RECENTRE_INTERVAL - trellis->length % RECENTRE_INTERVAL);
        if (trellis_run(trellis, hmm, evidence_slice(logs, hmm->stride, t, count)))
            t += count;
        else
            most = count / 2; // closes in on the impossible symbol
    }
    return t;
}

static size_t advance_numbers(struct trellis *trellis, const struct hmm *hmm,
                              struct evidence numbers)
{
    double *memory, shifts[RECENTRE_INTERVAL];
    double *rows = scratch_new(MIN(numbers.length, RECENTRE_INTERVAL) * hmm->stride, &memory);
    size_t t = 0;
    for (size_t count = 0, taken = 0; t < numbers.length && taken == count; t += taken) {
        count = MIN(numbers.length - t, RECENTRE_INTERVAL);
        double shift = evidence_log_densities(hmm, evidence_slice(numbers, hmm->stride, t, count),
                                              rows, shifts);
        taken = advance_rows(trellis, hmm, (struct evidence){rows, count, .length = count});
        trellis->offset += taken == count ? shift : row_sum(shifts, taken);
    }
    free(memory);
    return t;
}

size_t trellis_advance(struct trellis *trellis, const struct hmm *hmm, struct evidence logs)
{
    return (logs.densities ? advance_numbers : advance_rows)(trellis, hmm, logs);
}

bool trellis_decode(struct trellis *trellis, const struct hmm *hmm, struct evidence evidence,
                    hmm_state **path)
{
    double *memory;
    struct evidence logs = evidence_logs(hmm, evidence, &memory);
    bool possible = true;
    for (size_t t = 0, count; possible && t < logs.length; t += count) {
        if (t > 0)
            *path += trellis_settle(trellis, *path);
        count = MIN(logs.length - t, trellis_stretch(trellis));
        possible =
            trellis_advance(trellis, hmm, evidence_slice(logs, hmm->stride, t, count)) == count;
    }
    free(memory);
    return possible;
}

bool trellis_end(struct trellis *trellis, const struct hmm *hmm)
{
    HMM_ROW(scores);
    if (!hmm->end)
        return true;
    if (!scores_add(trellis->scores, hmm->derived->log_end, hmm, scores))
        return false;
    memcpy(trellis->scores, scores, hmm->stride * sizeof *scores);
    return true;
}

// Writes the first `count` undecided states of the path whose last one is `state`. Each step waits
// for a load, so a long path is first traced in parts at once, from guesses. The true path then
// needs following only until it meets each guess, which it soon does.
static void trace_from(const struct trellis *trellis, size_t state, size_t count, hmm_state *path)
{
    enum { PARTS = 4, LEAST_PART = 64 };
    const hmm_state *back = trellis->back.items;
    size_t stride = trellis->stride, part = count / PARTS < LEAST_PART ? 0 : count / PARTS;
    size_t guesses[PARTS] = {0};
    for (size_t t = part; t-- > 0;)
        for (size_t k = 0; k < PARTS; k++) {
            path[k * part + t] = (hmm_state)guesses[k];
            guesses[k] = (back + (k * part + t) * stride)[guesses[k]];
        }
    for (size_t t = count; t-- > 0;) {
        if (t < PARTS * part && path[t] == state) {
            state = guesses[t / part];
            t -= t % part;
        } else {
            path[t] = (hmm_state)state;
            state = (back + t * stride)[state];
        }
    }
}

double trellis_trace(const struct trellis *trellis, hmm_state *path)
{
    size_t best = best_state(trellis);
    trace_from(trellis, best, trellis->lag, path);
    return trellis->offset + trellis->scores[best];
}

static void drop_rows(struct trellis *trellis, size_t count)
{
    trellis->lag -= count;
    trellis->back.count = trellis->lag * trellis->stride;
    mem_move(trellis->back.items, trellis->back.items + count * trellis->stride,
             trellis->back.count * sizeof(hmm_state));
}

size_t trellis_settle(struct trellis *trellis, hmm_state *path)
{
    struct survivors live;
    size_t settled = trellis->lag;
    survivors_begin(&live, trellis->scores, trellis->states);
    while (live.count > 1 && settled > 0)
        survivors_step_back(&live, trellis->back.items + --settled * trellis->stride);
    if (settled == 0 || live.count == 0)
        return 0;
    trace_from(trellis, live.states[0], settled, path);
    drop_rows(trellis, settled);
    return settled;
}

void trellis_force(struct trellis *trellis, size_t count, hmm_state *path)
{
    trellis_trace(trellis, path);
    hmm_state ancestors[KERNEL_MAX_STRIDE];
    for (size_t i = 0; i < trellis->states; i++)
        ancestors[i] = (hmm_state)i;
    for (size_t t = trellis->lag; t-- > count;)
        for (size_t i = 0; i < trellis->states; i++)
            ancestors[i] = trellis->back.items[t * trellis->stride + ancestors[i]];
    for (size_t i = 0; i < trellis->states; i++)
        if (ancestors[i] != path[count - 1])
            trellis->scores[i] = -INFINITY;
    drop_rows(trellis, count);
}
