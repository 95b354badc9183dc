#include "daemon/engine/unloaded.h"

#include "common/base/quote.h"

void unloaded_add(struct engine *engine, struct span name, const char *cause, struct stored record)
{
    struct unloaded *unloaded = registry_find(&engine->unloaded, name);
    if (!unloaded) {
        unloaded = NEW(struct unloaded);
        unloaded->number = registry_add(&engine->unloaded, name, unloaded);
        unloaded->cause = cause;
        engine->counters.unloaded_models++;
    }
    engine->counters.memory_bytes -= unloaded->records.bytes.count;
    unloaded->count++;
    write_uint(&unloaded->records, record.kind);
    write_span(&unloaded->records, record.bytes);
    engine->counters.memory_bytes += unloaded->records.bytes.count;
}

struct stored stored_read(struct reader *reader)
{
    struct stored record = {.kind = read_bool(reader) ? STORED_CHANGE : STORED_MODEL};
    record.bytes = read_span(reader);
    return record;
}

void unloaded_save(const struct unloaded *unloaded, struct writer *writer)
{
    write_uint(writer, unloaded->count);
    writer_inspect(writer, WRITTEN_UNREAD, bytes_span(&unloaded->records.bytes));
    write_raw(writer, bytes_span(&unloaded->records.bytes));
}

void unloaded_remove(struct engine *engine, struct unloaded *unloaded)
{
    engine->counters.memory_bytes -= unloaded->records.bytes.count;
    engine->counters.unloaded_models--;
    registry_remove(&engine->unloaded, unloaded->number);
    ARRAY_FREE(unloaded->records.bytes);
    free(unloaded);
}

bool unloaded_check(const struct engine *engine, struct span name, struct status *status)
{
    const struct unloaded *unloaded = registry_find(&engine->unloaded, name);
    return !unloaded ||
           FAIL(status, IO_ERROR,
                "the model %s cannot be loaded, because %s. Its data is kept unchanged, and each "
                "start tries again: run the version that stored it, keep what can be read with "
                "`nextsym salvage`, or drop it",
                quote(name).text, unloaded->cause);
}

bool engine_next_unloaded(const struct engine *engine, size_t *at, struct status *status)
{
    const struct unloaded *unloaded = registry_next(&engine->unloaded, at);
    return unloaded &&
           !unloaded_check(engine, registry_name(&engine->unloaded, unloaded->number), status);
}
