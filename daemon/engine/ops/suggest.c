#include "daemon/engine/ops/reading.h"
#include "daemon/model/predictor/predictors.h"
#include "daemon/model/shell/command_offers.h"

enum task_state op_suggest(struct task *task)
{
    const struct request *request = &task->request;
    if (!task->model->line_history)
        return REFUSE(task, BAD_REQUEST, "`suggest` needs a model whose `tokens` is `lines`");
    const struct stream *stream = registry_find(&task->model->streams, request->stream);
    struct outlook outlook = task_outlook(task, predictor_for(USING_NGRAM));
    if (stream)
        outlook_after_stream(&outlook, stream);
    outlook.prefix = symbol_normalise(model_tokens(task->model), request->prefix, &outlook.texts);
    suggestion_array lines =
        suggestions_for(&outlook, (uint32_t)request->place, (size_t)request->k);
    pack_array(REPLY(task, "suggestions"), lines.count);
    ARRAY_EACH (line, lines)
        pack_symbol(&task->packer, bytes_span(line));
    suggestions_free(&lines);
    outlook_free(&outlook);
    catalog_account(task->engine, task->entry); // the first one makes the filter of secrets
    return TASK_DONE;
}
