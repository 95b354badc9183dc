#include "tests/fuzz/fuzzing.h"

#include <stdio.h>

enum { MEMORY_BYTES = 64 << 20, MOST_TIMERS = 100 };
static const int64_t start_time = 1800000000000;

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

bool piece_next(struct span *input, struct span *piece)
{
    if (input->size < 2)
        return false;
    size_t size = (uint8_t)input->data[0] | (size_t)(uint8_t)input->data[1] << 8;
    *piece = span_slice(*input, 2, size);
    *input = span_slice(*input, 2 + size, SIZE_MAX);
    return true;
}

struct subject *subject_new(void)
{
    struct subject *subject = NEW(struct subject);
    subject->engine = engine_new(MEMORY_BYTES, start_time);
    subject->now = start_time;
    subject->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    return subject;
}

static bool always_ready(void *context, struct status *status)
{
    (void)context, (void)status;
    return true;
}

static void keep_record(void *records, struct span head, struct span body)
{
    write_uint(records, head.size + body.size);
    write_raw(records, head);
    write_raw(records, body);
}

void subject_start(struct subject *subject)
{
    engine_set_journal(subject->engine,
                       (struct journal){always_ready, keep_record, &subject->records});
}

void subject_free(struct subject *subject)
{
    engine_free(subject->engine);
    msgpack_zone_free(subject->zone);
    ARRAY_FREE(subject->snapshot.bytes);
    ARRAY_FREE(subject->records.bytes);
    free(subject);
}

static void take_snapshot(const struct subject *subject, struct writer *snapshot)
{
    struct writer model = {0};
    for (size_t at = 0; engine_save_record(subject->engine, &at, &model); model.bytes.count = 0)
        write_span(snapshot, bytes_span(&model.bytes));
    ARRAY_FREE(model.bytes);
}

static const msgpack_object *finish(struct subject *subject, struct task *task)
{
    for (enum task_state state; (state = task_step(task)) != TASK_DONE;) {
        REQUIRE(state != TASK_BLOCKED);
        if (state == TASK_OFFLOAD) {
            task_cancel(task);
            task_work(task);
        }
    }
    struct span packed = task_reply(task);
    msgpack_object *reply = msgpack_zone_malloc(subject->zone, sizeof *reply + packed.size);
    packed.data = memcpy(reply + 1, packed.data, packed.size);
    struct status status;
    REQUIRE(unpack_map(packed, subject->zone, reply, &status));
    if (task_durability(task) == DURABILITY_PURGED) {
        subject->snapshot.bytes.count = subject->records.bytes.count = 0;
        engine_snapshot_begin(subject->engine);
        take_snapshot(subject, &subject->snapshot);
        engine_snapshot_end(subject->engine);
    }
    bool refused = task_status(task)->code;
    task_free(task);
    return refused ? NULL : reply;
}

const msgpack_object *subject_run(struct subject *subject, struct span frame)
{
    return finish(subject, task_new(subject->engine, frame, subject->now));
}

struct map request_begin(struct packer *request, const char *op, struct span model)
{
    struct map map = map_begin(request);
    pack_string(map_key(&map, "op"), op);
    if (model.size)
        pack_symbol(map_key(&map, "model"), model);
    return map;
}

const msgpack_object *subject_call(struct subject *subject, struct packer *request)
{
    const msgpack_object *reply = subject_run(subject, packer_span(request));
    packer_free(request);
    return reply;
}

void subject_wait(struct subject *subject, int64_t milliseconds)
{
    subject->now += milliseconds;
    struct task *task;
    for (int i = 0; i < MOST_TIMERS && (task = engine_due_task(subject->engine, subject->now)); i++)
        finish(subject, task);
}

// The op, then fields and their values in turn. A field with no value is true.
static const char *const exercises[][10] = {
    {"info"},
    {"counts", "symbol", "the"},
    {"templates"},
    {"parameters"},
    {"predict", "stream", "open"},
    {"predict", "stream", "open", "using", "hmm"},
    {"predict", "context", "the", "using", "bigram"},
    {"generate"},
    {"generate", "using", "hmm"},
    {"score", "text", "h t the cat"},
    {"decode", "text", "h t", "posterior"},
    {"chain"},
    {"chain", "using", "hmm"},
    {"observe", "stream", "open", "text", "h t\nh t\n", "score"},
    {"observe", "stream", "open", "text", "h ", "decode"},
    {"observe", "stream", "open", "text", "the new cat\n", "end"},
    {"export", "format", "arpa"},
    {"forget", "text", "the"},
};

static void exercise(struct subject *subject, struct span model, const char *const *words)
{
    struct packer request = {0};
    struct map map = request_begin(&request, *words++, model);
    for (; words[0] && words[1]; words += 2)
        pack_string(map_key(&map, words[0]), words[1]);
    if (words[0])
        pack_bool(map_key(&map, words[0]), true);
    subject_call(subject, &request);
}

void subject_exercise(struct subject *subject)
{
    struct packer request = {0};
    request_begin(&request, "list", span_of(""));
    const msgpack_object *models = object_get(subject_call(subject, &request), "models");
    REQUIRE(models);
    for (uint32_t i = 0; i < models->via.array.size; i++) {
        struct span model = {0};
        object_span(&models->via.array.ptr[i], &model);
        for (size_t at = 0; at < COUNT_OF(exercises); at++)
            exercise(subject, model, exercises[at]);
    }
    subject_wait(subject, INT32_MAX * INT64_C(2));
}

static void restore_all(struct subject *subject, enum stored_kind kind, const struct writer *list)
{
    for (struct reader rest = {.rest = bytes_span(&list->bytes)}; rest.rest.size;)
        REQUIRE(engine_restore(subject->engine, (struct stored){kind, read_span(&rest)}));
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    int order = memcmp(a->data, b->data, MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

// The records of a snapshot, sorted, since the order of the models is not part of the state.
static byte_array sorted_state(const struct subject *subject)
{
    struct writer snapshot = {0};
    ARRAY(struct span) models = {0};
    byte_array state = {0};
    take_snapshot(subject, &snapshot);
    ARRAY_RESERVE(models, 1);
    for (struct reader rest = {.rest = bytes_span(&snapshot.bytes)}; rest.rest.size;)
        ARRAY_PUSH(models, read_span(&rest));
    qsort(models.items, models.count, sizeof *models.items, compare_spans);
    ARRAY_EACH (model, models)
        bytes_append(&state, *model);
    ARRAY_FREE(models);
    ARRAY_FREE(snapshot.bytes);
    return state;
}

void subject_check_recovery(const struct subject *subject)
{
    struct subject *copy = subject_new();
    restore_all(copy, STORED_MODEL, &subject->snapshot);
    restore_all(copy, STORED_CHANGE, &subject->records);
    subject_start(copy);
    byte_array live = sorted_state(subject), recovered = sorted_state(copy);
    REQUIRE(span_equal(bytes_span(&live), bytes_span(&recovered)));
    ARRAY_FREE(live);
    ARRAY_FREE(recovered);
    subject_free(copy);
}

void subject_check_snapshot(const struct subject *subject)
{
    struct subject *copy = subject_new();
    struct writer snapshot = {0};
    take_snapshot(subject, &snapshot);
    restore_all(copy, STORED_MODEL, &snapshot);
    REQUIRE(engine_counters(copy->engine)->unloaded_models <=
            engine_counters(subject->engine)->unloaded_models);
    ARRAY_FREE(snapshot.bytes);
    subject_free(copy);
}
