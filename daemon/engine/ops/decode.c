#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/engine/report.h"
#include "daemon/math/hmm/piece.h"

struct decoding {
    struct reading input;
    struct hmm_input hmm;
    double work;
};

static void end_decoding(struct task *task)
{
    struct decoding *job = task->job;
    hmm_input_free(&job->hmm);
    reading_free(&job->input);
}

static void pack_path(const struct decoding *job, const hmm_state *path, double log_prob,
                      struct map *map)
{
    pack_states(map_key(map, "states"), job->hmm.states, path, job->hmm.evidence.length);
    pack_real(map_key(map, "log_prob"), log_prob);
}

static void pack_best_paths(struct task *task)
{
    const struct decoding *job = task->job;
    size_t wanted = (size_t)task->request.best, length = job->hmm.evidence.length;
    hmm_state *paths = mem_new(wanted * length, sizeof *paths);
    double log_probs[MAX_PATHS];
    size_t found = hmm_best_paths(job->hmm.chain, job->hmm.evidence, task->request.end, wanted,
                                  paths, log_probs);
    pack_array(REPLY(task, "paths"), found);
    for (size_t i = 0; i < found; i++) {
        struct map map = map_begin(&task->packer);
        pack_path(job, paths + i * length, log_probs[i], &map);
    }
    free(paths);
}

// Frees it.
static void pack_posterior(struct task *task, double *posterior)
{
    const struct decoding *job = task->job;
    pack_array(REPLY(task, "columns"), job->hmm.chain->states);
    for (symbol_id state = 0; state < job->hmm.chain->states; state++)
        pack_symbol(&task->packer, vocab_text(job->hmm.states, state));
    pack_array(REPLY(task, "posterior"), job->hmm.evidence.length);
    for (size_t t = 0; t < job->hmm.evidence.length; t++)
        pack_reals(&task->packer, posterior + t * job->hmm.chain->stride, job->hmm.chain->states);
    free(posterior);
}

static double *posterior_new(const struct decoding *job)
{
    return hmm_rows_new(job->hmm.chain->states, job->hmm.evidence.length);
}

static void find_posterior(struct task *task)
{
    const struct decoding *job = task->job;
    double *posterior = posterior_new(job);
    hmm_posterior(job->hmm.chain, job->hmm.evidence, task->request.end, posterior);
    pack_posterior(task, posterior);
}

static void find_paths(struct task *task)
{
    const struct decoding *job = task->job;
    hmm_state *path = mem_resize(NULL, job->hmm.evidence.length, sizeof *path);
    double log_prob = hmm_viterbi(job->hmm.chain, job->hmm.evidence, task->request.end, path);
    if (isinf(log_prob)) {
        hmm_input_refuse(&job->hmm, &job->input.corpus, &task->status);
    } else {
        pack_path(job, path, log_prob, &task->reply);
        if (task->request.best)
            pack_best_paths(task);
        if (task->request.posterior)
            find_posterior(task);
    }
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
    const struct decoding *job = task->job;
    const struct request *request = &task->request;
    hmm_state *path = mem_resize(NULL, piece->evidence.length, sizeof *path);
    double *posterior = request->posterior && !request->checkpoints ? posterior_new(job) : NULL;
    double log_prob = hmm_decode_piece(job->hmm.chain, piece, path, posterior);
    if (isinf(log_prob))
        status_set(&task->status, STATUS_IMPOSSIBLE, "no path of the HMM leads through this piece");
    else if (request->checkpoints)
        pack_checkpoints(task, piece, job->hmm.chain->states);
    else
        pack_path(job, path, log_prob, &task->reply);
    if (posterior)
        pack_posterior(task, posterior);
    free(path);
}

static void find_piece(struct task *task)
{
    const struct decoding *job = task->job;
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

static void gather_input(struct task *task)
{
    struct decoding *job = task->job;
    struct hidden *hidden = task->model->hidden;
    pack_uint(REPLY(task, "epoch"), hidden_epoch(hidden));
    job->hmm =
        hmm_input_new(hidden, &job->input.corpus, task_skips_unknown(task), job->work > SLICE_WORK);
}

static enum task_state decode(struct task *task)
{
    return task_compute(task, ((struct decoding *)task->job)->work,
                        is_piece(&task->request) ? find_piece : find_paths, NULL);
}

static enum task_state plan(struct task *task)
{
    struct decoding *job = task->job;
    struct hidden *hidden = task->model->hidden;
    const struct corpus *corpus = &job->input.corpus;
    size_t best = (size_t)task->request.best, posterior = task->request.posterior;
    if (corpus->ids.count * MAX(best, posterior * hidden_state_count(hidden)) > MAX_CELLS)
        return REFUSE(task, TOO_LARGE,
                      "`best` and `posterior` give at most %d values: decode a shorter sequence, "
                      "or a `posterior` in pieces",
                      MAX_CELLS);
    struct cost cost = hmm_input_cost(
        hidden, corpus, (double)(2 + 4 * MAX(posterior, is_piece(&task->request)) + 4 * best),
        2 + 24 * posterior + 8 * best);
    if (!task_check_work(task, cost.work) || !task_reserve_scratch(task, cost.bytes))
        return TASK_DONE;
    job->work = cost.work;
    return task_run_exclusively(task, task_lookup_work(task, corpus), gather_input, decode);
}

enum task_state op_decode(struct task *task)
{
    struct decoding *job = task_job(task, sizeof *job, end_decoding);
    if (!check_input(task, true) || !hidden_check(task->model->hidden, &task->status))
        return TASK_DONE;
    job->input = reading_of_input(task, true);
    return reading_then(task, plan);
}
