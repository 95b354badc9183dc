#include "client/cli/feed/record_codec.h"

#include <math.h>

#include "proto/codec/unpack.h"

void record_pack(const struct record *record, struct packer *packer)
{
    if (record->missing)
        pack_nil(packer);
    else if (!record->value_count)
        pack_symbol(packer, record->symbol);
    if (record->value_count > 1)
        pack_array(packer, record->value_count);
    for (size_t i = 0; i < record->value_count; i++) {
        if (isnan(record->values[i]))
            pack_nil(packer);
        else
            pack_real(packer, record->values[i]);
    }
}

struct record record_unpack(const msgpack_object *item, double room[MAX_WIDTH])
{
    struct record record = {.symbol = {"", 0}};
    if (object_span(item, &record.symbol))
        return record;
    bool is_row = item->type == MSGPACK_OBJECT_ARRAY;
    record.values = room;
    record.value_count = is_row ? MIN(item->via.array.size, MAX_WIDTH) : 1;
    for (size_t i = 0; i < record.value_count; i++)
        if (!object_number(is_row ? &item->via.array.ptr[i] : item, &room[i]))
            room[i] = NAN;
    return record;
}

static void put_runs(struct map *request, const struct batch *batch)
{
    struct packer *packer = map_key(request, "lengths");
    pack_array(packer, batch->run_count);
    for (size_t i = 0; i < batch->run_count; i++)
        pack_uint(packer, batch->runs[i].count);
    if (!batch->by_key)
        return;
    pack_array(map_key(request, "keys"), batch->run_count);
    for (size_t i = 0; i < batch->run_count; i++)
        pack_symbol(packer, batch->runs[i].key);
}

void records_put(struct map *request, const struct batch *batch)
{
    bool numeric = batch->record_count && batch->records->value_count;
    struct packer *packer = map_key(request, numeric ? "values" : "symbols");
    pack_array(packer, batch->record_count);
    for (size_t i = 0; i < batch->record_count; i++)
        record_pack(&batch->records[i], packer);
    if (batch->run_count > (batch->by_key ? 0 : 1))
        put_runs(request, batch);
}

void records_put_labels(struct map *request, const struct batch *batch)
{
    struct packer *packer = map_key(request, "labels");
    pack_array(packer, batch->record_count);
    for (size_t i = 0; i < batch->record_count; i++)
        pack_symbol(packer, batch->records[i].label);
}

void records_put_lines(struct map *request, const struct batch *batch)
{
    struct packer *packer = map_key(request, "lines");
    pack_array(packer, batch->record_count);
    for (size_t i = 0; i < batch->record_count; i++)
        pack_uint(packer, batch->records[i].line);
}

void records_put_times(struct map *request, const struct batch *batch)
{
    for (size_t i = 0; i < batch->record_count; i++)
        if (batch->records[i].time == 0)
            return;
    struct packer *packer = map_key(request, "times");
    pack_array(packer, batch->record_count);
    for (size_t i = 0; i < batch->record_count; i++)
        pack_real(packer, batch->records[i].time);
}
