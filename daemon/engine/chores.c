// Turns the timers that ring into `tick` requests, so that their effects are journalled.
#include "daemon/engine/core.h"
#include "daemon/engine/state/producer.h"
#include "daemon/engine/state/stream.h"
#include "daemon/engine/transfer.h"

// A tick can be refused, as when the disk is full.
enum { RETRY_MILLISECONDS = 1000 };

int64_t engine_deadline(const struct engine *engine)
{
    const struct timer *timer = timer_first(&engine->timers);
    return timer ? timer->due : INT64_MAX;
}

static struct task *tick_new(struct engine *engine, const struct model *model, const char *field,
                             struct span name, int64_t now)
{
    struct packer packer = {0};
    struct map map = frame_begin(&packer, OP_tick, registry_name(&engine->models, model->number));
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

static struct task *ring_stream(struct engine *engine, struct stream *stream, int64_t now)
{
    const struct model *model = stream->model;
    // An owner may be changing the stream on another thread; the tick will wait and look.
    if (!is_due(engine, &stream->timer, model->owner ? now : stream_deadline(stream), now))
        return NULL;
    return tick_new(engine, model, "stream", registry_name(&model->streams, stream->number), now);
}

static struct task *ring_producer(struct engine *engine, struct producer *producer, int64_t now)
{
    const struct model *model = producer->model;
    if (!is_due(engine, &producer->timer, producer_deadline(producer), now))
        return NULL;
    return tick_new(engine, model, "producer", registry_name(&model->producers, producer->number),
                    now);
}

struct task *engine_chore(struct engine *engine, int64_t now)
{
    struct task *task = NULL;
    for (struct timer *timer;
         !task && (timer = timer_first(&engine->timers)) && timer->due <= now;) {
        timer_cancel(&engine->timers, timer);
        if (timer->kind == TIMER_STREAM)
            task = ring_stream(engine, (struct stream *)timer, now);
        else if (timer->kind == TIMER_PRODUCER)
            task = ring_producer(engine, (struct producer *)timer, now);
        else if (is_due(engine, timer, transfer_deadline((struct transfer *)timer), now))
            transfer_free(engine, (struct transfer *)timer);
    }
    return task;
}
