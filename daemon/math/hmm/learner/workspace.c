#include "daemon/math/hmm/learner/workspace.h"

#include "daemon/math/hmm/expectation.h"

struct workspace {
    struct smoother *smoother;
    struct hmm *chain;
    struct layout layout;
    double *midway, *moves;
    double *emitted; // a row for each distinct symbol of a batch
    uint32_t rows;
    ARRAY(struct moment) moments;
};

struct workspace *workspace_new(uint32_t states, bool has_end)
{
    struct workspace *workspace = NEW(struct workspace);
    workspace->smoother = smoother_new(states);
    workspace->chain = hmm_new(states, has_end);
    workspace->midway = hmm_rows_new(states, 1);
    workspace->moves = hmm_rows_new(states, states + EXTRA_ROWS);
    return workspace;
}

void workspace_free(struct workspace *workspace)
{
    if (!workspace)
        return;
    smoother_free(workspace->smoother);
    hmm_free(workspace->chain);
    free(workspace->layout.rows);
    free(workspace->layout.densities);
    ARRAY_FREE(workspace->layout.numbers);
    free(workspace->midway);
    free(workspace->moves);
    free(workspace->emitted);
    ARRAY_FREE(workspace->moments);
    free(workspace);
}

static double workspace_pass(struct workspace *workspace, const struct estimate *estimate,
                             const struct minibatch *batch, struct expectation sums)
{
    estimate_chain(estimate, workspace->chain, workspace->midway);
    struct evidence all = estimate->emitter->ops->lay_out(estimate, batch, &workspace->layout);
    double log_prob = 0;
    for (size_t k = 0, at = 0; k < batch->piece_count; at += batch->pieces[k++].length) {
        struct piece piece = batch->pieces[k];
        struct stretch stretch = {evidence_slice(all, workspace->chain->stride, at, piece.length),
                                  piece.starts ? NULL : workspace->midway, piece.ends};
        log_prob += smoother_expect(workspace->smoother, workspace->chain, stretch, sums);
    }
    return log_prob;
}

static void workspace_clear(struct workspace *workspace, uint32_t distinct, uint32_t width)
{
    size_t states = workspace->chain->states, stride = workspace->chain->stride;
    if (distinct > workspace->rows) {
        workspace->rows = MIN(2 * distinct, MAX_BATCH);
        free(workspace->emitted);
        workspace->emitted = hmm_rows_new(workspace->chain->states, workspace->rows);
    }
    memset(workspace->moves, 0, (states + EXTRA_ROWS) * stride * sizeof(double));
    memset(workspace->emitted, 0, distinct * stride * sizeof(double));
    workspace->moments.count = 0;
    ARRAY_EXTEND(workspace->moments, states * width);
}

struct expected_counts workspace_expect(struct workspace *workspace,
                                        const struct estimate *estimate,
                                        const struct minibatch *batch)
{
    workspace_clear(workspace, batch->distinct, emitter_width(estimate->emitter));
    size_t states = workspace->chain->states, stride = workspace->chain->stride;
    struct expectation sums = {.start = workspace->moves + (states + ROW_STARTS) * stride,
                               .transition = workspace->moves,
                               .end = workspace->moves + (states + ROW_ENDS) * stride,
                               .emission = workspace->emitted,
                               .moments = workspace->moments.items};
    return (struct expected_counts){batch,
                                    workspace->moves,
                                    workspace->emitted,
                                    workspace->moments.items,
                                    workspace->moments.count,
                                    workspace_pass(workspace, estimate, batch, sums)};
}

double workspace_score(struct workspace *workspace, const struct estimate *estimate,
                       const struct minibatch *batch)
{
    return workspace_pass(workspace, estimate, batch, (struct expectation){0});
}
