#include "daemon/math/hmm/learner/workspace.h"

#include "daemon/math/hmm/expectation.h"

struct workspace {
    struct smoother *smoother;
    struct hmm *chain;
    double *midway, *scales, *moves;
    double *emission, *emitted; // a row for each distinct symbol of a batch
    uint32_t rows;
};

struct workspace *workspace_new(uint32_t states, bool has_end)
{
    struct workspace *workspace = NEW(struct workspace);
    workspace->smoother = smoother_new(states);
    workspace->chain = hmm_new(states, has_end);
    workspace->midway = hmm_rows_new(states, 1);
    workspace->scales = hmm_rows_new(states, 1);
    workspace->moves = hmm_rows_new(states, states + EXTRA_ROWS);
    return workspace;
}

void workspace_free(struct workspace *workspace)
{
    if (!workspace)
        return;
    smoother_free(workspace->smoother);
    hmm_free(workspace->chain);
    free(workspace->midway);
    free(workspace->scales);
    free(workspace->moves);
    free(workspace->emission);
    free(workspace->emitted);
    free(workspace);
}

static void workspace_lay_out(struct workspace *workspace, const struct estimate *estimate,
                              const struct batch *batch)
{
    if (batch->distinct > workspace->rows) {
        workspace->rows = MIN(2 * batch->distinct, MAX_BATCH);
        free(workspace->emission);
        free(workspace->emitted);
        workspace->emission = hmm_rows_new(workspace->chain->states, workspace->rows);
        workspace->emitted = hmm_rows_new(workspace->chain->states, workspace->rows);
    }
    estimate_chain(estimate, workspace->chain, workspace->midway);
    estimate_scales(estimate, 1, workspace->scales);
    for (size_t k = 0; k < batch->distinct; k++)
        estimate_emission(estimate, workspace->scales, batch->symbols[k],
                          workspace->emission + k * workspace->chain->stride);
}

static double workspace_pass(struct workspace *workspace, const struct batch *batch,
                             struct expectation sums)
{
    struct evidence evidence = {workspace->emission, batch->distinct, batch->index, 0};
    double log_prob = 0;
    for (const struct piece *piece = batch->pieces; piece < batch->pieces + batch->piece_count;
         piece++) {
        evidence.length = piece->length;
        struct stretch stretch = {evidence, piece->starts ? NULL : workspace->midway, piece->ends};
        log_prob += smoother_expect(workspace->smoother, workspace->chain, stretch, sums);
        evidence.index += piece->length;
    }
    return log_prob;
}

struct expected_counts workspace_expect(struct workspace *workspace,
                                        const struct estimate *estimate, const struct batch *batch)
{
    workspace_lay_out(workspace, estimate, batch);
    size_t states = workspace->chain->states, stride = workspace->chain->stride;
    memset(workspace->moves, 0, (states + EXTRA_ROWS) * stride * sizeof(double));
    memset(workspace->emitted, 0, batch->distinct * stride * sizeof(double));
    struct expectation sums = {.start = workspace->moves + (states + ROW_STARTS) * stride,
                               .transition = workspace->moves,
                               .end = workspace->moves + (states + ROW_ENDS) * stride,
                               .emission = workspace->emitted};
    return (struct expected_counts){batch, workspace->moves, workspace->emitted,
                                    workspace_pass(workspace, batch, sums)};
}

double workspace_score(struct workspace *workspace, const struct estimate *estimate,
                       const struct batch *batch)
{
    workspace_lay_out(workspace, estimate, batch);
    return workspace_pass(workspace, batch, (struct expectation){0});
}
