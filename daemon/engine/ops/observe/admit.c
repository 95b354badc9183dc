#include "common/text/charset.h"
#include "daemon/engine/ops/observe/observation.h"
#include "daemon/engine/ops/observe/room.h"
#include "daemon/engine/ops/reading.h"

enum { WORK_PER_ITEM = 32, OVERDRAFT_PARTS = 16 };

// About a millisecond's worth of input. It depends on the request and the model alone, so that
// replay cuts the same slices.
static size_t slice_size(const struct task *task)
{
    static const size_t bytes_per_symbol[] = {
        [TOKENS_SYMBOLS] = 4, [TOKENS_WORDS] = 4,  [TOKENS_CHARS] = 1,
        [TOKENS_BYTES] = 1,   [TOKENS_LINES] = 16, [TOKENS_LOG] = 16};
    const struct model *model = task->model;
    size_t states = hidden_state_count(&model->hidden), order = (size_t)model->settings.order;
    size_t nanoseconds = (order == 1 ? 16 : 40 * order) + (states ? 64 + states * states / 2 : 0);
    size_t symbols = MAX(8, 1000000 / nanoseconds);
    return has_tokens(task->job) ? symbols : symbols * bytes_per_symbol[model_tokens(model)];
}

// Whole symbols, a pause and its end all take the held text as whole.
static bool check_text(struct task *task, const struct stream *stream)
{
    const struct request *request = &task->request;
    if (task->replayed)
        return true;
    if (task->model->templates)
        return (stream && stream->begun) || charset_check_start(request->text, 1, &task->status);
    const struct tokenizer *held = stream ? stream->tokenizer : NULL;
    bool restarts = has_tokens(task->job) || (stream && stream->paused == request->learn);
    if (held && restarts &&
        !tokenizer_check(held, (size_t)request->erase, span_of(""), true, &task->status))
        return false;
    if (has_tokens(task->job))
        return true;
    struct tokenizer *fresh = held && !restarts ? NULL : tokenizer_new(model_tokens(task->model));
    bool valid = tokenizer_check(fresh ? fresh : held, (size_t)request->erase, request->text,
                                 closes_sequence(request) || request->flush, &task->status);
    tokenizer_free(fresh);
    return valid;
}

static bool check_states(struct task *task, const struct corpus *labels)
{
    return !corpus_distinct(labels) ||
           states_check(hidden_states(&task->model->hidden), labels->symbols, &task->status);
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

static task_step_fn admit;

static enum task_state admit_after_fading(struct task *task)
{
    task_disown(task);
    return task_then(task, admit);
}

static enum task_state admit(struct task *task)
{
    struct observation *job = task->job;
    const struct request *request = &task->request;
    struct stream *stream = registry_find(&task->model->streams, request->stream);
    enum task_state verdict;
    job->size = has_tokens(job) ? job->symbols.tokens.count : request->text.size;
    job->slice = slice_size(task);
    if (!GIVEN(request, learn)) // to close or erase unlearned input is not to resume learning
        task->request.learn = job->size || !stream || !stream->paused;
    if ((stream && stream->busy) || (task->engine->held && job->size > job->slice && !task->owned))
        return TASK_BLOCKED;
    if (!task_admit(task, &verdict))
        return verdict;
    job->journalled = task->model->settings.persist &&
                      (request->learn || GIVEN(request, producer) || (stream && !stream->paused));
    if (!check_stream_count(task, stream) || !check_text(task, stream) ||
        !check_states(task, &job->states) || (job->journalled && !journal_ready(task)))
        return TASK_DONE;
    size_t growth = observe_growth(task, &job->symbols);
    if (should_fade(task, growth))
        return task_own(task) ? fade_then(task, admit_after_fading) : TASK_BLOCKED;
    task_disown(task);
    if (!(needs_room(task, stream) ? task_reserve : task_borrow)(task, growth))
        return TASK_DONE;
    return observation_begin(task, stream);
}

static void read_tokens(struct task *task)
{
    struct observation *job = task->job;
    const struct request *request = &task->request;
    bool valid =
        request->symbols
            ? input_from_array(job->rules, request->symbols, &job->symbols, &task->status)
            : input_from_text(job->rules.kind, request->text, &job->symbols, &task->status);
    if (valid && request->labels &&
        input_labels(request->labels, &job->symbols, &job->labels, &task->status))
        corpus_add_tokens(&job->states, job->labels.tokens.items, job->labels.tokens.count);
}

static bool check_labels(struct task *task)
{
    const struct request *request = &task->request;
    if (!request->labels)
        return true;
    if (!task->model->hidden.tagger)
        return FAIL(&task->status, BAD_REQUEST, "`labels` need a model created with `labelled`");
    return request->symbols || !task->model->templates ||
           FAIL(&task->status, BAD_REQUEST, "the `labels` of a `log` model need `symbols`");
}

// A labelled HMM's first labels give it states in time for the prediction that follows them.
static bool choose_estimator(struct task *task, enum using *using)
{
    const struct request *request = &task->request;
    if (request->score || request->totals)
        return task_using(task, using);
    if (!GIVEN(request, predict))
        return true;
    if (!request->labels || !request->labels->via.array.size || !request->learn)
        return task_using(task, using);
    *using = GIVEN(request, using) ? (enum using)request->using : USING_HMM;
    return true;
}

enum task_state op_observe(struct task *task)
{
    const struct request *request = &task->request;
    const struct hidden *hidden = &task->model->hidden;
    struct observation *job = task_job(task, sizeof *job, observation_end);
    if (!check_input(task, false) || !check_labels(task) ||
        !choose_estimator(task, &job->intake.using) ||
        (request->decode && !hidden_check(hidden, &task->status)))
        return TASK_DONE;
    if (!request->symbols && !request->labels)
        return task_then(task, admit);
    job->rules = (struct input_rules){model_tokens(task->model), "symbols",
                                      !request->learn && hidden_state_count(hidden)};
    size_t items = request->symbols ? request->symbols->via.array.size : request->text.size;
    return task_compute(task, (double)items * WORK_PER_ITEM, read_tokens, admit);
}
