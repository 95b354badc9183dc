#include "daemon/math/hmm/piece.h"

#include <math.h>

#include "daemon/math/hmm/expectation.h"
#include "daemon/math/hmm/trellis.h"

static hmm_state best_predecessor(const struct hmm *hmm, const double *scores, hmm_state state)
{
    HMM_ROW(ways);
    memcpy(ways, scores, hmm->stride * sizeof *ways);
    scores_add_moves(hmm, state, ways);
    return (hmm_state)row_best(ways, hmm->states);
}

static double trace_piece(struct trellis *trellis, const struct hmm *hmm, struct hmm_piece *piece,
                          hmm_state *path)
{
    if (!trellis_decode(trellis, hmm, piece->evidence, &path))
        return -INFINITY;
    piece->next.offset = trellis->offset;
    memcpy(piece->next.scores, trellis->scores, hmm->stride * sizeof(double));
    for (size_t i = 0; piece->after && i < hmm->states; i++)
        trellis->scores[i] = i == piece->after->state ? trellis->scores[i] : -INFINITY;
    return piece->after || !piece->ends || trellis_end(trellis, hmm) ? trellis_trace(trellis, path)
                                                                     : -INFINITY;
}

static double find_path(const struct hmm *hmm, struct hmm_piece *piece, hmm_state *path)
{
    HMM_ROW(scores);
    struct trellis trellis = {hmm->states, hmm->stride, .scores = scores};
    if (piece->before) {
        memcpy(scores, piece->before->scores, hmm->stride * sizeof *scores);
        trellis.offset = piece->before->offset;
        trellis.length = 1;
    }
    double log_prob = trace_piece(&trellis, hmm, piece, path);
    ARRAY_FREE(trellis.back);
    if (piece->before && log_prob > -INFINITY)
        piece->previous.state = best_predecessor(hmm, piece->before->scores, path[0]);
    return log_prob;
}

double hmm_decode_piece(const struct hmm *hmm, struct hmm_piece *piece, hmm_state *path,
                        double *posterior)
{
    double log_prob = find_path(hmm, piece, path);
    if (log_prob == -INFINITY)
        return log_prob;
    struct smoother *smoother = smoother_new(hmm->states);
    struct piece_edges edges = {piece->before ? piece->before->log_belief : NULL,
                                piece->after ? piece->after->posterior : NULL,
                                piece->next.log_belief, piece->previous.posterior};
    double likelihood = smoother_expect_piece(
        smoother, hmm, (struct stretch){piece->evidence, NULL, piece->ends}, edges,
        (struct expectation){.emission = posterior, .by_position = true});
    smoother_free(smoother);
    // Only checkpoints of another sequence or HMM can leave no weight, or an unbounded one.
    double weight = row_normalise(piece->previous.posterior, hmm->states);
    if (likelihood == -INFINITY || !(weight > 0) || !isfinite(weight))
        return -INFINITY;
    for (size_t t = 0; posterior && t < piece->evidence.length; t++)
        row_normalise(posterior + t * hmm->stride, hmm->states);
    return log_prob;
}

void checkpoint_before_save(const struct checkpoint_before *before, uint32_t states,
                            struct writer *writer)
{
    write_double(writer, before->offset);
    write_doubles(writer, before->scores, states);
    write_doubles(writer, before->log_belief, states);
}

void checkpoint_after_save(const struct checkpoint_after *after, uint32_t states,
                           struct writer *writer)
{
    write_uint(writer, after->state);
    write_doubles(writer, after->posterior, states);
}

// Returns the largest.
static double read_logs(struct reader *reader, uint32_t states, double *row)
{
    read_doubles(reader, row, states);
    for (size_t i = states; i < hmm_stride(states); i++)
        row[i] = -INFINITY;
    return row[row_best(row, states)];
}

bool checkpoint_before_load(struct checkpoint_before *before, uint32_t states, struct span bytes)
{
    struct reader reader = {.rest = bytes};
    before->offset = read_double(&reader);
    double score = read_logs(&reader, states, before->scores);
    double belief = read_logs(&reader, states, before->log_belief);
    return reader_require(&reader, !reader.rest.size && isfinite(before->offset + score) &&
                                       fabs(belief) <= log(2.0 * states));
}

bool checkpoint_after_load(struct checkpoint_after *after, uint32_t states, struct span bytes)
{
    struct reader reader = {.rest = bytes};
    after->state = (hmm_state)read_below(&reader, states);
    read_doubles(&reader, after->posterior, states);
    for (size_t i = 0; i < states; i++)
        reader_require(&reader, after->posterior[i] >= 0 && after->posterior[i] <= 1);
    return reader_require(&reader, !reader.rest.size);
}
