// `fit` works on a copy of the HMM. Its outcome is journalled as an `adopt`, because a learned HMM
// goes on changing meanwhile.
#include <math.h>

#include "daemon/engine/ops/reading.h"

enum { WORK_PER_SYMBOL = 64 };

struct fitting {
    struct reading input;
    struct named_hmm hmm; // without a table if a learner must find a start first
    uint64_t seed, forgets;
    bool skip_unknown;
    struct writer outcome;
};

static void end_fitting(struct task *task)
{
    struct fitting *job = task->job;
    corpus_free(&job->input.corpus);
    named_hmm_free(&job->hmm);
    ARRAY_FREE(job->outcome.bytes);
}

static void adopt_learned(struct model *model, const struct named_hmm *hmm, uint64_t evidence)
{
    symbol_id *to = mem_new(hmm->table->symbols, sizeof *to);
    for (symbol_id id = 0; id < hmm->table->symbols; id++)
        to[id] = vocab_has(hmm->symbols, id) ? vocab_add(model->vocab, vocab_text(hmm->symbols, id))
                                             : SYMBOL_UNKNOWN;
    learner_adopt(model->hidden.learner, hmm->table, (struct symbol_map){to, hmm->table->symbols},
                  evidence);
    free(to);
}

static bool adopt(struct model *model, struct span outcome, struct status *status)
{
    struct hidden *hidden = &model->hidden;
    struct reader reader = {.rest = outcome};
    uint64_t evidence = read_uint(&reader);
    struct named_hmm hmm = named_hmm_load(&reader);
    bool fits =
        !reader.failed && !hidden->tagger && hmm.table->chain->states == hidden_state_count(hidden);
    if (fits && hidden->learner) {
        adopt_learned(model, &hmm, evidence);
    } else if (fits) {
        struct named_hmm old = hidden->given;
        hidden->given = hmm;
        hidden->replacements++;
        hmm = old;
    }
    named_hmm_free(&hmm);
    return fits || FAIL(status, BAD_REQUEST, "the fitted HMM does not suit the model");
}

enum task_state op_adopt(struct task *task)
{
    adopt(task->model, task->request.data, &task->status);
    engine_account(task->engine, task->model);
    return TASK_DONE;
}

static enum task_state commit(struct task *task)
{
    struct fitting *job = task->job;
    struct span outcome = bytes_span(&job->outcome.bytes);
    if (task->model->hidden.learner && job->forgets != task->model->forgets)
        return REFUSE(task, BAD_REQUEST,
                      "a `forget` came during the fit, whose outcome would undo it: fit again");
    if (task->model->settings.persist) {
        if (!journal_ready(task))
            return TASK_DONE;
        struct packer packer = {0};
        struct map map = frame_begin(&packer, OP_adopt, task->request.model);
        pack_bytes(map_key(&map, "data"), outcome);
        journal_request(task, packer_span(&packer));
        packer_free(&packer);
    }
    task->request.data = outcome;
    return op_adopt(task);
}

// Baum-Welch finds the optimum next to its start, so the start comes from the online learner.
static void learn_start(struct fitting *job)
{
    const struct corpus *corpus = &job->input.corpus;
    struct learner *learner = learner_new(vocab_limit(job->hmm.states), job->seed);
    struct track *track = track_new();
    symbol_id missing = vocab_find(corpus->symbols, span_of(""));
    id_array ids = {0};
    for (size_t i = 0, at = 0; i < corpus->ends.count; i++, ids.count = 0) {
        for (; at < corpus->ends.items[i]; at++)
            if (corpus->ids.items[at] != missing)
                ARRAY_PUSH(ids, corpus->ids.items[at]);
        if (ids.count)
            ARRAY_PUSH(ids, SYMBOL_END);
        learner_observe(learner, track, ids.items, ids.count);
    }
    job->hmm.table = hmm_table_copy(learner_table(learner));
    job->hmm.symbols = vocab_copy(corpus->symbols);
    vocab_remove(job->hmm.symbols, missing);
    ARRAY_FREE(ids);
    track_free(track);
    learner_free(learner);
}

// Rewrites the corpus's numbers as rows of the table.
static bool number_by_table(struct fitting *job, struct status *status)
{
    struct corpus *corpus = &job->input.corpus;
    symbol_id *rows = corpus_find_in(corpus, job->hmm.symbols);
    bool known = true;
    for (symbol_id id = 0; known && id < corpus_distinct(corpus); id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        if (rows[id] < job->hmm.table->symbols)
            continue;
        rows[id] = SYMBOL_MISSING;
        if (symbol.size && !job->skip_unknown)
            known = FAIL(status, IMPOSSIBLE,
                         "the HMM has no symbol %s; `skip_unknown` passes over such symbols",
                         quote(symbol).text);
    }
    ARRAY_EACH (id, corpus->ids)
        *id = rows[*id];
    free(rows);
    return known;
}

