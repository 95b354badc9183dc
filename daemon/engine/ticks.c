// Turns the timers that fire into `tick` requests, so that their effects are journalled.
#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/transfer.h"
#include "daemon/model/stream.h"

// A tick can be refused, as when the disk is full.
enum { RETRY_MILLISECONDS = 1000 };

int64_t engine_deadline(const struct engine *engine)
{
    const struct timer *timer = timer_first(&engine->timers);
    return timer ? timer->due : INT64_MAX;
}

static struct task *tick_new(struct engine *engine, const struct entry *entry, const char *field,
                             struct span name, int64_t now)
{
    struct packer packer = {0};
    struct map map = frame_begin(&packer, OP_tick, catalog_name(engine, entry));
    pack_symbol(map_key(&map, field), name);
    struct task *task = task_new(engine, packer_span(&packer), now);
    task->own_frame = packer.buffer.data;
    task->internal = true;
    return task;
}

// Sets the timer again, and returns whether its deadline has really come.
static bool is_due(struct engine *engine, struct timer *timer, int64_t deadline, int64_t now)
{
    timer_set(&engine->timers, timer, deadline > now ? deadline : now + RETRY_MILLISECONDS);
    return deadline <= now;
}

static struct task *fire_stream(struct engine *engine, struct stream *stream, int64_t now)
{
    const struct model *model = stream->model;
    const struct entry *entry = model->holder;
    // The holder of the lock may be changing the stream on another thread; the tick will wait and
    // look.
    if (!is_due(engine, &stream->timer, entry->exclusive ? now : stream_deadline(stream), now))
        return NULL;
    return tick_new(engine, entry, "stream", registry_name(&model->streams, stream->number), now);
}

static struct task *fire_producer(struct engine *engine, struct producer *producer, int64_t now)
{
    const struct entry *entry = producer->entry;
    if (!is_due(engine, &producer->timer, producer_deadline(producer), now))
        return NULL;
    return tick_new(engine, entry, "producer", registry_name(&entry->producers, producer->number),
                    now);
}

struct task *engine_chore(struct engine *engine, int64_t now)
{
    struct task *task = NULL;
    for (struct timer *timer;
         !task && (timer = timer_first(&engine->timers)) && timer->due <= now;) {
        timer_cancel(&engine->timers, timer);
        if (timer->kind == TIMER_STREAM)
            task = fire_stream(engine, (struct stream *)timer, now);
        else if (timer->kind == TIMER_PRODUCER)
            task = fire_producer(engine, (struct producer *)timer, now);
        else if (is_due(engine, timer, transfer_deadline((struct transfer *)timer), now))
            transfer_free(engine, (struct transfer *)timer);
    }
    return task;
}
