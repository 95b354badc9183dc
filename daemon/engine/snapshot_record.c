#include "daemon/engine/snapshot_record.h"

#include "daemon/engine/catalog.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/storage.h"
#include "daemon/model/stream.h"

// A record of format 1 starts with its name, which is never empty. Later ones start with a zero.
static void write_head(struct span name, bool unloaded, struct writer *writer)
{
    write_uint(writer, 0);
    write_uint(writer, STORAGE_FORMAT);
    write_span(writer, name);
    write_uint(writer, unloaded);
}

void entry_save(const struct engine *engine, const struct entry *entry, struct writer *writer)
{
    const struct model *model = entry->model;
    write_head(catalog_name(engine, entry), false, writer);
    model_save(model, model->settings.persist, writer);
    if (!model->settings.persist)
        return;
    streams_save(model, writer);
    producers_save(entry, writer);
}

// `at` runs through the numbers of the models, and on through those of the ones set aside.
bool engine_save_model(const struct engine *engine, size_t *at, struct writer *writer)
{
    const struct entry *entry = registry_next(&engine->entries, at);
    if (entry) {
        entry_save(engine, entry, writer);
        return true;
    }
    size_t skipped = engine->entries.objects.count, next = *at - skipped;
    const struct unloaded *unloaded = registry_next(&engine->unloaded, &next);
    *at = skipped + next;
    if (!unloaded)
        return false;
    write_head(registry_name(&engine->unloaded, unloaded->number), true, writer);
    unloaded_save(unloaded, writer);
    return true;
}

struct reader snapshot_record_open(struct span record, struct span *name, bool *unloaded)
{
    struct reader reader = {.rest = record, .untagged = record.size && record.data[0]};
    if (!reader.untagged) {
        read_uint(&reader);
        read_below(&reader, STORAGE_FORMAT + 1);
    }
    *name = read_span(&reader);
    *unloaded = !reader.untagged && read_bool(&reader);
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
