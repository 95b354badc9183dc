#include "daemon/math/hmm/learner/desk.h"

#include "daemon/math/hmm/expectation.h"

struct desk {
    struct smoother *smoother;
    struct hmm *chain;
    double *midway, *scales, *moves;
    double *emission, *emitted; // a row for each distinct symbol of a batch
    uint32_t rows;
};

struct desk *desk_new(uint32_t states, bool has_end)
{
    struct desk *desk = NEW(struct desk);
    desk->smoother = smoother_new(states);
    desk->chain = hmm_new(states, has_end);
    desk->midway = hmm_rows_new(states, 1);
    desk->scales = hmm_rows_new(states, 1);
    desk->moves = hmm_rows_new(states, states + EXTRA_ROWS);
    return desk;
}

void desk_free(struct desk *desk)
{
    if (!desk)
        return;
    smoother_free(desk->smoother);
    hmm_free(desk->chain);
    free(desk->midway);
    free(desk->scales);
    free(desk->moves);
    free(desk->emission);
    free(desk->emitted);
    free(desk);
}

static void desk_lay_out(struct desk *desk, const struct estimate *estimate,
                         const struct batch *batch)
{
    if (batch->distinct > desk->rows) {
        desk->rows = MIN(2 * batch->distinct, MAX_BATCH);
        free(desk->emission);
        free(desk->emitted);
        desk->emission = hmm_rows_new(desk->chain->states, desk->rows);
        desk->emitted = hmm_rows_new(desk->chain->states, desk->rows);
    }
    estimate_chain(estimate, desk->chain, desk->midway);
    estimate_scales(estimate, 1, desk->scales);
    for (size_t k = 0; k < batch->distinct; k++)
        estimate_emission(estimate, desk->scales, batch->symbols[k],
                          desk->emission + k * desk->chain->stride);
}

static double desk_pass(struct desk *desk, const struct batch *batch, struct expectation sums)
{
    struct evidence evidence = {desk->emission, batch->distinct, batch->index, 0};
    double log_prob = 0;
    for (const struct piece *piece = batch->pieces; piece < batch->pieces + batch->piece_count;
         piece++) {
        evidence.length = piece->length;
        struct stretch stretch = {evidence, piece->starts ? NULL : desk->midway, piece->ends};
        log_prob += smoother_expect(desk->smoother, desk->chain, stretch, sums);
        evidence.index += piece->length;
    }
    return log_prob;
}

struct findings desk_expect(struct desk *desk, const struct estimate *estimate,
                            const struct batch *batch)
{
    desk_lay_out(desk, estimate, batch);
    size_t states = desk->chain->states, stride = desk->chain->stride;
    memset(desk->moves, 0, (states + EXTRA_ROWS) * stride * sizeof(double));
    memset(desk->emitted, 0, batch->distinct * stride * sizeof(double));
    struct expectation sums = {.start = desk->moves + (states + ROW_STARTS) * stride,
                               .transition = desk->moves,
                               .end = desk->moves + (states + ROW_ENDS) * stride,
                               .emission = desk->emitted};
    return (struct findings){batch, desk->moves, desk->emitted, desk_pass(desk, batch, sums)};
}

double desk_score(struct desk *desk, const struct estimate *estimate, const struct batch *batch)
{
    desk_lay_out(desk, estimate, batch);
    return desk_pass(desk, batch, (struct expectation){0});
}
