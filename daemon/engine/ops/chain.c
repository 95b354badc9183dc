#include <math.h>

#include "daemon/engine/core.h"
#include "daemon/math/chain/analysis.h"
#include "daemon/math/hmm/forecast.h"

struct survey {
    struct matrix *matrix;
    struct vocab *names;
};

static void end_survey(struct task *task)
{
    struct survey *job = task->job;
    matrix_free(job->matrix);
    vocab_free(job->names);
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

static void pack_edges(struct task *task, const struct ranking *shown, const double *stationary)
{
    const struct survey *job = task->job;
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
    }
    ARRAY_FREE(edges);
    free(is_shown);
}

static void pack_stationary(struct task *task, const double *stationary)
{
    const struct survey *job = task->job;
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
    if (task->request.edges)
        pack_edges(task, &ranking, stationary);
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
    const struct survey *job = task->job;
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

static void copy_hidden_chain(struct task *task)
{
    struct hidden *hidden = &task->model->hidden;
    struct survey *job = task->job;
    if (!hidden_check(hidden, &task->status))
        return;
    job->matrix = hmm_matrix(hidden_chain(hidden));
    job->names = vocab_copy(hidden_states(hidden));
    pack_uint(REPLY(task, "size"), job->matrix->size);
}

static void copy_bigram_chain(struct task *task)
{
    const struct model *model = task->model;
    struct survey *job = task->job;
    if (!counts_total(model->counts)) {
        status_set(&task->status, STATUS_BAD_REQUEST, "the model has learned no symbols yet%s",
                   model->hidden.given.table ? "; its hidden chain is `using` `hmm`" : "");
        return;
    }
    job->matrix = bigram_matrix(model->counts, vocab_limit(model->vocab));
    job->names = vocab_copy(model->vocab);
    pack_uint(REPLY(task, "size"), counts_vocabulary(model->counts));
}

static enum task_state survey_copy(struct task *task)
{
    return task_compute(task, INFINITY, analyse, NULL);
}

enum task_state op_chain(struct task *task)
{
    task_job(task, sizeof(struct survey), end_survey);
    if (task->request.using == USING_NGRAM)
        return REFUSE(task, BAD_REQUEST, "`chain` needs `using` to be `bigram` or `hmm`");
    if (task->request.using == USING_HMM)
        return task_compute(task, 0, copy_hidden_chain, survey_copy);
    return task_consult(task, (double)task->model->figures.ngrams * WORK_PER_NGRAM,
                        copy_bigram_chain, survey_copy);
}
