#include "daemon/engine/state/producer.h"

static struct producer *producer_new(struct model *model, struct span name)
{
    struct producer *producer = NEW(struct producer);
    producer->timer.kind = TIMER_PRODUCER;
    producer->model = model;
    producer->number = registry_add(&model->producers, name, producer);
    model->client_bytes += sizeof *producer;
    return producer;
}

void producer_free(struct producer *producer)
{
    if (!producer)
        return;
    struct model *model = producer->model;
    model->client_bytes -= sizeof *producer + ARRAY_BYTES(producer->checkpoint);
    timer_cancel(model->timers, &producer->timer);
    registry_remove(&model->producers, producer->number);
    ARRAY_FREE(producer->checkpoint);
    free(producer);
}

int64_t producer_deadline(const struct producer *producer)
{
    return producer->used + PRODUCER_IDLE_SECONDS * INT64_C(1000);
}

static void keep_checkpoint(struct producer *producer, struct span checkpoint)
{
    producer->model->client_bytes -= ARRAY_BYTES(producer->checkpoint);
    producer->checkpoint.count = 0;
    bytes_append(&producer->checkpoint, checkpoint);
    producer->has_checkpoint = true;
    producer->model->client_bytes += ARRAY_BYTES(producer->checkpoint);
}

static void set_position(struct producer *producer, int64_t seq, int64_t now)
{
    producer->seq = seq;
    producer->used = now;
    timer_set(producer->model->timers, &producer->timer, producer_deadline(producer));
}

struct producer *producer_advance(struct model *model, const struct request *request, int64_t now)
{
    if (!GIVEN(request, producer))
        return NULL;
    struct producer *producer = registry_find(&model->producers, request->producer);
    if (!producer)
        producer = producer_new(model, request->producer);
    set_position(producer, request->seq, now);
    if (GIVEN(request, checkpoint))
        keep_checkpoint(producer, request->checkpoint);
    return producer;
}

void producer_save(const struct producer *producer, struct writer *writer)
{
    write_span(writer, registry_name(&producer->model->producers, producer->number));
    write_uint(writer, (uint64_t)producer->seq);
    write_uint(writer, (uint64_t)producer->used);
    write_uint(writer, producer->has_checkpoint);
    if (producer->has_checkpoint)
        write_span(writer, bytes_span(&producer->checkpoint));
}

void producer_load(struct model *model, struct reader *reader)
{
    struct span name = read_name(reader, &model->producers);
    int64_t seq = read_number(reader), used = read_number(reader);
    if (reader->failed)
        return;
    struct producer *producer = producer_new(model, name);
    set_position(producer, seq, used);
    if (read_bool(reader))
        keep_checkpoint(producer, read_span(reader));
}
