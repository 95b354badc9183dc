#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/engine/report.h"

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

static void pack_posterior(struct task *task)
{
    const struct decoding *job = task->job;
    double *posterior = hmm_rows_new(job->hmm.chain->states, job->hmm.evidence.length);
    hmm_posterior(job->hmm.chain, job->hmm.evidence, task->request.end, posterior);
    pack_array(REPLY(task, "columns"), job->hmm.chain->states);
    for (symbol_id state = 0; state < job->hmm.chain->states; state++)
        pack_symbol(&task->packer, vocab_text(job->hmm.states, state));
    pack_array(REPLY(task, "posterior"), job->hmm.evidence.length);
    for (size_t t = 0; t < job->hmm.evidence.length; t++)
        pack_reals(&task->packer, posterior + t * job->hmm.chain->stride, job->hmm.chain->states);
    free(posterior);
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
            pack_posterior(task);
    }
    free(path);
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
    return task_compute(task, ((struct decoding *)task->job)->work, find_paths, NULL);
}

static enum task_state plan(struct task *task)
{
    struct decoding *job = task->job;
    struct hidden *hidden = task->model->hidden;
    const struct corpus *corpus = &job->input.corpus;
    size_t best = (size_t)task->request.best, posterior = task->request.posterior;
    if (corpus->ids.count * MAX(best, posterior * hidden_state_count(hidden)) > MAX_CELLS)
        return REFUSE(task, TOO_LARGE,
                      "`best` and `posterior` give at most %d values: decode a shorter sequence",
                      MAX_CELLS);
    struct cost cost = hmm_input_cost(hidden, corpus, (double)(2 + 4 * posterior + 4 * best),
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
