// Turns the timers that fire into `tick` requests, so that their effects are journalled.
#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/transfer.h"
#include "daemon/model/stream.h"

// A tick can be refused, as when the disk is full.
enum { RETRY_MILLISECONDS = 1000 };
// Clients could not reach a daemon that was away, so they get this long to come back to a stream.
enum { RETURN_MILLISECONDS = 10 * 60 * 1000 };
// Most timers fire early, and are only set again. This many take about a millisecond.
enum { TIMERS_PER_CALL = 4096 };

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
static bool is_due(timer_heap *heap, struct timer *timer, int64_t deadline, int64_t now)
{
    timer_cancel(heap, timer);
    timer_set(heap, timer, deadline > now ? deadline : now + RETRY_MILLISECONDS);
    return deadline <= now;
}

// A tick for a busy stream or producer would wait, and keep all the other timers waiting.
static struct task *fire(struct engine *engine, struct entry *entry, struct timer *timer,
                         int64_t now)
{
    struct model *model = entry->model;
    if (timer->kind == TIMER_STREAM) {
        const struct stream *stream = (struct stream *)timer;
        int64_t deadline = stream_deadline(stream);
        if (deadline == stream_expiry(stream))
            deadline = MAX(deadline, engine->started + RETURN_MILLISECONDS);
        if (!is_due(&model->timers, timer, deadline, now) || stream->busy)
            return NULL;
        return tick_new(engine, entry, "stream", registry_name(&model->streams, stream->number),
                        now);
    }
    const struct producer *producer = (struct producer *)timer;
    if (!is_due(&model->timers, timer, producer_deadline(producer), now) || producer->busy)
        return NULL;
    return tick_new(engine, entry, "producer", registry_name(&entry->producers, producer->number),
                    now);
}

// Fires the model's first timer. If it is locked, giving up the lock sets its timer again.
static struct task *fire_model(struct engine *engine, struct entry *entry, int64_t now)
{
    timer_cancel(&engine->timers, &entry->timer);
    if (entry->exclusive)
        return NULL;
    struct timer *first = timer_first(&entry->model->timers);
    struct task *task = first && first->due <= now ? fire(engine, entry, first, now) : NULL;
    if (first)
        timer_set(&engine->timers, &entry->timer, timer_first(&entry->model->timers)->due);
    return task;
}

struct task *engine_due_task(struct engine *engine, int64_t now)
{
    struct task *task = NULL;
    for (int left = TIMERS_PER_CALL; left && !task && engine_deadline(engine) <= now; left--) {
        struct timer *timer = timer_first(&engine->timers);
        if (timer->kind == TIMER_MODEL)
            task = fire_model(engine, (struct entry *)timer, now);
        else if (is_due(&engine->timers, timer, transfer_deadline((struct transfer *)timer), now))
            transfer_free(engine, (struct transfer *)timer);
    }
    return task;
}
