#include <math.h>

#include "common/base/cancel.h"
#include "daemon/engine/ops/inference_job.h"
#include "daemon/math/hmm/piece.h"

static void pack_found(struct task *task, const hmm_state *path, struct map *map)
{
    const struct inference_job *job = task->job;
    pack_path(map_key(map, "states"), task->request.packed, job->hmm.states, path,
              job->hmm.evidence.length);
}

static void pack_best_paths(struct task *task)
{
    const struct inference_job *job = task->job;
    size_t wanted = (size_t)task->request.best, length = job->hmm.evidence.length;
    hmm_state *paths = mem_new(wanted * length, sizeof *paths);
    double log_probs[MAX_PATHS];
    size_t found = hmm_best_paths(job->hmm.chain, job->hmm.evidence, task->request.end, wanted,
                                  paths, log_probs);
    pack_array(REPLY(task, "paths"), found);
    for (size_t i = 0; i < found; i++) {
        struct map map = map_begin(&task->packer);
        pack_found(task, paths + i * length, &map);
        pack_real(map_key(&map, "log_prob"), log_probs[i]);
    }
    free(paths);
}

static void pack_columns(struct task *task)
{
    if (task->request.packed || task->request.posterior)
        pack_names(REPLY(task, "columns"), ((const struct inference_job *)task->job)->hmm.states);
}

static void find_posterior(struct task *task)
{
    struct expectation sums = {.emission = posterior_new(task->job), .by_position = true};
    if (!isinf(inference_expect(task, sums)))
        pack_posterior(task, sums.emission);
    free(sums.emission);
}

// The path of each sequence, end to end.
static bool find_viterbi(struct task *task, hmm_state *path, double_array *log_probs)
{
    const struct inference_job *job = task->job;
    for (size_t i = 0; i < job->input.corpus.ends.count; i++) {
        struct evidence sequence = inference_sequence(job, i);
        double log_prob = hmm_viterbi(job->hmm.chain, sequence, task->request.end, path);
        if (isinf(log_prob) || cancel_requested()) {
            inference_refuse(task, i);
            return false;
        }
        ARRAY_PUSH(*log_probs, log_prob);
        path += sequence.length;
    }
    return true;
}

static void find_paths(struct task *task)
{
    const struct inference_job *job = task->job;
    hmm_state *path = mem_resize(NULL, job->hmm.evidence.length, sizeof *path);
    double_array log_probs = {0};
    if (find_viterbi(task, path, &log_probs)) {
        pack_found(task, path, &task->reply);
        pack_log_probs(task, log_probs);
        pack_columns(task);
        if (task->request.best)
            pack_best_paths(task);
        if (task->request.posterior)
            find_posterior(task);
    }
    ARRAY_FREE(log_probs);
    free(path);
}

static void pack_checkpoints(struct task *task, const struct hmm_piece *piece, uint32_t states)
{
    struct writer writer = {0};
    checkpoint_before_save(&piece->next, states, &writer);
    pack_bytes(REPLY(task, "forward"), bytes_span(&writer.bytes));
    writer.bytes.count = 0;
    checkpoint_after_save(&piece->previous, states, &writer);
    pack_bytes(REPLY(task, "backward"), bytes_span(&writer.bytes));
    ARRAY_FREE(writer.bytes);
}

static void decode_piece(struct task *task, struct hmm_piece *piece)
{
    const struct inference_job *job = task->job;
    const struct request *request = &task->request;
    hmm_state *path = mem_resize(NULL, piece->evidence.length, sizeof *path);
    double *posterior = request->posterior && !request->checkpoints ? posterior_new(job) : NULL;
    double log_prob = hmm_decode_piece(job->hmm.chain, piece, path, posterior);
    if (isinf(log_prob)) {
        status_set(&task->status, STATUS_IMPOSSIBLE, "no path of the HMM leads through this piece");
    } else if (request->checkpoints) {
        pack_checkpoints(task, piece, job->hmm.chain->states);
    } else {
        pack_found(task, path, &task->reply);
        pack_real(REPLY(task, "log_prob"), log_prob);
        pack_columns(task);
        if (posterior)
            pack_posterior(task, posterior);
    }
    free(posterior);
    free(path);
}

static void find_piece(struct task *task)
{
    const struct inference_job *job = task->job;
    const struct request *request = &task->request;
    uint32_t states = job->hmm.chain->states;
    struct checkpoint_before before;
    struct checkpoint_after after;
    struct hmm_piece piece = {job->hmm.evidence, GIVEN(request, forward) ? &before : NULL,
                              GIVEN(request, backward) ? &after : NULL, .ends = request->end};
    if (!piece.evidence.length || request->best)
        status_set(&task->status, STATUS_BAD_REQUEST,
                   "a piece needs input, and has no `best` paths");
    else if ((piece.before && !checkpoint_before_load(&before, states, request->forward)) ||
             (piece.after && !checkpoint_after_load(&after, states, request->backward)))
        status_set(&task->status, STATUS_BAD_REQUEST,
                   "`forward` or `backward` is not a checkpoint that this HMM gave");
    else
        decode_piece(task, &piece);
}

static bool is_piece(const struct request *request)
{
    return request->checkpoints || GIVEN(request, forward) || GIVEN(request, backward);
}

static enum task_state plan(struct task *task)
{
    const struct inference_job *job = task->job;
    size_t best = (size_t)task->request.best;
    bool posterior = task->request.posterior, piece = is_piece(&task->request);
    if (job->input.corpus.ids.count * best > MAX_CELLS)
        return REFUSE(task, TOO_LARGE, "`best` gives at most %d states: decode a shorter sequence",
                      MAX_CELLS);
    return inference_run(task,
                         (struct inference_plan){piece ? find_piece : find_paths,
                                                 (posterior || piece ? 6 : 2) + 4 * (double)best,
                                                 (posterior ? 26 : 2) + 8 * best, posterior});
}

enum task_state op_decode(struct task *task)
{
    if (task->request.lengths && (task->request.best || is_piece(&task->request)))
        return REFUSE(task, BAD_REQUEST,
                      "`best` and pieces are for one sequence, without `lengths`");
    return inference_begin(task, plan);
}
