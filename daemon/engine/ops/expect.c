// `expect`: the E-step of Baum-Welch, for a client that has an M-step of its own.
#include <math.h>

#include "daemon/engine/ops/inference_job.h"

static void pack_moments(struct task *task, const struct moment *moments, uint32_t width)
{
    static const char *const names[] = {"weights", "means", "squares"};
    const struct inference_job *job = task->job;
    size_t states = job->hmm.chain->states, cells = states * width;
    double *parts = mem_new(COUNT_OF(names) * cells, sizeof *parts);
    for (size_t i = 0; i < cells; i++) {
        parts[i] = moments[i].weight;
        parts[cells + i] = moments[i].mean;
        parts[2 * cells + i] = moments[i].squares;
    }
    for (size_t i = 0; i < COUNT_OF(names); i++)
        pack_rows(REPLY(task, names[i]), task->request.packed, parts + i * cells, states, width,
                  width);
    free(parts);
}

static void pack_emissions(struct task *task, const double *counts)
{
    const struct inference_job *job = task->job;
    const struct corpus *corpus = &job->input.corpus;
    pack_names(REPLY(task, "symbols"), corpus->symbols);
    pack_rows(REPLY(task, "emission"), task->request.packed, counts, corpus_distinct(corpus),
              job->hmm.chain->states, job->hmm.chain->stride);
}

static void pack_sums(struct task *task, struct expectation sums)
{
    const struct inference_job *job = task->job;
    const struct hmm *chain = job->hmm.chain;
    bool packed = task->request.packed;
    pack_names(REPLY(task, "columns"), job->hmm.states);
    pack_series(REPLY(task, "start"), packed, sums.start, chain->states);
    pack_rows(REPLY(task, "transition"), packed, sums.transition, chain->states, chain->states,
              chain->stride);
    if (chain->end)
        pack_series(REPLY(task, "end"), packed, sums.end, chain->states);
    if (sums.by_position)
        pack_posterior(task, sums.emission);
    else if (sums.moments)
        pack_moments(task, sums.moments, job->input.corpus.width);
    else
        pack_emissions(task, sums.emission);
}

static void find_sums(struct task *task)
{
    const struct inference_job *job = task->job;
    const struct corpus *corpus = &job->input.corpus;
    const struct hmm *chain = job->hmm.chain;
    bool by_position = task->request.posterior;
    double *emission =
        by_position ? posterior_new(job) : hmm_rows_new(chain->states, corpus_distinct(corpus));
    size_t cells = by_position ? 0 : (size_t)chain->states * corpus->width;
    double *moves = hmm_rows_new(chain->states, 2 + (size_t)chain->states);
    struct expectation sums = {.start = moves,
                               .end = moves + chain->stride,
                               .transition = moves + 2 * (size_t)chain->stride,
                               .emission = emission,
                               .by_position = by_position,
                               .moments = cells ? mem_new(cells, sizeof(struct moment)) : NULL};
    double log_prob = inference_expect(task, sums);
    if (!isinf(log_prob)) {
        pack_real(REPLY(task, "log_prob"), log_prob);
        pack_sums(task, sums);
    }
    free(moves);
    free(sums.emission);
    free(sums.moments);
}

static enum task_state plan(struct task *task)
{
    bool posterior = task->request.posterior;
    return inference_run(task,
                         (struct inference_plan){find_sums, 4, posterior ? 24 : 0, posterior});
}

enum task_state op_expect(struct task *task)
{
    return inference_begin(task, plan);
}
