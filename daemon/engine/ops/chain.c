#include <math.h>

#include "daemon/engine/ops/handlers.h"
#include "daemon/math/chain/analysis.h"
#include "daemon/model/predictor/predictors.h"

static void end_chain(struct task *task)
{
    chain_copy_free(task->job);
}

struct edge {
    uint32_t from, to;
    double p, flow;
};

static int compare_flows(const void *a, const void *b)
{
    const struct edge *x = a, *y = b;
    if (x->flow != y->flow)
        return x->flow < y->flow ? 1 : -1;
    return x->from != y->from ? (x->from > y->from) - (x->from < y->from)
                              : (x->to > y->to) - (x->to < y->to);
}

static void pack_count(struct packer *packer, double count)
{
    pack_uint(packer, (uint64_t)llround(count));
}

// The count of which a row's entries are shares.
static double count_leaving(const struct chain_copy *job, uint32_t state)
{
    return job->counts[state] * (job->matrix->ending ? 1 : 1 - job->ending[state]);
}

static void pack_borders(struct task *task, const struct ranking *shown)
{
    const struct chain_copy *job = task->job;
    pack_array(REPLY(task, "borders"), shown->best.count);
    ARRAY_EACH (state, shown->best) {
        struct map map = map_begin(&task->packer);
        pack_symbol(map_key(&map, "symbol"), vocab_text(job->names, state->id));
        pack_real(map_key(&map, "start"), job->start[state->id]);
        pack_real(map_key(&map, "end"), job->ending[state->id]);
        if (!job->counts)
            continue;
        pack_count(map_key(&map, "count"), job->counts[state->id]);
        pack_count(map_key(&map, "starts"), job->start[state->id] * job->sequences);
        pack_count(map_key(&map, "ends"), job->ending[state->id] * job->counts[state->id]);
    }
}

static void pack_edges(struct task *task, const struct ranking *shown, const double *stationary)
{
    const struct chain_copy *job = task->job;
    const struct matrix *matrix = job->matrix;
    bool *is_shown = mem_new(matrix->size, sizeof *is_shown);
    ARRAY(struct edge) edges = {0};
    ARRAY_RESERVE(edges, 1);
    ARRAY_EACH (state, shown->best)
        is_shown[state->id] = true;
    ARRAY_EACH (state, shown->best)
        for (size_t i = matrix->row_start[state->id]; i < matrix->row_start[state->id + 1]; i++)
            if (is_shown[matrix->column[i]])
                ARRAY_PUSH(edges, (struct edge){state->id, matrix->column[i], matrix->p[i],
                                                stationary[state->id] * matrix->p[i]});
    qsort(edges.items, edges.count, sizeof *edges.items, compare_flows);
    edges.count = MIN(edges.count, (size_t)task->request.edges);
    pack_array(REPLY(task, "edges"), edges.count);
    ARRAY_EACH (edge, edges) {
        struct map map = map_begin(&task->packer);
        pack_symbol(map_key(&map, "from"), vocab_text(job->names, edge->from));
        pack_symbol(map_key(&map, "to"), vocab_text(job->names, edge->to));
        pack_real(map_key(&map, "p"), edge->p);
        if (job->counts)
            pack_count(map_key(&map, "count"), edge->p * count_leaving(job, edge->from));
    }
    ARRAY_FREE(edges);
    free(is_shown);
}

static void pack_stationary(struct task *task, const double *stationary)
{
    const struct chain_copy *job = task->job;
    struct ranking ranking = {.k = (size_t)task->request.k};
    for (uint32_t state = 0; state < job->matrix->size; state++)
        ranking_offer(&ranking, state, stationary[state]);
    ranking_sort(&ranking);
    pack_array(REPLY(task, "stationary"), ranking.best.count);
    ARRAY_EACH (state, ranking.best) {
        struct map map = map_begin(&task->packer);
        pack_symbol(map_key(&map, "symbol"), vocab_text(job->names, state->id));
        pack_real(map_key(&map, "p"), state->p);
    }
    if (task->request.edges) {
        pack_edges(task, &ranking, stationary);
        pack_borders(task, &ranking);
    }
    ARRAY_FREE(ranking.best);
}

static void pack_estimated(const struct analysis *analysis, struct packer *packer)
{
    struct list names = {0};
    if (analysis->stationary_estimated) {
        pack_string(list_item(&names), "stationary");
        pack_string(list_item(&names), "entropy_rate");
    }
    if (analysis->lambda2_estimated)
        pack_string(list_item(&names), "lambda2");
    if (analysis->mixing_time_estimated)
        pack_string(list_item(&names), "mixing_time");
    pack_list(packer, &names);
    packer_free(&names.items);
}

static void analyse(struct task *task)
{
    const struct chain_copy *job = task->job;
    bool restarts = GIVEN(&task->request, restart) ? task->request.restart : job->restarts;
    if (restarts)
        matrix_restart(job->matrix, job->start, job->ending);
    pack_bool(REPLY(task, "restart"), restarts);
    struct analysis analysis = chain_analyse(job->matrix);
    pack_stationary(task, analysis.stationary);
    pack_bool(REPLY(task, "unique"), analysis.unique);
    pack_uint(REPLY(task, "closed_classes"), analysis.closed_classes);
    pack_uint(REPLY(task, "period"), analysis.period);
    pack_real(REPLY(task, "lambda2"), analysis.lambda2);
    if (analysis.mixing_time < 0)
        pack_nil(REPLY(task, "mixing_time"));
    else
        pack_int(REPLY(task, "mixing_time"), analysis.mixing_time);
    pack_real(REPLY(task, "entropy_rate"), analysis.entropy_rate);
    pack_estimated(&analysis, REPLY(task, "estimated"));
    free(analysis.stationary);
}

static void copy_chain(struct task *task)
{
    struct chain_copy *job = task->job;
    const struct predictor *predictor = predictor_for((enum using)task->request.using);
    if (!predictor->check_chain(task->model, &task->status))
        return;
    *job = predictor->copy_chain(task->model);
    pack_uint(REPLY(task, "size"), job->size);
}

static enum task_state analyse_copy(struct task *task)
{
    const struct matrix *matrix = ((struct chain_copy *)task->job)->matrix;
    if (!task_reserve_scratch(task, chain_analysis_bytes(matrix)))
        return TASK_DONE;
    return task_compute(task, INFINITY, analyse, NULL);
}

enum task_state op_chain(struct task *task)
{
    if (model_format(task->model).family && !GIVEN(&task->request, using))
        task->request.using = USING_HMM;
    const struct predictor *predictor = predictor_for((enum using)task->request.using);
    task_job(task, sizeof(struct chain_copy), end_chain);
    if (!predictor->copy_chain)
        return REFUSE(task, BAD_REQUEST, "`chain` needs `using` to be `bigram` or `hmm`");
    if (predictor->estimator && !task_reserve_scratch(task, chain_copy_bytes(task->model)))
        return TASK_DONE;
    double ngrams = predictor->estimator ? (double)task->entry->figures.ngrams : 0;
    return task_run_exclusively(task, ngrams * WORK_PER_NGRAM, copy_chain, analyse_copy);
}
