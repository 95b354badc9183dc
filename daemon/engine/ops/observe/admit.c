#include "daemon/engine/ops/observe/growth.h"
#include "daemon/engine/ops/observe/observation.h"
#include "daemon/engine/ops/observe/resolved.h"
#include "daemon/engine/producer.h"
#include "daemon/model/stream_input.h"

enum { WORK_PER_ITEM = 32, CHECK_WORK_PER_BYTE = 4, OVERDRAFT_PARTS = 16 };

// Each key may open a sequence, with a filter and a decoder.
enum { KEY_BYTES = 1024, KEY_BYTES_PER_STATE = 32, MOST_KEYS_PER_SLICE = 2048 };

// About a millisecond's worth of input. It depends on the request and the model alone, so that
// replay cuts the same slices.
static size_t slice_size(const struct task *task)
{
    const struct model *model = task->model;
    size_t states = hidden_state_count(model->hidden), order = (size_t)model->settings.order;
    size_t nanoseconds = (order == 1 ? 16 : 40 * order) + (states ? 64 + states * states / 2 : 0) +
                         4 * states * model_format(model).width;
    size_t symbols = MAX(8, 1000000 / nanoseconds);
    if (task->request.keys)
        return MIN(symbols, MOST_KEYS_PER_SLICE);
    return has_tokens(task->job) ? symbols : symbols * model->source.kind->bytes_per_symbol;
}

// Whole symbols, a pause and its end all take the held text as whole, and then start afresh.
static bool check_text(struct task *task, const struct stream *stream)
{
    const struct request *request = &task->request;
    size_t erase = (size_t)request->erase;
    if (task->replayed)
        return true;
    bool restarts = stream && (has_tokens(task->job) || stream->paused == request->learn);
    if (restarts &&
        !stream_check_text(task->model, stream, erase, span_of(""), true, &task->status))
        return false;
    return has_tokens(task->job) ||
           stream_check_text(task->model, restarts ? NULL : stream, erase, request->text,
                             closes_sequence(request) || request->flush, &task->status);
}

static bool check_states(struct task *task, const struct corpus *labels)
{
    return !corpus_distinct(labels) ||
           states_check(hidden_states(task->model->hidden), labels->symbols, &task->status);
}

// Another request may have given the model its first numbers since these were read.
static bool check_width(struct task *task, const struct token_list *vectors)
{
    uint32_t width = model_format(task->model).width, own = 0;
    for (size_t i = 0; width && !own && i < vectors->tokens.count; i++)
        own = token_width(vectors->tokens.items[i]);
    return !own || own == width ||
           FAIL(&task->status, BAD_REQUEST, "the model's rows have %u numbers, not %u", width, own);
}

static bool check_stream_count(struct task *task, const struct stream *stream)
{
    return stream || !GIVEN(&task->request, stream) ||
           registry_count(&task->model->streams) < MAX_STREAMS ||
           FAIL(&task->status, TOO_LARGE, "a model has at most %d streams: release some",
                MAX_STREAMS);
}

// A full daemon still follows unlearned input on the streams that it has, until their held text
// and undecided states have taken it some way past its limit.
static bool needs_room(const struct task *task, const struct stream *stream)
{
    const struct observation *job = task->job;
    const struct counters *counters = &task->engine->counters;
    if (task->request.learn || (!stream && GIVEN(&task->request, stream)))
        return true;
    size_t limit = counters->max_memory_bytes;
    bool keeps = (job->size && !closes_sequence(&task->request)) || GIVEN(&task->request, producer);
    return keeps && counters->memory_bytes > limit &&
           counters->memory_bytes - limit > limit / OVERDRAFT_PARTS;
}

static size_t keys_growth(const struct task *task)
{
    const struct observation *job = task->job;
    size_t each = KEY_BYTES + KEY_BYTES_PER_STATE * (size_t)hidden_state_count(task->model->hidden);
    return task->request.end ? 0 : job->runs.count * each;
}

static task_step_fn admit;

static enum task_state admit_after_fading(struct task *task)
{
    catalog_account(task->engine, task->entry);
    return admit(task);
}

// Input that is not learned is never journalled.
static bool is_staged(const struct task *task)
{
    return task->request.learn &&
           journal_needs_staging(task, ((const struct observation *)task->job)->change);
}

// The model is locked meanwhile, so that the request's checks still hold afterwards.
static enum task_state stage(struct task *task)
{
    if (!journal_stage(task, ((const struct observation *)task->job)->change))
        return TASK_AGAIN;
    return observation_begin(task, registry_find(&task->model->streams, task->request.stream));
}

static enum task_state reserve_memory(struct task *task, struct stream *stream)
{
    size_t growth = observe_growth(task) + keys_growth(task);
    size_t reply_bytes = observe_reply_bytes(task);
    if (should_measure(task, growth, reply_bytes))
        return measure_then(task, admit);
    if (should_fade(task, growth))
        return fade_then(task, admit_after_fading);
    if (!(needs_room(task, stream) ? task_reserve_growth : task_reserve_scratch)(task, growth) ||
        !task_reserve_scratch(task, reply_bytes))
        return TASK_DONE;
    const struct observation *job = task->job;
    if (GIVEN(&task->request, predict) &&
        !task_reserve_query(task, job->predictor, (size_t)task->request.predict))
        return TASK_DONE;
    return is_staged(task) ? task_then(task, stage) : observation_begin(task, stream);
}

static void check_request_text(struct task *task)
{
    check_text(task, registry_find(&task->model->streams, task->request.stream));
}

