// `export`, `import` and `merge`. An exported model is MAGIC, the format's version, the model as a
// snapshot holds it, and the big-endian XXH3 of all that.
#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "daemon/engine/state/producer.h"
#include "daemon/engine/transfer.h"

#define MAGIC "nextsym model\n"

// About how much larger a model is in memory than exported.
enum { EXPANSION = 6 };

static XXH64_canonical_t checksum_of(struct span bytes)
{
    XXH64_canonical_t checksum;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits(bytes.data, bytes.size));
    return checksum;
}

static void write_model(const struct model *model, bool data, struct writer *writer)
{
    write_raw(writer, span_of(MAGIC));
    write_uint(writer, STORAGE_FORMAT);
    model_save(model, data, writer);
    XXH64_canonical_t checksum = checksum_of(bytes_span(&writer->bytes));
    write_raw(writer, (struct span){(const char *)&checksum, sizeof checksum});
}

static bool open_model(struct span data, struct reader *reader, struct status *status)
{
    size_t start = strlen(MAGIC), stop = data.size - sizeof(XXH64_canonical_t);
    if (!span_starts_with(data, span_of(MAGIC)))
        return FAIL(status, BAD_REQUEST, "this is not a model as `export` gives it");
    *reader = (struct reader){.rest = span_slice(data, start, stop - start)};
    uint64_t version = read_uint(reader);
    if (version > STORAGE_FORMAT)
        return FAIL(status, BAD_REQUEST, "the model has the newer format %llu: upgrade nextsym",
                    (unsigned long long)version);
    XXH64_canonical_t checksum = checksum_of(span_slice(data, 0, stop));
    return (stop >= start && memcmp(&checksum, data.data + stop, sizeof checksum) == 0) ||
           FAIL(status, BAD_REQUEST, "the model is damaged or cut short: export it again");
}

static void pack_export(struct task *task)
{
    struct model *model = task->model;
    struct writer writer = {0};
    if (task->request.format == FORMAT_ARPA)
        ngram_write_arpa(model->counts, model->vocab, &writer);
    else
        write_model(model, true, &writer);
    if (writer.bytes.count > MAX_TRANSFER_BYTES)
        status_set(&task->status, STATUS_TOO_LARGE, "the export is past the limit of 4 GiB");
    else
        pack_bytes(REPLY(task, "data"), bytes_span(&writer.bytes));
    ARRAY_FREE(writer.bytes);
}

// It asks for no memory, so that a model can be moved out of a daemon that is full.
enum task_state op_export(struct task *task)
{
    if (!task_own(task))
        return TASK_BLOCKED;
    return task_compute(task, (double)task->model->figures.memory_bytes, pack_export,
                        transfer_large_reply);
}

struct arrival {
    struct model *model;
};

static void end_arrival(struct task *task)
{
    model_free(((struct arrival *)task->job)->model);
}

static void read_model(struct task *task)
{
    struct arrival *job = task->job;
    struct reader reader;
    if (!open_model(task->request.data, &reader, &task->status))
        return;
    job->model = model_load(&reader);
    if (!reader_require(&reader, reader.rest.size == 0))
        status_set(&task->status, STATUS_BAD_REQUEST, "the model is malformed: export it again");
}

static enum task_state read_model_then(struct task *task, task_step_fn *next)
{
    size_t size = task->request.data.size;
    task_job(task, sizeof(struct arrival), end_arrival);
    if (size * EXPANSION > engine_room(task->engine) && !task_reserve(task, size * EXPANSION))
        return TASK_DONE;
    return task_compute(task, (double)size * 32, read_model, next);
}

static void journal_settings_alone(struct task *task, const struct model *model)
{
    struct writer writer = {0};
    struct packer packer = {0};
    struct map map = frame_begin(&packer, OP_import, task->request.model);
    write_model(model, false, &writer);
    pack_bytes(map_key(&map, "data"), bytes_span(&writer.bytes));
    journal_request(task, packer_span(&packer));
    packer_free(&packer);
    ARRAY_FREE(writer.bytes);
}

static bool check_name_is_free(struct task *task)
{
    return !registry_find(&task->engine->models, task->request.model) ||
           FAIL(&task->status, EXISTS, "the model %s exists: merge into it, or drop it first",
                quote(task->request.model).text);
}

static enum task_state import(struct task *task)
{
    struct arrival *job = task->job;
    if (!check_name_is_free(task) || !task_admit_model(task, job->model))
        return TASK_DONE;
    if (job->model->settings.persist)
        journal_request(task, task->frame);
    else
        journal_settings_alone(task, job->model);
    engine_add(task->engine, task->request.model, job->model);
    job->model = NULL;
    return TASK_DONE;
}

enum task_state op_import(struct task *task)
{
    return check_name_is_free(task) ? read_model_then(task, import) : TASK_DONE;
}

static void add_model(struct task *task)
{
    struct arrival *job = task->job;
    bool has_hmm = hidden_states(&task->model->hidden);
    const char *outcome = model_merge(task->model, job->model);
    if (has_hmm)
        pack_string(REPLY(task, "hmm"), outcome);
    model_free(job->model);
    job->model = NULL;
}

static enum task_state merge(struct task *task)
{
    struct arrival *job = task->job;
    enum task_state verdict;
    bool persist = task->model->settings.persist;
    if (!task_own(task))
        return TASK_BLOCKED;
    if (!task_admit(task, &verdict))
        return verdict;
    size_t bytes = model_measure(job->model).memory_bytes;
    if (!model_check_merge(task->model, job->model, &task->status) ||
        !task_reserve(task, 2 * bytes) || (persist && !journal_ready(task)))
        return TASK_DONE;
    if (persist)
        journal_request(task, task->frame);
    producer_advance(task->model, &task->request, task->now);
    return task_compute(task, INFINITY, add_model, NULL);
}

enum task_state op_merge(struct task *task)
{
    return read_model_then(task, merge);
}
