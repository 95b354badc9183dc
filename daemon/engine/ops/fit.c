// `fit` works on a copy of the HMM. Its outcome is journalled as an `adopt`, because a learned HMM
// goes on changing meanwhile.
#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/engine/producer.h"
#include "daemon/model/hmm/fitting.h"

enum { WORK_PER_SYMBOL = 64, DEFAULT_ITERATIONS = 1000, TABLES = 24 };
// The default tolerance, in nats: so many for each symbol, and at least the second.
static const double TOLERANCE_PER_SYMBOL = 1e-7, LEAST_TOLERANCE = 1e-3;

struct fit {
    struct reading input;
    struct fitting fitting;
    uint64_t forgets;
    struct packer adoption; // the request that takes on its outcome
};

static void end_fit(struct task *task)
{
    struct fit *job = task->job;
    reading_free(&job->input);
    fitting_free(&job->fitting);
    packer_free(&job->adoption);
}

static double table_work(const struct task *task)
{
    return (double)hidden_table_size(task->model->hidden) * WORK_PER_SYMBOL;
}

static double step_work(const struct task *task, const struct corpus *corpus)
{
    double states = hidden_state_count(task->model->hidden);
    return 3 * (double)corpus_length(corpus) * (states * states + WORK_PER_SYMBOL);
}

static double adoption_work(const struct task *task)
{
    return table_work(task) + (double)task->frame.size * WORK_PER_SYMBOL;
}

static void adopt(struct task *task)
{
    struct reader reader = {.rest = task->request.data, .untagged = task->format1};
    fitting_adopt(task->model->hidden, &reader, &task->status);
}

enum task_state op_adopt(struct task *task)
{
    enum task_state verdict;
    if (!task_lock(task, adoption_work(task)))
        return TASK_BLOCKED;
    if (!journal_commit_staged(task, (struct change){.op = OP_adopt}, &verdict))
        return verdict;
    producer_advance(task);
    return task_compute(task, adoption_work(task), adopt, NULL);
}

static enum task_state finish(struct task *task)
{
    const struct fit *job = task->job;
    enum task_state verdict;
    if (producer_has_applied(task->entry, &task->request)) // it was sent again meanwhile
        task_restart_reply(task);
    if (!producer_admit(task, &verdict))
        return verdict;
    if (task->model->hidden->kind->open_alphabet && job->forgets != task->entry->forgets)
        return REFUSE(task, BAD_REQUEST,
                      "a `forget` came during the fit, whose outcome would undo it: fit again");
    if (!fitting_suits(job->fitting.attempt.table, task->model->hidden, &task->status))
        return TASK_DONE;
    return task_lock(task, adoption_work(task)) ? task_then(task, op_adopt) : TASK_BLOCKED;
}

static void write_adoption(struct task *task, struct fit *job)
{
    struct writer outcome = {0};
    struct map map = frame_begin(&job->adoption, OP_adopt, task->request.model);
    if (GIVEN(&task->request, producer)) {
        pack_symbol(map_key(&map, "producer"), task->request.producer);
        pack_int(map_key(&map, "seq"), task->request.seq);
    }
    fitting_save(&job->fitting, &outcome);
    pack_bytes(map_key(&map, "data"), bytes_span(&outcome.bytes));
    if (job->adoption.failed)
        abort();
    task->frame = packer_span(&job->adoption);
    task->request.data = span_slice(task->frame, task->frame.size - outcome.bytes.count, SIZE_MAX);
    ARRAY_FREE(outcome.bytes);
}

static void iterate(struct task *task)
{
    struct fit *job = task->job;
    const struct fitting *fitting = &job->fitting;
    if (!fitting_run(&job->fitting, &task->status))
        return;
    const double_array *log_probs = &fitting->attempt.log_probs;
    pack_reals(REPLY(task, "log_probs"), log_probs->items, log_probs->count);
    if (fitting->options.stopping.tolerance > -INFINITY)
        pack_bool(REPLY(task, "converged"), fitting->attempt.converged);
    pack_uint(REPLY(task, "starts"), fitting->starts);
    pack_real(REPLY(task, "bic"), fitting_bic(fitting));
    if (fitting->family)
        pack_uint(REPLY(task, "outliers"), fitting->outliers);
    write_adoption(task, job);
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
        DEFAULT_ITERATIONS,
        MAX(TOLERANCE_PER_SYMBOL * (double)corpus_length(corpus), LEAST_TOLERANCE)};
    if (GIVEN(request, iterations))
        stopping = (struct stopping){(size_t)request->iterations, -INFINITY};
    if (GIVEN(request, tolerance))
        stopping.tolerance = request->tolerance;
    return (struct fit_options){stopping, (uint64_t)task->model->settings.seed,
                                task_skips_unknown(task)};
}