static bool may_begin(const struct task *task, const struct stream *stream)
{
    const struct observation *job = task->job;
    if ((stream && stream->busy) || (job->size > job->slice && !task_may_observe(task)))
        return false;
    return !task->engine->held || observation_may_run(task, stream);
}

static enum task_state admit(struct task *task)
{
    struct observation *job = task->job;
    const struct request *request = &task->request;
    struct stream *stream = registry_find(&task->model->streams, request->stream);
    bool learning = stream && !stream->paused;
    enum task_state verdict;
    job->size = has_tokens(job) ? job->symbols.tokens.count : request->text.size;
    if (!job->applied)
        job->slice = slice_size(task);
    else if (job->applied >= job->size || !request->learn)
        return REFUSE(task, BAD_REQUEST, "the record is malformed");
    if (!GIVEN(request, learn)) // to close or erase unlearned input is not to resume learning
        task->request.learn = job->size || !stream || learning;
    if (!task->locked && !may_begin(task, stream))
        return TASK_BLOCKED;
    if (!producer_admit(task, &verdict))
        return verdict;
    job->change = (struct change){OP_observe, .transient = !request->learn &&
                                                           !GIVEN(request, producer) && !learning};
    if (!check_stream_count(task, stream) || !check_states(task, &job->states) ||
        !check_width(task, &job->symbols))
        return TASK_DONE;
    // The text is checked against what the stream holds, so the model stays locked from then on.
    if (!task->locked) {
        double work = (double)request->text.size * CHECK_WORK_PER_BYTE;
        if (work > SLICE_WORK || is_staged(task))
            return task_lock(task, work) ? task_compute(task, work, check_request_text, admit)
                                         : TASK_BLOCKED;
        check_request_text(task);
    }
    return task->status.code == STATUS_OK && journal_check(task, job->change)
               ? reserve_memory(task, stream)
               : TASK_DONE;
}

static bool read_symbols(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    if (request->symbols)
        return array_to_tokens(job->rules, request->symbols, &job->symbols, &task->status);
    if (!job->input) // they were in the record
        return true;
    if (!task->replayed && !job->source->check(job->input, 0, request->text, true, &task->status))
        return false;
    source_read_tokens(job->source, job->input, request->text, &job->symbols);
    return true;
}

static void read_tokens(struct task *task)
{
    struct observation *job = task->job;
    const msgpack_object *labels = task->request.labels;
    if (read_symbols(task, job) &&
        captions_read(&job->captions, &task->request, job->symbols.tokens.count, &task->status) &&
        runs_read(&task->request, &job->symbols, &job->runs, &task->status) && labels &&
        array_to_labels(labels, &job->symbols, &job->labels, &task->status))
        corpus_add_tokens(&job->states, job->labels.tokens.items, job->labels.tokens.count);
}

static bool check_labels(struct task *task)
{
    const struct request *request = &task->request;
    if (!request->labels)
        return true;
    if (!task->model->hidden->kind->learn_labels)
        return FAIL(&task->status, BAD_REQUEST, "`labels` need a model created with `labelled`");
    return request->symbols || !task->model->source.ops->keyed ||
           FAIL(&task->status, BAD_REQUEST, "the `labels` of a `log` model need `symbols`");
}

static bool check_runs(struct task *task)
{
    const struct request *request = &task->request;
    if (request->keys && GIVEN(request, predict))
        return FAIL(&task->status, BAD_REQUEST, "with `keys`, ask `predict` for one `sequence`");
    return request->symbols ||
           !(request->lengths || request->keys || request->lines || request->times) ||
           FAIL(&task->status, BAD_REQUEST,
                "`lengths`, `keys`, `lines` and `times` go with `symbols`");
}

// A labelled HMM's first labels give it states in time for the prediction that follows them.
static bool needs_predictor_now(const struct request *request)
{
    bool adds_states = request->labels && array_size(request->labels) && request->learn;
    return request->score || request->totals || (GIVEN(request, predict) && !adds_states);
}

enum task_state op_observe(struct task *task)
{
    const struct request *request = &task->request;
    const struct model *model = task->model;
    struct observation *job = task_job(task, sizeof *job, observation_end);
    job->predictor = task_predictor(task);
    if (!check_input(task, false) || !check_labels(task) || !check_runs(task) ||
        (needs_predictor_now(request) && !check_predictor(task, job->predictor)) ||
        (request->decode && !hidden_check(model->hidden, &task->status)))
        return TASK_DONE;
    if (GIVEN(request, ignore) && !mute_check(request->ignore, "ignore", &task->status))
        return TASK_DONE;
    struct resolved resolved = resolved_read(&task->resolved, &job->symbols);
    job->applied = resolved.applied;
    job->slice = resolved.slice;
    if (task->resolved.failed || (resolved.symbols && !request->labels))
        return REFUSE(task, BAD_REQUEST, "the record is malformed");
    if (!request->symbols && !request->labels)
        return task_then(task, admit);
    if (request->symbols && !task_reserve_rows(task, request->symbols, 1))
        return TASK_DONE;
    job->rules = task_rules(task, "symbols", !request->learn && hidden_state_count(model->hidden));
    job->rules.accepted = task->replayed;
    job->source = model->source.ops;
    if (!request->symbols && !resolved.symbols)
        job->input = job->source->open(model->source.state);
    size_t packed = array_packed_size(request->symbols) + array_packed_size(request->labels) +
                    array_packed_size(request->lengths);
    if (packed && !task_reserve_scratch(task, packed * (sizeof(struct token) + sizeof(double))))
        return TASK_DONE;
    size_t items = request->symbols ? array_size(request->symbols) : request->text.size;
    return task_compute(task, (double)MAX(items, packed) * WORK_PER_ITEM, read_tokens, admit);
}
