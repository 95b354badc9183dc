#include "daemon/engine/ops/observe/captions.h"

#include <math.h>

// The years 1 to 9999, which RFC 3339 can write.
#define EARLIEST_SECONDS (-62135596800.0)
#define LATEST_SECONDS 253402300799.0

static bool read_times(struct captions *captions, const msgpack_object_array *times, size_t symbols,
                       struct status *status)
{
    if (times->size != symbols)
        return FAIL(status, BAD_REQUEST, "`times` must hold a time for each symbol");
    for (size_t i = 0; i < times->size; i++) {
        double seconds;
        if (!object_number(&times->ptr[i], &seconds) ||
            !(seconds >= EARLIEST_SECONDS && seconds <= LATEST_SECONDS))
            return FAIL(status, BAD_REQUEST, "`times`, item %zu: not seconds since 1970", i);
        ARRAY_PUSH(captions->times, llround(1000 * seconds));
    }
    return true;
}

static bool read_names(struct captions *captions, const msgpack_object_array *names,
                       struct status *status)
{
    for (size_t i = 0; i < names->size; i++) {
        struct span name;
        if (i == MAX_WIDTH || !object_span(&names->ptr[i], &name))
            return FAIL(status, BAD_REQUEST, "`names` must hold a string for each column");
        ARRAY_PUSH(captions->names, name);
    }
    return true;
}

bool captions_read(struct captions *captions, const struct request *request, size_t symbols,
                   struct status *status)
{
    return (!request->times || read_times(captions, &request->times->via.array, symbols, status)) &&
           (!request->names || read_names(captions, &request->names->via.array, status));
}

void captions_give(const struct captions *captions, const struct token_list *list, size_t at,
                   struct ingest *ingest)
{
    ingest->names.items = captions->names.items;
    ingest->names.count = captions->names.count;
    if (!captions->times.count)
        return;
    size_t passed = 0;
    for (size_t i = 0; i < at; i++)
        passed += list->tokens.items[i].text != NULL;
    ingest->times.items = captions->times.items + passed;
    ingest->times.count = captions->times.count - passed;
}

void captions_free(struct captions *captions)
{
    ARRAY_FREE(captions->times);
    ARRAY_FREE(captions->names);
}
