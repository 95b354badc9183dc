// The n best paths, after Nilsson and Goldberger (2001). Every path but the best leaves a better
// one, seen from the end, for another state at some symbol, and takes the best way from the start
// to there. So the next best is always one of the detours from the paths already found.
#include <math.h>

#include "common/base/cancel.h"
#include "daemon/math/hmm/inference.h"
#include "daemon/math/hmm/trellis.h"

struct detour {
    double log_prob;
    size_t parent; // the path that it follows after symbol `at`
    size_t at;
    hmm_state state;
};

struct enumeration {
    const struct hmm *hmm;
    size_t length, wanted;
    double *scores; // Viterbi's, a row for each symbol; the last includes the ending
    ARRAY(struct detour) detours;
    double floor; // what a detour must exceed to be among those wanted
};

// Returns the best path's log probability.
static double fill_scores(struct enumeration *enumeration, struct evidence evidence, bool ends)
{
    const struct hmm *hmm = enumeration->hmm;
    struct trellis trellis = {hmm->states, hmm->stride, .scores = enumeration->scores};
    double *memory;
    struct evidence logs = evidence_logs(hmm, evidence, &memory);
    bool possible = true;
    for (size_t t = 0; possible && t < logs.length; t++) {
        if (t > 0)
            trellis.scores =
                memcpy(trellis.scores + hmm->stride, trellis.scores, hmm->stride * sizeof(double));
        trellis.lag = trellis.back.count = 0;
        possible = trellis_advance(&trellis, hmm, evidence_slice(logs, hmm->stride, t, 1));
    }
    hmm_state last;
    possible = possible && (!ends || trellis_end(&trellis, hmm));
    double log_prob = possible ? trellis_trace(&trellis, &last) : -INFINITY;
    free(memory);
    ARRAY_FREE(trellis.back);
    return log_prob;
}

// Best last.
static int detour_order(const void *left, const void *right)
{
    const struct detour *a = left, *b = right;
    if (a->log_prob != b->log_prob)
        return a->log_prob < b->log_prob ? -1 : 1;
    if (a->parent != b->parent)
        return a->parent > b->parent ? -1 : 1;
    return a->at != b->at ? (a->at < b->at ? -1 : 1) : b->state - a->state;
}

static void keep_best_detours(struct enumeration *enumeration)
{
    size_t count = enumeration->detours.count, kept = MIN(count, enumeration->wanted);
    if (count == 0)
        return;
    struct detour *detours = enumeration->detours.items;
    qsort(detours, count, sizeof *detours, detour_order);
    mem_move(detours, detours + count - kept, kept * sizeof *detours);
    enumeration->detours.count = kept;
    if (kept == enumeration->wanted)
        enumeration->floor = detours[0].log_prob;
}

// Picks the state at symbol t that best leads into the rest of path `number`, and notes the others.
static void extend_back(struct enumeration *enumeration, hmm_state *path, size_t number, size_t t,
                        double log_prob)
{
    const struct hmm *hmm = enumeration->hmm;
    HMM_ROW(ways);
    memcpy(ways, enumeration->scores + t * hmm->stride, hmm->stride * sizeof *ways);
    if (t + 1 < enumeration->length)
        scores_add_moves(hmm, path[t + 1], ways);
    size_t best = row_best(ways, hmm->states);
    path[t] = (hmm_state)best;
    for (size_t i = 0; i < hmm->states; i++) {
        double detour = log_prob - (ways[best] - ways[i]);
        if (i != best && detour > enumeration->floor)
            ARRAY_PUSH(enumeration->detours, (struct detour){detour, number, t, (hmm_state)i});
    }
    if (enumeration->detours.count > 2 * enumeration->wanted)
        keep_best_detours(enumeration);
}

static size_t find_paths(struct enumeration *enumeration, hmm_state *paths, double *log_probs)
{
    size_t length = enumeration->length,
           open = length; // the symbols at which a path is still to choose
    for (size_t number = 0;;) {
        hmm_state *path = paths + number * length;
        while (open-- > 0)
            extend_back(enumeration, path, number, open, log_probs[number]);
        keep_best_detours(enumeration);
        if (++number == enumeration->wanted || enumeration->detours.count == 0 ||
            cancel_requested())
            return number;
        struct detour next = enumeration->detours.items[--enumeration->detours.count];
        memcpy(path + length, paths + next.parent * length, length * sizeof *path);
        path[length + next.at] = next.state;
        log_probs[number] = next.log_prob;
        open = next.at;
    }
}

size_t hmm_best_paths(const struct hmm *hmm, struct evidence evidence, bool ends, size_t wanted,
                      hmm_state *paths, double *log_probs)
{
    if (wanted == 0)
        return 0;
    if (wanted == 1 || evidence.length == 0)
        return (log_probs[0] = hmm_viterbi(hmm, evidence, ends, paths)) > -INFINITY;
    struct enumeration enumeration = {hmm, evidence.length, wanted,
                                      hmm_rows_new(hmm->states, evidence.length),
                                      .floor = -INFINITY};
    log_probs[0] = fill_scores(&enumeration, evidence, ends);
    size_t found = log_probs[0] > -INFINITY ? find_paths(&enumeration, paths, log_probs) : 0;
    free(enumeration.scores);
    ARRAY_FREE(enumeration.detours);
    return found;
}
