#include "daemon/engine/ops/reading.h"

enum { BYTES_PER_RESULT = 128 };

// SYMBOL_UNKNOWN if the model lacks it, or the task has failed.
static symbol_id find_symbol(struct task *task)
{
    struct array_rules rules = {.kind = model_tokens(task->model), .field = "symbol"};
    msgpack_object symbol = *task->request.symbol;
    msgpack_object array = {MSGPACK_OBJECT_ARRAY, .via.array = {1, &symbol}};
    struct token_list list = {0};
    symbol_id id = SYMBOL_UNKNOWN;
    if (array_to_tokens(rules, &array, &list, &task->status))
        id = vocab_find(task->model->vocab, token_text(list.tokens.items[0]));
    token_list_free(&list);
    return id;
}

static void pack_row(struct task *task)
{
    symbol_id id = find_symbol(task);
    const struct model *model = task->model;
    struct ranking ranking = {.k = SIZE_MAX};
    bigram_row(model->counts, id, &ranking);
    ranking_sort(&ranking);
    pack_uint(REPLY(task, "count"), counts_of(model->counts, id));
    pack_array(REPLY(task, "next"), ranking.best.count);
    ARRAY_EACH (ranked, ranking.best) {
        struct map entry = map_begin(&task->packer);
        pack_symbol(map_key(&entry, "symbol"), vocab_text(model->vocab, ranked->id));
        pack_uint(map_key(&entry, "count"), (uint64_t)ranked->p);
    }
    ARRAY_FREE(ranking.best);
}

enum task_state op_counts(struct task *task)
{
    if (!check_has_symbols(task))
        return TASK_DONE;
    const struct counts *counts = task->model->counts;
    size_t most = MIN(counts_of(counts, find_symbol(task)), counts_vocabulary(counts));
    if (task->status.code != STATUS_OK || !task_reserve_scratch(task, most * BYTES_PER_RESULT))
        return TASK_DONE;
    return task_run_exclusively(task, (double)most * WORK_PER_RESULT, pack_row, NULL);
}
