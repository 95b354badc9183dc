#include "daemon/model/shell/line_usage.h"

#include <math.h>

#include "daemon/model/shell/line_history.h"

enum {
    HALF_AGE = 300, // a use this many lines ago counts half
    ENOUGH_LINES = 8192,
};
static const double FIT_ELSEWHERE = 0.02;

static float weight_at(size_t age)
{
    return HALF_AGE / (float)(HALF_AGE + age);
}

struct line_usage *usage_of(struct usage_table *table, symbol_id id)
{
    if (!table->positions[id]) {
        ARRAY_PUSH(table->lines, (struct line_usage){.id = id});
        table->positions[id] = (uint32_t)table->lines.count;
    }
    return &table->lines.items[table->positions[id] - 1];
}

// How far what came before a use is what has come now. Unlike an n-gram, this sees past a line that
// broke into a routine, or was left out of it.
static float similarity_at(const struct line_history *history, size_t at,
                           const struct context *context)
{
    static const float boosts[2][2] = {{30, 8}, {8, 4}};
    float similarity = 1;
    for (size_t now = 0; now < MIN(context->length, 2); now++)
        for (size_t then = 0; then < MIN(at, 2); then++)
            if (history->uses.items[at - 1 - then].id == context->ids[context->length - 1 - now])
                similarity += boosts[now][then];
    return similarity;
}

static void add_history(struct usage_table *table, const struct model *model,
                        const struct context *context, uint32_t place)
{
    const struct line_history *history = model->line_history;
    double repeats = 1, all = 2; // with little to go on, one half
    for (size_t age = 0; age < history->uses.count; age++) {
        size_t at = history->uses.count - 1 - age;
        struct line_use use = history->uses.items[at];
        uint64_t count = counts_of(model->counts, use.id);
        if (!count)
            continue;
        struct line_usage *line = usage_of(table, use.id);
        float weight = weight_at(age), placed = use.place && place ? weight : 0;
        float here = use.place == place ? placed : 0;
        line->weight += weight;
        line->due += weight * weight * similarity_at(history, at, context);
        line->placed += placed;
        line->here += here;
        table->placed += placed;
        table->here += here;
        if (age < HALF_AGE) {
            repeats += count > 1;
            all++;
        }
    }
    table->repeat_rate = repeats / all;
}

// Lines from before the history began, or that it has dropped. Their numbers were mostly given out
// in the order in which they first came.
static void add_older_lines(struct usage_table *table, const struct model *model)
{
    size_t age = model->line_history->uses.count;
    symbol_id limit = vocab_limit(model->vocab), lowest = limit - MIN(limit, 2 * ENOUGH_LINES);
    for (symbol_id id = limit; id-- > lowest && table->lines.count < ENOUGH_LINES;) {
        uint64_t count = table->positions[id] ? 0 : counts_of(model->counts, id);
        if (count)
            usage_of(table, id)->weight = (float)count * weight_at(age++);
    }
}

void usage_gather(struct usage_table *table, const struct model *model,
                  const struct context *context, uint32_t place)
{
    table->positions = mem_new(vocab_limit(model->vocab), sizeof *table->positions);
    add_history(table, model, context, place);
    add_older_lines(table, model);
}

// By Bayes's rule it would be the share of the line's uses that were here. The root allows for the
// lines before it, which have already told much of the place.
double usage_fit(const struct usage_table *table, const struct line_usage *line)
{
    double share = line->placed > 0    ? line->here / line->placed
                   : table->placed > 0 ? table->here / table->placed
                                       : 1;
    return FIT_ELSEWHERE + sqrt(share);
}

void usage_free(struct usage_table *table)
{
    ARRAY_FREE(table->lines);
    free(table->positions);
}
