// `fit` works on a copy of the HMM. Its outcome is journalled as an `adopt`, because a learned HMM
// goes on changing meanwhile.
#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/model/hmm/fitting.h"

enum { WORK_PER_SYMBOL = 64, DEFAULT_ITERATIONS = 1000, TABLES = 24 };
// The default tolerance, in nats: so many for each symbol, and at least the second.
static const double TOLERANCE_PER_SYMBOL = 1e-7, LEAST_TOLERANCE = 1e-3;

struct fit {
    struct reading input;
    struct fitting fitting;
    uint64_t forgets;
    struct writer outcome;
};

static void end_fit(struct task *task)
{
    struct fit *job = task->job;
    reading_free(&job->input);
    fitting_free(&job->fitting);
    ARRAY_FREE(job->outcome.bytes);
}

static enum task_state adopt(struct task *task, struct span outcome)
{
    struct reader reader = {.rest = outcome, .untagged = task->format1};
    if (journal_commit(task, (struct change){OP_adopt, .data = outcome}))
        fitting_adopt(task->model->hidden, &reader, &task->status);
    catalog_account(task->engine, task->entry);
    return TASK_DONE;
}

enum task_state op_adopt(struct task *task)
{
    return adopt(task, task->request.data);
}

static enum task_state finish(struct task *task)
{
    const struct fit *job = task->job;
    if (task->model->hidden->kind->open_alphabet && job->forgets != task->entry->forgets)
        return REFUSE(task, BAD_REQUEST,
                      "a `forget` came during the fit, whose outcome would undo it: fit again");
    if (!fitting_suits(job->fitting.climb.table, task->model->hidden, &task->status))
        return TASK_DONE;
    return adopt(task, bytes_span(&job->outcome.bytes));
}

static void iterate(struct task *task)
{
    struct fit *job = task->job;
    const struct fitting *fitting = &job->fitting;
    if (!fitting_run(&job->fitting, &task->status))
        return;
    const double_array *log_probs = &fitting->climb.log_probs;
    pack_reals(REPLY(task, "log_probs"), log_probs->items, log_probs->count);
    if (fitting->options.stopping.tolerance > -INFINITY)
        pack_bool(REPLY(task, "converged"), fitting->climb.converged);
    pack_uint(REPLY(task, "starts"), fitting->starts);
    pack_real(REPLY(task, "bic"), fitting_bic(fitting));
    if (fitting->family)
        pack_uint(REPLY(task, "outliers"), fitting->outliers);
    fitting_save(fitting, &job->outcome);
}

static bool has_symbols(const struct corpus *corpus)
{
    return corpus->width || corpus_distinct(corpus) > 1 ||
           (corpus_distinct(corpus) == 1 && vocab_text(corpus->symbols, 0).size);
}

// `iterations` alone asks for just so many steps.
static struct fit_options options_of(const struct task *task, const struct corpus *corpus)
{
    const struct request *request = &task->request;
    struct stopping stopping = {
        DEFAULT_ITERATIONS, MAX(TOLERANCE_PER_SYMBOL * (double)corpus->ids.count, LEAST_TOLERANCE)};
    if (GIVEN(request, iterations))
        stopping = (struct stopping){(size_t)request->iterations, -INFINITY};
    if (GIVEN(request, tolerance))
        stopping.tolerance = request->tolerance;
    return (struct fit_options){stopping, (uint64_t)task->model->settings.seed,
                                task_skips_unknown(task), &task->cancelled};
}

static enum task_state begin(struct task *task)
{
    struct fit *job = task->job;
    struct corpus *corpus = &job->input.corpus;
    struct model *model = task->model;
    size_t states = hidden_state_count(model->hidden);
    double cost = 3 * (double)corpus->ids.count * (double)(states * states + WORK_PER_SYMBOL);
    size_t rows = corpus_distinct(corpus) + vocab_limit(hidden_symbols(model->hidden));
    uint32_t width = model_format(model).width;
    corpus_end(corpus);
    if (!has_symbols(corpus))
        return REFUSE(task, BAD_REQUEST, "there is nothing to fit: the input has no symbols");
    if (width && width != corpus->width)
        return REFUSE(task, BAD_REQUEST, "the model's rows have %u numbers, not %u", width,
                      corpus->width);
    if (!task_check_work(task, cost) ||
        !task_reserve(task, TABLES * rows * hmm_stride((uint32_t)states) * sizeof(double)))
        return TASK_DONE;
    job->forgets = task->entry->forgets;
    job->fitting = fitting_new(model->hidden, corpus, options_of(task, corpus));
    return task_compute(task, INFINITY, iterate, finish);
}

static void read_sequences(struct task *task)
{
    struct reading *input = task->job;
    const msgpack_object_array *sequences = &task->request.sequences->via.array;
    for (uint32_t i = 0; i < sequences->size && task->status.code == STATUS_OK; i++) {
        if (sequences->ptr[i].type == MSGPACK_OBJECT_ARRAY)
            array_to_corpus(input->rules, &sequences->ptr[i], &input->cache, &input->corpus,
                            &task->status);
        else
            status_set(&task->status, STATUS_BAD_REQUEST, "`sequences` must hold arrays");
        corpus_end(&input->corpus);
    }
}

enum task_state op_fit(struct task *task)
{
    const struct request *request = &task->request;
    struct fit *job = task_job(task, sizeof *job, end_fit);
    if (GIVEN(request, sequences) == GIVEN(request, text))
        return REFUSE(task, BAD_REQUEST, "give the input as either `sequences` or `text`");
    if (task->model->hidden->kind->learn_labels)
        return REFUSE(task, BAD_REQUEST,
                      "a labelled HMM is counted, not fitted: create a model "
                      "from its `parameters`, and fit that");
    if (!hidden_check(task->model->hidden, &task->status) ||
        !task_reserve_scratch(task, task->frame.size * sizeof(symbol_id)))
        return TASK_DONE;
    job->input =
        (struct reading){.text = request->text, .rules = task_rules(task, "sequences", true)};
    return request->sequences ? task_compute(task, INFINITY, read_sequences, begin)
                              : reading_then(task, begin);
}
