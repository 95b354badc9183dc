#include "daemon/math/hmm/inference.h"

#include <math.h>

#include "daemon/math/hmm/belief.h"
#include "daemon/math/hmm/trellis.h"

double hmm_likelihood(const struct hmm *hmm, struct evidence evidence, bool ends)
{
    HMM_ROW(row);
    HMM_ROW(posterior);
    struct belief belief = {BELIEF_START, row};
    double log_prob = 0;
    if (belief_advance(&belief, hmm, evidence, NULL, &log_prob) < evidence.length)
        return -INFINITY;
    if (ends && hmm->end && evidence.length > 0)
        log_prob += belief_ending(belief, hmm, posterior);
    return log_prob;
}

size_t hmm_first_impossible(const struct hmm *hmm, struct evidence evidence)
{
    HMM_ROW(row);
    double log_prob = 0;
    return belief_advance(&(struct belief){BELIEF_START, row}, hmm, evidence, NULL, &log_prob);
}

double hmm_viterbi(const struct hmm *hmm, struct evidence evidence, bool ends, hmm_state *path)
{
    if (evidence.length == 0)
        return 0;
    HMM_ROW(scores);
    struct trellis trellis = {hmm->states, hmm->stride, .scores = scores};
    bool possible =
        trellis_decode(&trellis, hmm, evidence, &path) && (!ends || trellis_end(&trellis, hmm));
    double log_prob = possible ? trellis_trace(&trellis, path) : -INFINITY;
    ARRAY_FREE(trellis.back);
    return log_prob;
}
