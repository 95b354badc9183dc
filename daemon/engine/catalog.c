#include "daemon/engine/catalog.h"

#include <math.h>

#include "common/base/quote.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/assembly.h"

struct entry *catalog_find(const struct engine *engine, struct span name, struct status *status)
{
    struct entry *entry = registry_find(&engine->entries, name);
    if (!entry && unloaded_check(engine, name, status))
        status_set(status, STATUS_NOT_FOUND, "there is no model %s: create it first",
                   quote(name).text);
    return entry;
}

struct span catalog_name(const struct engine *engine, const struct entry *entry)
{
    return registry_name(&engine->entries, entry->number);
}

static struct model_figures measure(const struct entry *entry)
{
    const struct model *model = entry->model;
    return (struct model_figures){
        .observed = model->observed,
        .vocabulary = counts_vocabulary(model->counts),
        .ngrams = counts_ngrams(model->counts),
        .streams = registry_count(&model->streams),
        .memory_bytes = sizeof *entry + model_bytes(model) + registry_bytes(&entry->producers) +
                        entry->producer_bytes,
        .alerts = model->alerts,
        .sampled_symbols = model->sampled_symbols,
        .sampled_bits = (uint64_t)fmax(0, model->sampled_bits),
    };
}

void catalog_account(struct engine *engine, struct entry *entry)
{
    engine->counters.memory_bytes -= entry->figures.memory_bytes;
    entry->figures = measure(entry);
    engine->counters.memory_bytes += entry->figures.memory_bytes;
    const struct timer *first = timer_first(&entry->model->timers);
    if (first)
        timer_set(&engine->timers, &entry->timer, first->due);
    else
        timer_cancel(&engine->timers, &entry->timer);
}

struct entry *catalog_add(struct engine *engine, struct span name, struct model *model)
{
    struct entry *entry = NEW(struct entry);
    entry->model = model;
    entry->number = registry_add(&engine->entries, name, entry);
    entry->serial = ++engine->serials;
    model->holder = entry;
    entry->timer.kind = TIMER_MODEL;
    catalog_account(engine, entry);
    return entry;
}

void catalog_detach(struct engine *engine, struct entry *entry)
{
    engine->counters.memory_bytes -= entry->figures.memory_bytes;
    registry_remove(&engine->entries, entry->number);
    timer_cancel(&engine->timers, &entry->timer);
}

void entry_free(struct entry *entry)
{
    struct producer *producer;
    for (size_t at = 0; (producer = registry_next(&entry->producers, &at));)
        producer_free(producer);
    registry_free(&entry->producers);
    model_free(entry->model);
    free(entry);
}

void catalog_remove(struct engine *engine, struct entry *entry)
{
    catalog_detach(engine, entry);
    entry_free(entry);
}
