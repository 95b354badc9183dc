#include "client/cli/logs/log_file.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/moment.h"
#include "common/text/charset.h"

bool log_file_open(struct log_file *log, const char *path, const char *encoding,
                   struct status *status)
{
    *log = (struct log_file){.encoding = encoding, .splitter = log_splitter_new()};
    return input_open(&log->input, path, encoding, status);
}

void log_file_close(struct log_file *log)
{
    input_close(&log->input);
    log_splitter_free(log->splitter);
}

static int64_t last_written(const struct input_file *input)
{
    struct stat file;
    return input->size && fstat(input->fd, &file) == 0 ? 1000 * file.st_mtime : moment_now();
}

static bool fill(struct log_file *log, struct status *status)
{
    log->input.text.count = 0;
    if (!input_read(&log->input, status))
        return false;
    log->written = last_written(&log->input);
    log->unread = bytes_span(&log->input.text);
    log->follows &= !log->input.decompressor;
    if (log->follows) {
        log->input.ended = false; // it was truncated since the check, and the next will tell
        rotation_mark(&log->rotation, &log->input);
    }
    if (log->begun)
        return true;
    struct status cause;
    if (!log->follows && !charset_check_start(log->unread, 1, &cause))
        return FAIL(status, BAD_REQUEST, "%s: %s", log->input.name, cause.message);
    // A program that does not append goes on at its old offset, after a hole of zeros.
    while (log->unread.size && !*log->unread.data)
        log->unread = span_slice(log->unread, 1, SIZE_MAX);
    log->begun = log->unread.size;
    return true;
}

// Its times go on from those of the file that it replaces.
static bool reopen(struct log_file *log, struct status *status)
{
    struct log_file old = *log;
    log_file_close(log);
    bool ok = log_file_open(log, old.input.name, old.encoding, status);
    log->follows = true;
    log->rotations = old.rotations + 1;
    log->dated = old.dated;
    log->clock = old.clock;
    return ok;
}

static bool would_wait(struct log_file *log)
{
    if (!log->follows)
        return input_would_block(&log->input);
    enum followed state = rotation_check(&log->rotation, &log->input);
    log->replaced = state == FOLLOWED_REPLACED;
    return state == FOLLOWED_IDLE;
}

// The splitter counts modulo 2^32.
static void count_lines(struct log_file *log)
{
    log->line += (uint64_t)(int32_t)(log->event.line - (uint32_t)log->line);
}

enum log_step log_file_next(struct log_file *log, struct status *status)
{
    while (!log_splitter_next(log->splitter, &log->unread, &log->event)) {
        if (log->input.ended || log->replaced) {
            if (log_splitter_finish(log->splitter, &log->event))
                break;
            if (!log->replaced)
                return LOG_ENDED;
            if (access(log->input.name, F_OK) != 0)
                return LOG_WAITS;
            if (!reopen(log, status))
                return LOG_FAILED;
        }
        if (would_wait(log))
            return LOG_WAITS;
        if (!log->replaced && !fill(log, status))
            return LOG_FAILED;
    }
    count_lines(log);
    return LOG_EVENT;
}

bool log_file_release(struct log_file *log)
{
    if (!log_splitter_release(log->splitter, &log->event))
        return false;
    count_lines(log);
    return true;
}

void log_file_date(struct log_file *log, struct stamp stamp)
{
    log->time = log_clock_advance(&log->clock, &stamp, span_of(""), log->written);
    log->dated |= log->time.stamped;
}

bool log_file_each(const char *path, const char *encoding,
                   bool (*take)(struct log_file *log, void *context), void *context,
                   struct status *status)
{
    struct log_file log;
    enum log_step step = log_file_open(&log, path, encoding, status) ? LOG_WAITS : LOG_FAILED;
    while (step != LOG_FAILED && step != LOG_ENDED) {
        step = log_file_next(&log, status);
        if (step == LOG_WAITS)
            poll(&(struct pollfd){log.input.fd, POLLIN, 0}, 1, -1);
        else if (step == LOG_EVENT && !take(&log, context))
            step = LOG_ENDED;
    }
    log_file_close(&log);
    return step == LOG_ENDED;
}
