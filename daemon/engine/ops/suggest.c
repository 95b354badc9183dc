#include "daemon/engine/ops/reading.h"
#include "daemon/model/predictor/predictors.h"
#include "daemon/model/shell/command_offers.h"

// It looks at a bounded number of lines, but through a table with a place for each.
enum { WORK_PER_LINE = 8 };

static void suggest(struct task *task)
{
    const struct request *request = &task->request;
    const struct stream *stream = registry_find(&task->model->streams, request->stream);
    struct conditioning conditioning = task_conditioning(task, predictor_for(USING_NGRAM));
    if (stream)
        conditioning_after_stream(&conditioning, stream);
    conditioning.prefix =
        symbol_normalise(model_tokens(task->model), request->prefix, &conditioning.texts);
    suggestion_array lines =
        suggestions_for(&conditioning, (uint32_t)request->place, (size_t)request->k);
    pack_array(REPLY(task, "suggestions"), lines.count);
    ARRAY_EACH (line, lines)
        pack_symbol(&task->packer, bytes_span(line));
    suggestions_free(&lines);
    conditioning_free(&conditioning);
}

// The first request makes the filter of secrets.
static enum task_state account(struct task *task)
{
    catalog_account(task->engine, task->entry);
    return TASK_DONE;
}

enum task_state op_suggest(struct task *task)
{
    size_t lines = vocab_limit(task->model->vocab);
    if (!task->model->line_history)
        return REFUSE(task, BAD_REQUEST, "`suggest` needs a model whose `tokens` is `lines`");
    if (!task_reserve_scratch(task, lines * sizeof(uint32_t)))
        return TASK_DONE;
    return task_run_exclusively(task, (double)lines * WORK_PER_LINE, suggest, account);
}
