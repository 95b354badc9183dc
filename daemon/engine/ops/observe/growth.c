#include "daemon/engine/ops/observe/growth.h"

#include <math.h>

#include "daemon/model/pruning.h"

// A stream and a producer, with all that they may come to hold but undecided states.
enum { CLIENT_BYTES = 16 << 10 };

// A model that can fade sets aside at most this part of the memory for a request, and keeps the
// smaller part free for each slice.
enum { REQUEST_PARTS = 8, SLICE_PARTS = 64 };

// From the size of the input alone, which is quick. One symbol may come from held text.
static struct amount rough_amount(const struct task *task, const struct token_list *symbols)
{
    const struct source *source = &task->model->source;
    size_t count = symbols->tokens.count;
    if (task->request.text.size)
        return source->ops->estimate(source->state, task->request.text);
    return (struct amount){count + 2, count + 1, task->frame.size};
}

// From the symbols themselves. Text is cut without regard to what the stream holds, which may make
// a difference of two symbols.
static struct amount close_amount(const struct task *task, const struct token_list *symbols)
{
    const struct model *model = task->model;
    const struct source *source = &model->source;
    struct span text = task->request.text;
    if (text.size && source->ops->uses_model) // it would take as long as learning it
        return rough_amount(task, symbols);
    struct corpus corpus = {0};
    if (text.size) {
        void *input = source->ops->open(source->state);
        source_read(source->ops, input, text, &corpus, NULL);
        source->ops->close(input);
    } else {
        corpus_add_tokens(&corpus, symbols->tokens.items, symbols->tokens.count);
    }
    struct amount amount = {corpus.ids.count + corpus.ends.count + 4, 2,
                            MIN(text.size, MAX_SYMBOL_BYTES)};
    for (symbol_id id = 0; id < corpus_distinct(&corpus); id++) {
        struct span symbol = vocab_text(corpus.symbols, id);
        if (!counts_of(model->counts, vocab_find(model->vocab, symbol))) {
            amount.new_symbols++;
            amount.text_bytes += symbol.size;
        }
    }
    corpus_free(&corpus);
    return amount;
}

static size_t growth_by(const struct model *model, struct amount amount)
{
    return CLIENT_BYTES + model_growth(model, amount);
}

static bool can_fade(const struct task *task)
{
    return task->request.learn && !task->replayed && task->model->source.kind->fades_when_full;
}

size_t observe_growth(const struct task *task, const struct token_list *symbols)
{
    if (!task->request.learn)
        return CLIENT_BYTES;
    size_t growth = growth_by(task->model, rough_amount(task, symbols));
    size_t most = task->engine->counters.max_memory_bytes / REQUEST_PARTS;
    if (can_fade(task) && growth > most)
        return most;
    // What is set aside stays so while the request is applied, and must leave room for others.
    if (growth <= engine_room(task->engine) / 2 || task->replayed)
        return growth;
    return growth_by(task->model, close_amount(task, symbols));
}

// A model that is not what filled the memory keeps its counts, and so does one that could not
// make enough room by giving up half of them.
bool should_fade(const struct task *task, size_t growth)
{
    const struct engine *engine = task->engine;
    const struct model *model = task->model;
    const struct counters *counters = &engine->counters;
    if (!can_fade(task) || growth <= engine_room(engine) || !counts_total(model->counts))
        return false;
    size_t share = counters->max_memory_bytes / registry_count(&engine->entries);
    size_t excess = counters->memory_bytes + growth - counters->max_memory_bytes;
    return task->entry->figures.memory_bytes + growth >= share / 2 &&
           excess <= counts_bytes(model->counts) / 2;
}

static void fade(struct task *task)
{
    model_fade(task->model);
}

enum task_state fade_then(struct task *task, task_step_fn *next)
{
    journal_commit(task, (struct change){.op = OP_fade});
    return task_compute(task, INFINITY, fade, next);
}

// It stays on the loop, since only a request that is large beside all the memory gets that far.
void fade_between_slices(struct task *task)
{
    struct engine *engine = task->engine;
    if (!can_fade(task))
        return;
    catalog_account(engine, task->entry);
    engine->counters.memory_bytes -= task->reserved;
    if (should_fade(task, engine->counters.max_memory_bytes / SLICE_PARTS))
        op_fade(task);
    engine->counters.memory_bytes += task->reserved;
}

// As a request it is only ever replayed, so no other thread has the model.
enum task_state op_fade(struct task *task)
{
    journal_commit(task, (struct change){.op = OP_fade});
    fade(task);
    catalog_account(task->engine, task->entry);
    return TASK_DONE;
}
