#include "daemon/engine/producer.h"

#include "daemon/engine/journal.h"

enum { VERSION = 1 };

static struct producer *producer_new(struct entry *entry, struct span name)
{
    struct producer *producer = NEW(struct producer);
    producer->timer.kind = TIMER_PRODUCER;
    producer->entry = entry;
    producer->number = registry_add(&entry->producers, name, producer);
    entry->producer_bytes += sizeof *producer;
    return producer;
}

void producer_free(struct producer *producer)
{
    if (!producer)
        return;
    struct entry *entry = producer->entry;
    entry->producer_bytes -= sizeof *producer + ARRAY_BYTES(producer->checkpoint);
    timer_cancel(&entry->model->timers, &producer->timer);
    registry_remove(&entry->producers, producer->number);
    ARRAY_FREE(producer->checkpoint);
    free(producer);
}

// Without its checkpoint, a feed that comes back would send everything again.
int64_t producer_deadline(const struct producer *producer)
{
    if (producer->has_checkpoint)
        return INT64_MAX;
    return producer->used + PRODUCER_IDLE_SECONDS * INT64_C(1000);
}

static void keep_checkpoint(struct producer *producer, struct span checkpoint)
{
    producer->entry->producer_bytes -= ARRAY_BYTES(producer->checkpoint);
    producer->checkpoint.count = 0;
    bytes_append(&producer->checkpoint, checkpoint);
    producer->has_checkpoint = true;
    producer->entry->producer_bytes += ARRAY_BYTES(producer->checkpoint);
}

static void set_position(struct producer *producer, int64_t seq, int64_t now)
{
    producer->seq = seq;
    producer->used = now;
    timer_set(&producer->entry->model->timers, &producer->timer, producer_deadline(producer));
}

bool producer_check_numbering(const struct request *request, struct status *status)
{
    if (GIVEN(request, producer) != GIVEN(request, seq))
        return FAIL(status, BAD_REQUEST, "`producer` and `seq` go together");
    return !GIVEN(request, checkpoint) || GIVEN(request, producer) ||
           FAIL(status, BAD_REQUEST, "a `checkpoint` needs `producer` and `seq`");
}

static bool check_newcomer(struct task *task)
{
    if (task->request.seq > 1)
        return FAIL(&task->status, UNKNOWN_PRODUCER,
                    "the producer %s is not known, so its `seq` starts at 1",
                    quote(task->request.producer).text);
    return registry_count(&task->entry->producers) < MAX_STREAMS ||
           FAIL(&task->status, TOO_LARGE, "a model has at most %d producers: release some",
                MAX_STREAMS);
}

// The original may still be on its way to the disk.
static void answer_repeat(struct task *task)
{
    journal_await(task);
    pack_bool(REPLY(task, "duplicate"), true);
    pack_uint(REPLY(task, "accepted"), 0);
}

bool producer_has_applied(const struct entry *entry, const struct request *request)
{
    const struct producer *producer = registry_find(&entry->producers, request->producer);
    return producer && request->seq <= producer->seq;
}

bool producer_answer_repeat(struct task *task, const struct entry *entry)
{
    bool repeat = producer_has_applied(entry, &task->request);
    if (repeat)
        answer_repeat(task);
    return repeat;
}

bool producer_admit(struct task *task, enum task_state *verdict)
{
    const struct request *request = &task->request;
    *verdict = TASK_DONE;
    if (!producer_check_numbering(request, &task->status))
        return false;
    if (!GIVEN(request, producer) || task->replayed)
        return true;
    const struct producer *producer = registry_find(&task->entry->producers, request->producer);
    if (!producer)
        return check_newcomer(task);
    task->expected = producer->seq + 1;
    if (producer->busy)
        *verdict = TASK_BLOCKED;
    else if (request->seq < task->expected)
        answer_repeat(task);
    else if (request->seq > task->expected)
        status_set(&task->status, STATUS_OUT_OF_ORDER, "`seq` is %lld, but %lld is due",
                   (long long)request->seq, (long long)task->expected);
    return !producer->busy && request->seq == task->expected;
}

struct producer *producer_advance(struct task *task)
{
    const struct request *request = &task->request;
    struct entry *entry = task->entry;
    if (!GIVEN(request, producer))
        return NULL;
    struct producer *producer = registry_find(&entry->producers, request->producer);
    if (!producer)
        producer = producer_new(entry, request->producer);
    set_position(producer, request->seq, task->now);
    if (GIVEN(request, checkpoint))
        keep_checkpoint(producer, request->checkpoint);
    return producer;
}

void producers_forget(struct entry *entry, const struct secret *secret)
{
    struct producer *producer;
    for (size_t at = 0; (producer = registry_next(&entry->producers, &at));) {
        if (secret_in(secret, bytes_span(&producer->checkpoint))) {
            producer->checkpoint.count = 0;
            producer->has_checkpoint = false;
        }
    }
}

static void save_producer(const struct producer *producer, struct writer *writer)
{
    write_span(writer, registry_name(&producer->entry->producers, producer->number));
    write_uint(writer, (uint64_t)producer->seq);
    write_uint(writer, (uint64_t)producer->used);
    write_uint(writer, producer->has_checkpoint);
    if (producer->has_checkpoint)
        write_span(writer, bytes_span(&producer->checkpoint));
}

static void load_producer(struct entry *entry, struct reader *reader)
{
    struct span name = read_name(reader, &entry->producers);
    int64_t seq = read_number(reader), used = read_number(reader);
    if (reader->failed)
        return;
    struct producer *producer = producer_new(entry, name);
    set_position(producer, seq, used);
    if (read_bool(reader))
        keep_checkpoint(producer, read_span(reader));
}

void producers_save(const struct entry *entry, struct writer *writer)
{
    void **producers = registry_sorted(&entry->producers);
    write_section(writer, "producers", VERSION);
    write_uint(writer, registry_count(&entry->producers));
    for (size_t i = 0; i < registry_count(&entry->producers); i++)
        save_producer(producers[i], writer);
    free(producers);
}

void producers_load(struct entry *entry, struct reader *reader)
{
    read_section(reader, "producers", VERSION);
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--)
        load_producer(entry, reader);
}