static void iterate(struct task *task)
{
    struct fitting *job = task->job;
    const struct corpus *corpus = &job->input.corpus;
    if (!job->hmm.table)
        learn_start(job);
    if (!number_by_table(job, &task->status))
        return;
    struct sequences sequences = {corpus->ids.items, corpus->ends.items, corpus->ends.count};
    pack_array(REPLY(task, "log_probs"), (size_t)task->request.iterations);
    for (int64_t i = 0; i < task->request.iterations && task->status.code == STATUS_OK; i++) {
        size_t impossible = 0;
        double log_prob = hmm_fit_step(job->hmm.table, sequences, &impossible);
        pack_real(&task->packer, log_prob);
        if (isinf(log_prob))
            status_set(&task->status, STATUS_IMPOSSIBLE, "no path of the HMM gives sequence %zu",
                       impossible + 1);
        else if (task->cancelled)
            status_set(&task->status, STATUS_IO_ERROR, "the daemon is stopping: ask again");
    }
    write_uint(&job->outcome, corpus->ids.count);
    named_hmm_save(&job->hmm, &job->outcome);
}

static bool knows_all(const struct hidden *hidden, const struct corpus *corpus)
{
    for (symbol_id id = 0; id < corpus_distinct(corpus); id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        if (symbol.size && !hidden_knows(hidden, symbol))
            return false;
    }
    return true;
}

static bool has_symbols(const struct corpus *corpus)
{
    return corpus_distinct(corpus) > 1 ||
           (corpus_distinct(corpus) == 1 && vocab_text(corpus->symbols, 0).size);
}

static enum task_state begin(struct task *task)
{
    struct fitting *job = task->job;
    struct corpus *corpus = &job->input.corpus;
    struct model *model = task->model;
    size_t states = hidden_state_count(&model->hidden);
    double cost = 3 * (double)corpus->ids.count * (double)(states * states + WORK_PER_SYMBOL);
    size_t rows = corpus_distinct(corpus) + vocab_limit(hidden_symbols(&model->hidden));
    corpus_end(corpus);
    if (!has_symbols(corpus))
        return REFUSE(task, BAD_REQUEST, "there is nothing to fit: the input has no symbols");
    if (!task_check_work(task, cost) ||
        !task_reserve(task, 4 * rows * hmm_stride((uint32_t)states) * sizeof(double)))
        return TASK_DONE;
    job->forgets = model->forgets;
    job->seed = (uint64_t)model->settings.seed;
    job->skip_unknown = model_skips_unknown(model, &task->request);
    if (model->hidden.learner && !job->skip_unknown && !knows_all(&model->hidden, corpus))
        job->hmm.states = vocab_copy(hidden_states(&model->hidden));
    else
        job->hmm = hidden_copy(&model->hidden);
    return task_compute(task, INFINITY, iterate, commit);
}

static void read_sequences(struct task *task)
{
    struct reading *input = task->job;
    const msgpack_object_array *sequences = &task->request.sequences->via.array;
    for (uint32_t i = 0; i < sequences->size && task->status.code == STATUS_OK; i++) {
        if (sequences->ptr[i].type == MSGPACK_OBJECT_ARRAY)
            corpus_add_array(&input->corpus, input->rules, &sequences->ptr[i], &task->status);
        else
            status_set(&task->status, STATUS_BAD_REQUEST,
                       "`sequences` must hold arrays of symbols");
        corpus_end(&input->corpus);
    }
}

enum task_state op_fit(struct task *task)
{
    const struct request *request = &task->request;
    struct fitting *job = task_job(task, sizeof *job, end_fitting);
    if (GIVEN(request, sequences) == GIVEN(request, text))
        return REFUSE(task, BAD_REQUEST, "give the input as either `sequences` or `text`");
    if (task->model->hidden.tagger)
        return REFUSE(task, BAD_REQUEST,
                      "a labelled HMM is counted, not fitted: create a model "
                      "from its `parameters`, and fit that");
    if (!hidden_check(&task->model->hidden, &task->status) ||
        !task_borrow(task, task->frame.size * sizeof(symbol_id)))
        return TASK_DONE;
    job->input = (struct reading){.text = request->text,
                                  .rules = {model_tokens(task->model), "sequences", true}};
    return request->sequences ? task_compute(task, INFINITY, read_sequences, begin)
                              : reading_then(task, begin);
}
