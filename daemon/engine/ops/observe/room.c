#include "daemon/engine/ops/observe/room.h"

#include <math.h>

// A stream and a producer, with all that they may come to hold but undecided states.
enum { CLIENT_BYTES = 16 << 10 };

// A model that can fade sets aside at most this part of the memory for a request, and keeps the
// smaller part free for each slice.
enum { REQUEST_PARTS = 8, SLICE_PARTS = 64 };

struct amount {
    size_t symbols, new_symbols, text_bytes;
};

static size_t count_lines(struct span text)
{
    size_t lines = 1;
    for (size_t i = 0; i < text.size; i++)
        lines += text.data[i] == '\n' || text.data[i] == '\r';
    return lines;
}

// From the size of the input alone, which is quick. One symbol may come from held text.
static struct amount rough_amount(const struct task *task, const struct token_list *symbols)
{
    size_t size = task->request.text.size, count = symbols->tokens.count;
    if (!size)
        return (struct amount){count + 2, count + 1, task->frame.size};
    switch (model_tokens(task->model)) {
    case TOKENS_BYTES:
        return (struct amount){size + 1, MIN(size, 256), 256};
    case TOKENS_CHARS:
        return (struct amount){size + 2, size / 2 + 128, size};
    default:
        return (struct amount){size + 2, size / 2 + 2, size};
    }
}

static struct amount close_amount(const struct task *task, const struct token_list *symbols)
{
    const struct model *model = task->model;
    struct span text = task->request.text;
    if (model->templates && text.size)
        return (struct amount){2 * count_lines(text) + 2, count_lines(text) + 1, text.size};
    struct corpus corpus = {0};
    struct token_list list = {0};
    if (text.size) {
        struct tokenizer *tokenizer = tokenizer_new(model_tokens(model));
        tokenizer_feed(tokenizer, text, &list);
        tokenizer_free(tokenizer);
        symbols = &list;
    }
    corpus_add_tokens(&corpus, symbols->tokens.items, symbols->tokens.count);
    struct amount amount = {symbols->tokens.count + 4, 2, MIN(text.size, MAX_SYMBOL_BYTES)};
    for (symbol_id id = 0; id < corpus_distinct(&corpus); id++) {
        struct span symbol = vocab_text(corpus.symbols, id);
        if (!counts_of(model->counts, vocab_find(model->vocab, symbol))) {
            amount.new_symbols++;
            amount.text_bytes += symbol.size;
        }
    }
    corpus_free(&corpus);
    token_list_free(&list);
    return amount;
}

static size_t growth_by(const struct model *model, struct amount amount)
{
    return CLIENT_BYTES +
           model_growth(model, amount.symbols, amount.new_symbols, amount.text_bytes);
}

static bool can_fade(const struct task *task)
{
    enum tokens kind = model_tokens(task->model);
    return task->request.learn && !task->replayed && (kind == TOKENS_LOG || kind == TOKENS_CHARS);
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
    size_t share = counters->max_memory_bytes / registry_count(&engine->models);
    size_t excess = counters->memory_bytes + growth - counters->max_memory_bytes;
    return model->figures.memory_bytes + growth >= share / 2 &&
           excess <= counts_bytes(model->counts) / 2;
}

static void fade(struct task *task)
{
    model_fade(task->model);
}

static void journal_fade(struct task *task)
{
    if (!task->model->settings.persist)
        return;
    struct packer packer = {0};
    frame_begin(&packer, OP_fade, task->request.model);
    journal_request(task, packer_span(&packer));
    packer_free(&packer);
}

enum task_state fade_then(struct task *task, task_step_fn *next)
{
    journal_fade(task);
    return task_compute(task, INFINITY, fade, next);
}

// It stays on the loop, since only a request that is large beside all the memory gets that far.
void fade_between_slices(struct task *task)
{
    struct engine *engine = task->engine;
    if (!can_fade(task))
        return;
    engine_account(engine, task->model);
    engine->counters.memory_bytes -= task->reserved;
    if (should_fade(task, engine->counters.max_memory_bytes / SLICE_PARTS)) {
        journal_fade(task);
        op_fade(task);
    }
    engine->counters.memory_bytes += task->reserved;
}

// As a request it is only ever replayed, so no other thread has the model.
enum task_state op_fade(struct task *task)
{
    fade(task);
    engine_account(task->engine, task->model);
    return TASK_DONE;
}
