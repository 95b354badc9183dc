// `score` and `decode`: inference on one whole sequence.
#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/engine/report.h"

enum { SYMBOLS_PER_SLICE = 8192, WORK_PER_SYMBOL = 32 };

struct inference {
    struct reading input;
    enum using using;
    // Under counts
    symbol_id *ids; // the model's number for each distinct symbol
    struct context context;
    size_t scored;
    double log_prob;
    // Under the HMM: its own parts, or copies of them if the work leaves the loop
    const struct hmm *chain;
    const struct vocab *states;
    struct hmm *chain_copy;
    struct vocab *states_copy;
    struct evidence evidence;
};

static void end_inference(struct task *task)
{
    struct inference *job = task->job;
    corpus_free(&job->input.corpus);
    free(job->ids);
    hmm_free(job->chain_copy);
    vocab_free(job->states_copy);
    evidence_free(&job->evidence);
}

// Gathers what the HMM's work needs, and runs it: `passes` times the work of the forward algorithm.
static enum task_state infer(struct task *task, double passes, size_t bytes_per_cell,
                             void (*work)(struct task *task))
{
    struct inference *job = task->job;
    const struct corpus *corpus = &job->input.corpus;
    job->chain = hidden_chain(&task->model->hidden);
    job->states = hidden_states(&task->model->hidden);
    size_t stride = job->chain->stride, states = job->chain->states;
    double cost = passes * (double)corpus->ids.count * (double)(states * states + WORK_PER_SYMBOL);
    size_t bytes = stride * (corpus_distinct(corpus) * sizeof(double) * 2 +
                             corpus->ids.count * bytes_per_cell);
    if (!task_check_work(task, cost) || !task_borrow(task, bytes))
        return TASK_DONE;
    job->evidence = task_evidence(task, corpus);
    if (cost > SLICE_WORK) {
        job->chain = job->chain_copy = hmm_copy(job->chain);
        job->states = job->states_copy = vocab_copy(job->states);
    }
    return task_compute(task, cost, work, NULL);
}

static void score_by_hmm(struct task *task)
{
    const struct inference *job = task->job;
    pack_real(REPLY(task, "log_prob"),
              hmm_likelihood(job->chain, job->evidence, task->request.end));
}

static void score_symbols(struct task *task, const symbol_id *ids, size_t count)
{
    struct inference *job = task->job;
    double probs[SYMBOLS_PER_SLICE];
    estimator_of(job->using)->score(task->model->counts, &job->context, ids, count, probs);
    job->log_prob += log_product(probs, count);
}

static enum task_state score_by_counts(struct task *task)
{
    struct inference *job = task->job;
    const id_array *input = &job->input.corpus.ids;
    symbol_id ids[SYMBOLS_PER_SLICE];
    size_t count = 0;
    while (count < SYMBOLS_PER_SLICE && job->scored < input->count)
        ids[count++] = job->ids[input->items[job->scored++]];
    if (count)
        score_symbols(task, ids, count);
    if (job->scored < input->count)
        return TASK_AGAIN;
    if (input->count && task->request.end)
        score_symbols(task, &(symbol_id){SYMBOL_END}, 1);
    pack_real(REPLY(task, "log_prob"), job->log_prob);
    return TASK_DONE;
}

static size_t count_unknown(const struct model *model, const struct inference *job)
{
    const struct corpus *corpus = &job->input.corpus;
    bool *unknown = mem_new(corpus_distinct(corpus), sizeof *unknown), any = false;
    for (symbol_id id = 0; id < corpus_distinct(corpus); id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        any |= unknown[id] = job->ids ? !counts_of(model->counts, job->ids[id])
                                      : symbol.size && !hidden_knows(&model->hidden, symbol);
    }
    size_t count = 0;
    for (size_t i = 0; any && i < corpus->ids.count; i++)
        count += unknown[corpus->ids.items[i]];
    free(unknown);
    return count;
}

