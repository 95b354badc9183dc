#include "daemon/engine/arrays.h"
#include "daemon/engine/ops/handlers.h"

static void pack_row(struct task *task, symbol_id id)
{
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
    struct array_rules rules = {.kind = model_tokens(task->model), .field = "symbol"};
    msgpack_object symbol = *task->request.symbol;
    msgpack_object array = {MSGPACK_OBJECT_ARRAY, .via.array = {1, &symbol}};
    struct token_list list = {0};
    if (array_to_tokens(rules, &array, &list, &task->status))
        pack_row(task, vocab_find(task->model->vocab, token_text(list.tokens.items[0])));
    token_list_free(&list);
    return TASK_DONE;
}
