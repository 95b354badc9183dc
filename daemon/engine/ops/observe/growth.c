#include "daemon/engine/ops/observe/growth.h"

#include <math.h>

#include "daemon/model/pruning.h"

// A stream and a producer, with all that they may come to hold but undecided states.
enum { CLIENT_BYTES = 16 << 10 };

enum { WORK_PER_BYTE = 64 };

// A model that can fade sets aside at most this part of the memory for a request, and keeps the
// smaller part free for each slice.
enum { REQUEST_PARTS = 8, SLICE_PARTS = 64 };

// From the size of the input alone, which is quick. One symbol may come from held text.
static struct amount rough_amount(const struct task *task)
{
    const struct token_list *symbols = &((const struct observation *)task->job)->symbols;
    const struct source *source = &task->model->source;
    size_t count = symbols->tokens.count;
    if (task->request.text.size)
        return source->ops->estimate(source->state, task->request.text, false);
    return (struct amount){count + 2, source->ops->numeric ? 0 : count + 1, task->frame.size};
}

struct measurement {
    const struct model *model;
    struct vocab *new_symbols; // starts afresh when it is large, so some may count again
    struct amount amount;
};

static void measure_tokens(void *context, const struct token_list *list)
{
    enum { MOST_SCRATCH_BYTES = 2 << 20 };
    struct measurement *measurement = context;
    const struct model *model = measurement->model;
    measurement->amount.symbols += list->tokens.count;
    ARRAY_EACH (token, list->tokens) {
        struct span symbol = token_text(*token);
        if (!token->text || counts_of(model->counts, vocab_find(model->vocab, symbol)) ||
            vocab_find(measurement->new_symbols, symbol) != SYMBOL_UNKNOWN)
            continue;
        if (vocab_bytes(measurement->new_symbols) > MOST_SCRATCH_BYTES) {
            vocab_free(measurement->new_symbols);
            measurement->new_symbols = vocab_new();
        }
        vocab_add(measurement->new_symbols, symbol);
        measurement->amount.new_symbols++;
        measurement->amount.text_bytes += symbol.size;
    }
}

// From the symbols themselves. Text is cut without regard to what the stream holds, which may make
// a difference of two symbols.
static struct amount close_amount(const struct task *task)
{
    const struct token_list *symbols = &((const struct observation *)task->job)->symbols;
    const struct model *model = task->model;
    const struct source *source = &model->source;
    struct span text = task->request.text;
    if (source->ops->numeric) // it has no new symbols to find
        return rough_amount(task);
    if (text.size && source->ops->uses_model) // it would take as long as learning it
        return source->ops->estimate(source->state, text, true);
    struct measurement measurement = {model, vocab_new(), {4, 2, MIN(text.size, MAX_SYMBOL_BYTES)}};
    if (text.size) {
        void *input = source->ops->open(source->state);
        source_scan(source->ops, input, text, measure_tokens, &measurement);
        source->ops->close(input);
    } else {
        measure_tokens(&measurement, symbols);
    }
    vocab_free(measurement.new_symbols);
    return measurement.amount;
}

static size_t growth_by(const struct model *model, struct amount amount)
{
    return CLIENT_BYTES + model_growth(model, amount);
}

static bool can_fade(const struct task *task)
{
    return task->request.learn && !task->replayed && task->model->source.kind->fades_when_full;
}

size_t observe_growth(const struct task *task)
{
    const struct observation *job = task->job;
    if (!task->request.learn)
        return CLIENT_BYTES;
    size_t growth = growth_by(task->model, job->measured ? job->new_amount : rough_amount(task));
    size_t most = task->engine->counters.max_memory_bytes / REQUEST_PARTS;
    return can_fade(task) ? MIN(growth, most) : growth;
}

// Each list is held twice: as it grows, and in the reply.
size_t observe_reply_bytes(const struct task *task)
{
    enum { BITS = 9, ECHO = 3, NUMBERS = 10, STATE = 16, TOTAL = 12, ECHO_PER_NUMERAL = 5 };
    const struct observation *job = task->job;
    const struct request *request = &task->request;
    int each = BITS * request->score + ECHO * request->echo + NUMBERS * request->numbers +
               STATE * request->decode + TOTAL * request->totals;
    if (!each || task->replayed)
        return 0;
    size_t symbols = (job->measured ? job->new_amount : rough_amount(task)).symbols;
    size_t echoed = task->frame.size * (task->model->source.ops->numeric ? ECHO_PER_NUMERAL : 1);
    return 2 * (symbols * (size_t)each + request->echo * echoed);
}

// What is set aside stays so while the request is applied, and must leave room for others.
bool should_measure(const struct task *task, size_t growth, size_t reply_bytes)
{
    const struct observation *job = task->job;
    return (task->request.learn || reply_bytes > CLIENT_BYTES) && !task->replayed &&
           !job->measured && growth + reply_bytes > task_room_to_grow(task) / 2;
}

static void measure(struct task *task)
{
    struct observation *job = task->job;
    job->new_amount = close_amount(task);
    job->measured = true;
}

enum task_state measure_then(struct task *task, task_step_fn *next)
{
    return task_run_exclusively(task, (double)task->frame.size * WORK_PER_BYTE, measure, next);
}

// A model that is not what filled the memory keeps its counts, and so does one that could not
// make enough room by giving up half of them.
bool should_fade(const struct task *task, size_t growth)
{
    const struct engine *engine = task->engine;
    const struct model *model = task->model;
    size_t room = task_room_to_grow(task);
    if (!can_fade(task) || growth <= room || !counts_total(model->counts))
        return false;
    size_t limit = engine->counters.max_memory_bytes, used = engine->counters.memory_bytes;
    size_t share = limit / registry_count(&engine->entries);
    size_t excess = growth - room + (used - MIN(used, limit));
    return task->entry->figures.memory_bytes + growth >= share / 2 &&
           excess <= counts_bytes(model->counts) / 2;
}

bool should_fade_between_slices(struct task *task)
{
    struct counters *counters = &task->engine->counters;
    if (!can_fade(task))
        return false;
    catalog_account(task->engine, task->entry);
    counters->memory_bytes -= task->reserved;
    bool due = should_fade(task, counters->max_memory_bytes / SLICE_PARTS);
    counters->memory_bytes += task->reserved;
    return due;
}

static void fade(struct task *task)
{
    model_fade(task->model);
}

enum task_state fade_then(struct task *task, task_step_fn *next)
{
    if (!task_lock(task, whole_model_work(task)))
        return TASK_BLOCKED;
    journal_record(task, (struct change){.op = OP_fade});
    return task_compute(task, INFINITY, fade, next);
}

// As a request it is only ever replayed.
enum task_state op_fade(struct task *task)
{
    return fade_then(task, NULL);
}