static enum task_state score(struct task *task)
{
    struct inference *job = task->job;
    if (job->using != USING_HMM)
        job->ids = corpus_find_in(&job->input.corpus, task->model->vocab);
    pack_uint(REPLY(task, "unknown"), count_unknown(task->model, job));
    return job->ids ? task_then(task, score_by_counts) : infer(task, 1, 0, score_by_hmm);
}

enum task_state op_score(struct task *task)
{
    struct inference *job = task_job(task, sizeof *job, end_inference);
    if (!check_input(task, true) || !task_using(task, &job->using))
        return TASK_DONE;
    job->input = reading_of_input(task, job->using == USING_HMM);
    return reading_then(task, score);
}

static void pack_path(const struct inference *job, const hmm_state *path, double log_prob,
                      struct map *map)
{
    pack_states(map_key(map, "states"), job->states, path, job->evidence.length);
    pack_real(map_key(map, "log_prob"), log_prob);
}

static void pack_best_paths(struct task *task)
{
    const struct inference *job = task->job;
    size_t wanted = (size_t)task->request.best, length = job->evidence.length;
    hmm_state *paths = mem_new(wanted * length, sizeof *paths);
    double log_probs[MAX_PATHS];
    size_t found =
        hmm_best_paths(job->chain, job->evidence, task->request.end, wanted, paths, log_probs);
    pack_array(REPLY(task, "paths"), found);
    for (size_t i = 0; i < found; i++) {
        struct map map = map_begin(&task->packer);
        pack_path(job, paths + i * length, log_probs[i], &map);
    }
    free(paths);
}

static void pack_posterior(struct task *task)
{
    const struct inference *job = task->job;
    double *posterior = hmm_rows_new(job->chain->states, job->evidence.length);
    hmm_posterior(job->chain, job->evidence, task->request.end, posterior);
    pack_array(REPLY(task, "columns"), job->chain->states);
    for (symbol_id state = 0; state < job->chain->states; state++)
        pack_symbol(&task->packer, vocab_text(job->states, state));
    pack_array(REPLY(task, "posterior"), job->evidence.length);
    for (size_t t = 0; t < job->evidence.length; t++)
        pack_reals(&task->packer, posterior + t * job->chain->stride, job->chain->states);
    free(posterior);
}

static void decode_by_hmm(struct task *task)
{
    const struct inference *job = task->job;
    hmm_state *path = mem_resize(NULL, job->evidence.length, sizeof *path);
    double log_prob = hmm_viterbi(job->chain, job->evidence, task->request.end, path);
    if (isinf(log_prob)) {
        refuse_impossible(task, job->chain, job->evidence, &job->input.corpus);
    } else {
        pack_path(job, path, log_prob, &task->reply);
        if (task->request.best)
            pack_best_paths(task);
        if (task->request.posterior)
            pack_posterior(task);
    }
    free(path);
}

static enum task_state decode(struct task *task)
{
    const struct inference *job = task->job;
    size_t best = (size_t)task->request.best, posterior = task->request.posterior;
    size_t columns = MAX(best, posterior * hidden_state_count(&task->model->hidden));
    if (job->input.corpus.ids.count * columns > MAX_CELLS)
        return REFUSE(task, TOO_LARGE,
                      "`best` and `posterior` give at most %d values: decode a shorter sequence",
                      MAX_CELLS);
    pack_uint(REPLY(task, "epoch"), hidden_epoch(&task->model->hidden));
    return infer(task, (double)(2 + 4 * posterior + 4 * best), 2 + 24 * posterior + 8 * best,
                 decode_by_hmm);
}

enum task_state op_decode(struct task *task)
{
    struct inference *job = task_job(task, sizeof *job, end_inference);
    if (!check_input(task, true) || !hidden_check(&task->model->hidden, &task->status))
        return TASK_DONE;
    job->input = reading_of_input(task, true);
    return reading_then(task, decode);
}
