#include "daemon/engine/snapshot_record.h"

#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/storage.h"
#include "daemon/model/stream.h"

// A record of format 1 starts with its name, which is never empty. Later ones start with a zero.
static void write_head(struct span name, enum snapshot_kind kind, struct writer *writer)
{
    write_uint(writer, 0);
    write_uint(writer, STORAGE_FORMAT);
    write_span(writer, name);
    write_uint(writer, kind);
}

void entry_save(const struct engine *engine, const struct entry *entry, struct writer *writer)
{
    const struct model *model = entry->model;
    write_head(catalog_name(engine, entry), SNAPSHOT_MODEL, writer);
    model_save(model, model->settings.persist, writer);
    if (!model->settings.persist)
        return;
    streams_save(model, writer);
    producers_save(entry, writer);
}

// The next object of a registry whose numbers `at` counts from `first` on. Moves `first` past it.
static void *next_in(const struct registry *registry, size_t *first, size_t *at)
{
    size_t number = *at - *first;
    void *object = registry_next(registry, &number);
    *at = *first + number;
    *first += registry->objects.count;
    return object;
}

static void save_request(const struct task *task, struct writer *writer)
{
    struct writer position = {0};
    task->save_position(task, &position);
    write_head(task->request.model, SNAPSHOT_REQUEST, writer);
    record_write_head(&(struct record){RECORD_REQUEST, .ticket = task->ticket, .time = task->now,
                                       .resolved = bytes_span(&position.bytes)},
                      writer);
    writer_inspect(writer, WRITTEN_TAG, span_of("observe"));
    writer_inspect(writer, WRITTEN_TEXT, task->frame);
    write_raw(writer, task->frame);
    ARRAY_FREE(position.bytes);
}

// `at` runs through the models, the ones that are set aside, and the active observes.
bool engine_save_record(const struct engine *engine, size_t *at, struct writer *writer)
{
    size_t first = 0;
    const struct entry *entry = next_in(&engine->entries, &first, at);
    if (entry) {
        entry_save(engine, entry, writer);
        return true;
    }
    const struct unloaded *unloaded = next_in(&engine->unloaded, &first, at);
    if (unloaded) {
        write_head(registry_name(&engine->unloaded, unloaded->number), SNAPSHOT_UNLOADED, writer);
        unloaded_save(unloaded, writer);
        return true;
    }
    const struct task *task;
    LIST_FOREACH (task, &engine->active_observes, observe_link) {
        if (task->ticket && task->model->settings.persist && first++ == *at) {
            save_request(task, writer);
            ++*at;
            return true;
        }
    }
    return false;
}

struct reader snapshot_record_open(struct span record, struct span *name, enum snapshot_kind *kind)
{
    struct reader reader = {.rest = record, .untagged = record.size && record.data[0]};
    if (!reader.untagged) {
        read_uint(&reader);
        read_below(&reader, STORAGE_FORMAT + 1);
    }
    *name = read_span(&reader);
    *kind = reader.untagged ? SNAPSHOT_MODEL : read_below(&reader, SNAPSHOT_KINDS);
    if (!reader_require(&reader, name->size && name->size <= MAX_NAME_BYTES))
        *name = span_of("");
    return reader;
}

bool entry_load(struct engine *engine, struct span name, struct reader *reader)
{
    struct model *model = model_load(reader);
    if (!model)
        return false;
    struct entry *entry = catalog_add(engine, name, model);
    if (model->settings.persist) {
        streams_load(model, reader);
        producers_load(entry, reader);
    }
    if (reader_require(reader, reader->rest.size == 0))
        catalog_account(engine, entry);
    else
        catalog_remove(engine, entry);
    return !reader->failed;
}