static void copy_hmm(struct task *task)
{
    struct fit *job = task->job;
    struct corpus *corpus = &job->input.corpus;
    job->forgets = task->entry->forgets;
    job->fitting = fitting_new(task->model->hidden, corpus, options_of(task, corpus));
}

// It leaves the loop however small it is, but only a large one counts as long work.
static enum task_state fit_copy(struct task *task)
{
    const struct fit *job = task->job;
    double steps = (double)job->fitting.options.stopping.steps;
    double step = step_work(task, &job->input.corpus) + table_work(task);
    return task_compute(task, 2 * SLICE_WORK + steps * step, iterate, finish);
}

static enum task_state begin(struct task *task)
{
    struct fit *job = task->job;
    struct corpus *corpus = &job->input.corpus;
    struct model *model = task->model;
    size_t states = hidden_state_count(model->hidden);
    size_t rows = corpus_distinct(corpus) + vocab_limit(hidden_symbols(model->hidden));
    uint32_t width = model_format(model).width;
    corpus_end(corpus);
    if (!has_symbols(corpus))
        return REFUSE(task, BAD_REQUEST, "there is nothing to fit: the input has no symbols");
    if (width && width != corpus->width)
        return REFUSE(task, BAD_REQUEST, "the model's rows have %u numbers, not %u", width,
                      corpus->width);
    if (!task_check_work(task, step_work(task, corpus)) ||
        !task_reserve(task, TABLES * rows * hmm_stride((uint32_t)states) * sizeof(double)))
        return TASK_DONE;
    double work = task_lookup_work(task, corpus) + table_work(task);
    return task_run_exclusively(task, work, copy_hmm, fit_copy);
}

static bool has_only_strings(const msgpack_object_array *sequences)
{
    for (uint32_t i = 0; i < sequences->size; i++)
        if (!object_span(&sequences->ptr[i], &(struct span){0}))
            return false;
    return true;
}

// A chromosome would take 26 bytes a letter as an array, and takes one as a string.
static void read_letters(struct corpus *corpus, struct span letters, bool borrows,
                         struct status *status)
{
    unsigned all = 0;
    for (size_t i = 0; i < letters.size; i++)
        all |= (uint8_t)letters.data[i];
    if (all & 0x80)
        status_set(status, STATUS_BAD_REQUEST, "a string in `sequences` must be ASCII");
    else if (borrows)
        corpus_borrow_letters(corpus, letters);
    else
        for (const char *at = letters.data; at < letters.data + letters.size; at++)
            corpus_add_tokens(corpus, &(struct token){at, *at != 0, 0}, 1);
}

static void read_sequences(struct task *task)
{
    struct reading *input = task->job;
    const msgpack_object_array *sequences = &task->request.sequences->via.array;
    bool only_strings = has_only_strings(sequences);
    for (uint32_t i = 0; i < sequences->size && task->status.code == STATUS_OK; i++) {
        struct span letters;
        if (!input->rules.format.family && object_span(&sequences->ptr[i], &letters))
            read_letters(&input->corpus, letters, only_strings, &task->status);
        else if (input->rules.format.family || object_has_items(&sequences->ptr[i]))
            array_to_corpus(input->rules, &sequences->ptr[i], &input->cache, &input->corpus,
                            &task->status);
        else
            status_set(&task->status, STATUS_BAD_REQUEST, "`sequences` must hold arrays");
        corpus_end(&input->corpus);
    }
}

// A byte of the request may be a symbol; or, in a packed array of integers, a number.
static bool reserve_sequences(struct task *task)
{
    const msgpack_object_array *sequences = &task->request.sequences->via.array;
    size_t bytes = task->frame.size * sizeof(symbol_id);
    for (uint32_t i = 0; model_format(task->model).family && i < sequences->size; i++)
        bytes += array_packed_size(&sequences->ptr[i]) * sizeof(double);
    return task_reserve_scratch(task, bytes) &&
           task_reserve_rows(task, sequences->ptr, sequences->size);
}

enum task_state op_fit(struct task *task)
{
    const struct request *request = &task->request;
    enum task_state verdict;
    if (!producer_admit(task, &verdict))
        return verdict;
    struct fit *job = task_job(task, sizeof *job, end_fit);
    if (GIVEN(request, sequences) == GIVEN(request, text))
        return REFUSE(task, BAD_REQUEST, "give the input as either `sequences` or `text`");
    if (task->model->hidden->kind->learn_labels)
        return REFUSE(task, BAD_REQUEST,
                      "a labelled HMM is counted, not fitted: create a model "
                      "from its `parameters`, and fit that");
    if (!hidden_check(task->model->hidden, &task->status) ||
        (request->sequences && !reserve_sequences(task)))
        return TASK_DONE;
    job->input = (struct reading){
        .text = request->text, .rules = task_rules(task, "sequences", true), .by_key = true};
    return request->sequences ? task_compute(task, (double)task->frame.size * WORK_PER_SYMBOL,
                                             read_sequences, begin)
                              : reading_then(task, begin);
}
