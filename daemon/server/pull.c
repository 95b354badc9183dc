#include "daemon/server/pull.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/bounds.h"
#include "common/text/charset.h"
#include "daemon/server/diagnostics.h"

// ZeroMQ's queue is bounded by its number of messages, each of which may be large.
enum { BATCH_BYTES = 64 << 10, QUEUED_MESSAGES = 8 };
enum { RETRY_MS = 100, QUIET_MS = 100, STOP_MS = 10000 };

static struct map request_begin(struct pull *pull, const char *op)
{
    struct map map = map_begin(&pull->request);
    pack_string(map_key(&map, "op"), op);
    pack_symbol(map_key(&map, "model"), pull->model);
    return map;
}

static void pack_create(struct pull *pull)
{
    struct map map = request_begin(pull, "create");
    pack_string(map_key(&map, "tokens"), "log");
}

static void submit(struct pull *pull, bool creating)
{
    pull->creating = creating;
    pull->job = (struct job){.frame = packer_span(&pull->request)};
    job_queue_submit(&pull->queue, &pull->job);
}

static struct span sent_lines(const struct pull *pull)
{
    return span_slice(bytes_span(&pull->lines), pull->done, pull->sent);
}

static void submit_lines(struct pull *pull)
{
    struct span rest = span_slice(bytes_span(&pull->lines), pull->done, SIZE_MAX);
    const char *end = memrchr(rest.data, '\n', MIN(rest.size, pull->stride));
    pull->sent = (size_t)((end ? end : (char *)memchr(rest.data, '\n', rest.size)) - rest.data) + 1;
    struct map map = request_begin(pull, "observe");
    pack_string(map_key(&map, "stream"), pull->stream);
    pack_bool(map_key(&map, "sync"), false);
    pack_bytes(map_key(&map, "text"), sent_lines(pull));
    submit(pull, false);
}

static bool is_out_of_time(const struct pull *pull)
{
    return pull->stop_by && uv_now(pull->timer.loop) >= pull->stop_by;
}

static void receive_lines(struct pull *pull)
{
    pull->lines.count = pull->done = 0;
    if (pull->lines.capacity > 4 * (size_t)BATCH_BYTES)
        ARRAY_FREE(pull->lines);
    if (is_out_of_time(pull))
        return;
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    while (pull->lines.count < BATCH_BYTES && loop_socket_receive(&pull->socket, &frame)) {
        struct span line = message_span(&frame);
        bytes_append(&pull->lines, line);
        if (!line.size || line.data[line.size - 1] != '\n')
            ARRAY_PUSH(pull->lines, '\n');
    }
    zmq_msg_close(&frame);
}

static void submit_next(struct pull *pull)
{
    if (pull->done == pull->lines.count)
        receive_lines(pull);
    if (pull->done < pull->lines.count)
        submit_lines(pull);
}

// While a request is under way the socket is not read, which slows the senders.
static void on_wake(void *owner)
{
    struct pull *pull = owner;
    if (pull->done == pull->lines.count && !pull->request.buffer.size)
        submit_next(pull);
    loop_socket_readable(&pull->socket);
}

static void on_timer(uv_timer_t *timer)
{
    struct pull *pull = OWNER(timer, struct pull, timer);
    if (!pull->request.buffer.size)
        submit_next(pull);
}

static void report_refusals(struct pull *pull)
{
    diagnostic_print(LOG_WARNING, "refused %" PRIu64 " line(s) pulled for the model %.*s: %s",
                     pull->refused, SPAN_ARGS(pull->model), status_code_name(pull->reason));
    pull->refused = 0;
}

// The lines wait, and the socket is not read meanwhile, so the senders wait too.
static void retry_later(struct pull *pull, enum status_code code)
{
    if (diagnostic_due(&pull->reported))
        diagnostic_print(LOG_WARNING, "lines pulled for the model %.*s are waiting: %s",
                         SPAN_ARGS(pull->model), status_code_name(code));
    pull->stride = MAX(pull->sent / 2, 1);
    uv_timer_start(&pull->timer, on_timer, RETRY_MS, 0);
}

// Lines are halved until the one at fault is found, so that it costs no others.
static void handle_refusal(struct pull *pull, enum status_code code)
{
    struct span sent = sent_lines(pull);
    bool divisible = sent.size && memchr(sent.data, '\n', sent.size - 1);
    if (divisible && code != STATUS_IO_ERROR && code != STATUS_NO_MEMORY && !pull->creating) {
        pull->stride = pull->sent / 2;
        return;
    }
    uint64_t lines = text_count_lines(sent, 0);
    pull->done += pull->sent;
    pull->refused += lines;
    pull->reason = code;
    engine_counters(pull->queue.scheduler->engine)->refused_lines += lines;
    if (diagnostic_due(&pull->reported))
        report_refusals(pull);
}

static void finish(struct job_queue *queue, struct job *job)
{
    struct pull *pull = OWNER(queue, struct pull, queue);
    enum status_code code = task_status(job->task)->code;
    task_free(job->task);
    packer_free(&pull->request);
    if (code == STATUS_NOT_FOUND && !pull->creating) {
        pack_create(pull);
        submit(pull, true);
        return;
    }
    if ((code == STATUS_NO_MEMORY || code == STATUS_IO_ERROR) && !pull->stop_by) {
        retry_later(pull, code);
        return;
    }
    if (pull->stop_by)
        uv_timer_start(&pull->timer, on_timer, QUIET_MS, 0);
    if (code && code != STATUS_EXISTS) {
        handle_refusal(pull, code);
    } else if (!pull->creating) {
        pull->done += pull->sent;
        pull->stride = MIN(2 * MAX(pull->stride, pull->sent), 2 * (size_t)BATCH_BYTES);
    }
    submit_next(pull);
}

void pull_open(struct pull *pull, struct scheduler *scheduler, void *context, struct span model,
               size_t number)
{
    *pull = (struct pull){.model = model, .stride = BATCH_BYTES};
    snprintf(pull->stream, sizeof pull->stream, "pull-%zu", number);
    job_queue_init(&pull->queue, scheduler, finish);
    uv_timer_init(scheduler->loop, &pull->timer);
    loop_socket_open(&pull->socket, scheduler->loop, context, ZMQ_PULL, on_wake, pull);
    loop_socket_limit(&pull->socket, QUEUED_MESSAGES, 1, 2 * (int64_t)MAX_REQUEST_BYTES);
}

bool pull_start(struct pull *pull, struct status *status)
{
    pack_create(pull);
    struct task *task =
        task_new(pull->queue.scheduler->engine, packer_span(&pull->request), clock_now());
    task_run(task);
    const struct status *outcome = task_status(task);
    bool ok =
        outcome->code != STATUS_BAD_REQUEST ||
        FAIL(status, BAD_REQUEST, "cannot create the model for --pull: %.400s", outcome->message);
    task_free(task);
    packer_free(&pull->request);
    return ok;
}

void pull_stop(struct pull *pull)
{
    pull->stop_by = uv_now(pull->timer.loop) + STOP_MS;
    uv_timer_start(&pull->timer, on_timer, QUIET_MS, 0);
}

bool pull_drained(const struct pull *pull)
{
    return !pull->request.buffer.size && !uv_is_active((const uv_handle_t *)&pull->timer);
}

void pull_close(struct pull *pull)
{
    if (pull->refused)
        report_refusals(pull);
    loop_socket_close(&pull->socket);
    ARRAY_FREE(pull->lines);
}
