#include "daemon/engine/ops/reading.h"

#include <math.h>

#include "daemon/engine/watch/log_source.h"
#include "daemon/math/hmm/inference.h"

enum { WORK_PER_ITEM = 64, WORK_PER_BYTE = 16 };

bool check_input(struct task *task, bool required)
{
    int given = GIVEN(&task->request, symbols) + GIVEN(&task->request, text);
    return (given <= 1 && given >= required) ||
           FAIL(&task->status, BAD_REQUEST, "give the input as either `symbols` or `text`");
}

struct reading reading_of_input(const struct task *task, bool missing)
{
    return (struct reading){.array = task->request.symbols,
                            .text = task->request.text,
                            .rules = {model_tokens(task->model), "symbols", missing}};
}

struct reading reading_of_context(const struct task *task, bool missing)
{
    struct reading reading = {.rules = {model_tokens(task->model), "context", missing}};
    if (task->request.context && !object_span(task->request.context, &reading.text))
        reading.array = task->request.context;
    return reading;
}

static void read_input(struct task *task)
{
    struct reading *reading = task->job;
    if (reading->array)
        corpus_add_array(&reading->corpus, reading->rules, reading->array, &task->status);
    else if (reading->text.size)
        corpus_add_text(&reading->corpus, reading->rules.kind, reading->text, reading->prefix,
                        &task->status);
}

enum task_state reading_then(struct task *task, task_step_fn *next)
{
    struct reading *reading = task->job;
    if (reading->array)
        return task_compute(task, (double)reading->array->via.array.size * WORK_PER_ITEM,
                            read_input, next);
    if (task->own_frame && !task_reserve(task, reading->text.size * sizeof(symbol_id)))
        return TASK_DONE; // an upload, which can be of any size
    if (!task->model->templates)
        return task_compute(task, (double)reading->text.size * WORK_PER_BYTE, read_input, next);
    struct token_list list = {0};
    templates_tokens(task->model, reading->text, &list);
    corpus_add_tokens(&reading->corpus, list.tokens.items, list.tokens.count);
    token_list_free(&list);
    return task_then(task, next);
}

struct context corpus_context(const struct corpus *corpus, const struct model *model)
{
    struct context context = {0};
    for (size_t i = corpus->ids.count - MIN(corpus->ids.count, MAX_ORDER); i < corpus->ids.count;
         i++) {
        symbol_id id = vocab_find(model->vocab, vocab_text(corpus->symbols, corpus->ids.items[i]));
        context_push(&context, &id, 1);
    }
    return context;
}

struct evidence task_evidence(struct task *task, const struct corpus *corpus)
{
    return hidden_evidence(&task->model->hidden, corpus,
                           model_skips_unknown(task->model, &task->request));
}

void refuse_impossible(struct task *task, const struct hmm *chain, struct evidence evidence,
                       const struct corpus *corpus)
{
    size_t at = hmm_first_impossible(chain, evidence);
    if (at >= evidence.length) {
        status_set(
            &task->status, STATUS_IMPOSSIBLE,
            "no path of the HMM can end here: score or decode it as a prefix, with `end` false");
        return;
    }
    const double *row = evidence.rows + (size_t)evidence.index[at] * chain->stride;
    bool emitted = false;
    for (uint32_t state = 0; state < chain->states; state++)
        emitted |= row[state] > 0;
    status_set(&task->status, STATUS_IMPOSSIBLE, "symbol %zu, %s, is impossible: %s", at + 1,
               quote(vocab_text(corpus->symbols, evidence.index[at])).text,
               emitted ? "no path of the HMM reaches it"
                       : "no state emits it; `skip_unknown` passes over unknown symbols");
}

double *belief_new(const struct filter *filter, uint32_t states)
{
    double *belief = mem_new(states, sizeof *belief);
    if (filter_belief(filter, belief))
        return belief;
    free(belief);
    return NULL;
}

double *task_belief(struct task *task, const struct corpus *corpus)
{
    const struct hmm *chain = hidden_chain(&task->model->hidden);
    if ((double)corpus->ids.count * chain->states * chain->states > MAX_CONTEXT_WORK) {
        status_set(&task->status, STATUS_TOO_LARGE,
                   "the context is too long for an HMM of %u states: feed it to a stream instead",
                   chain->states);
        return NULL;
    }
    struct evidence evidence = task_evidence(task, corpus);
    struct filter *filter = filter_new(chain->states);
    double *belief = NULL;
    if (isinf(filter_push(filter, chain, evidence, NULL)))
        refuse_impossible(task, chain, evidence, corpus);
    else
        belief = belief_new(filter, chain->states);
    filter_free(filter);
    evidence_free(&evidence);
    return belief;
}
