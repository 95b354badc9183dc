#include "client/cli/logs/merged_logs.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/logs/line_origins.h"
#include "client/cli/logs/log_file.h"
#include "client/cli/logs/waiter.h"
#include "common/base/heap.h"
#include "common/text/charset.h"

enum { READ_BYTES = 64 << 10 };
// An event is taken to be whole once its log has been idle for this many ticks.
enum { IDLE_TICKS = 2 };
// Ticks between looks at the folders, and until a log that was removed from one is given up.
enum { LOOK_TICKS = 5, REMOVED_TICKS = 600 };

struct member {
    struct log_file log;
    size_t number;
    int64_t instant, first_instant; // of the event at hand and of the first; least if undated
    uint64_t end;                   // the last line of its file that was written
    unsigned rotations;             // of its log, by then
    unsigned idle_ticks;
    bool caught_up; // it has waited before
    bool closed;
};

struct merged_logs {
    struct input_source source; // first, so that each can be cast to the other
    struct merge_options options;
    struct log_paths logs;
    ARRAY(struct member *) members; // one for each of those
    ARRAY(struct member *) ready;   // a heap of those with an event at hand
    ARRAY(struct member *) waiting; // the others that have not ended
    struct log_parser *parser;
    struct line_origins origins;
    uint64_t lines; // of the files, up to the events that were written
    struct waiter waiter;
    unsigned ticks;
    bool early, blocked;
};

// Where a rotation fell within a second, the older file goes first.
static bool comes_first(const void *one, const void *other)
{
    const struct member *a = *(struct member *const *)one, *b = *(struct member *const *)other;
    if (a->instant != b->instant)
        return a->instant < b->instant;
    return a->first_instant != b->first_instant ? a->first_instant < b->first_instant
                                                : a->number < b->number;
}

static const struct heap_type by_time = {sizeof(struct member *), comes_first, NULL};

static void add_ready(struct merged_logs *merged, struct member *member)
{
    struct log_file *log = &member->log;
    bool was_dated = log->dated;
    log_file_date(log, log_parser_stamp(merged->parser, &log->event));
    if (log->dated && merged->options.has_until &&
        log_time_since(log->time, merged->options.until) >= 0)
        return;
    member->instant = log->dated ? log_time_instant(log->time) : INT64_MIN;
    if (!was_dated)
        member->first_instant = member->instant;
    member->idle_ticks = 0;
    ARRAY_RESERVE(merged->ready, 1);
    heap_sift_up(by_time, merged->ready.items, merged->ready.count++, &member);
}

static struct member *take_earliest(struct merged_logs *merged)
{
    struct member *earliest = merged->ready.items[0];
    struct member *last = merged->ready.items[--merged->ready.count];
    heap_sift_down(by_time, merged->ready.items, merged->ready.count, 0, &last);
    return earliest;
}

// A file's last event, as it stood at the start, must take its place among the other logs' events.
static bool has_waited_enough(const struct member *member)
{
    return member->idle_ticks >= IDLE_TICKS || (member->log.follows && !member->caught_up);
}

static bool end_member(struct merged_logs *merged, const struct log_file *log,
                       struct input_file *input, struct status *status)
{
    if (log->dated || !log->line)
        return true;
    input->ended = true;
    return !(merged->options.has_since || merged->options.has_until) ||
           FAIL(status, BAD_REQUEST, "%s has no time stamps, which --since and --until need",
                log->input.name);
}

static bool advance(struct merged_logs *merged, struct member *member, struct input_file *input,
                    struct status *status)
{
    enum log_step step = log_file_next(&member->log, status);
    if (step == LOG_EVENT ||
        (step == LOG_WAITS && has_waited_enough(member) && log_file_release(&member->log))) {
        add_ready(merged, member);
    } else if (step == LOG_WAITS) {
        member->caught_up = true;
        ARRAY_PUSH(merged->waiting, member);
        waiter_add(&merged->waiter, member->log.input.fd);
    }
    return step == LOG_ENDED ? end_member(merged, &member->log, input, status) : step != LOG_FAILED;
}

// An older part of another log is not followed, or it would bring that log's lines a second time.
static bool is_followed(const struct log_paths *logs, const char *path)
{
    ARRAY_EACH (other, logs->paths)
        if (rotation_names_older(path, *other))
            return false;
    return strcmp(path, "-") != 0 && input_can_reread(path);
}

static void close_member(struct member *member)
{
    if (!member->closed)
        log_file_close(&member->log);
    member->closed = true;
}

static bool add_member(struct merged_logs *merged, const char *path, bool follows,
                       struct status *status)
{
    struct member *member = NEW(struct member);
    member->number = merged->members.count;
    ARRAY_PUSH(merged->members, member);
    log_paths_add_one(&merged->logs, path);
    if (!log_file_open(&member->log, merged->logs.paths.items[member->number],
                       merged->options.encoding, status)) {
        close_member(member);
        return false;
    }
    member->log.follows = follows;
    ARRAY_PUSH(merged->waiting, member);
    return true;
}

static bool is_member(const struct merged_logs *merged, const char *path)
{
    ARRAY_EACH (member, merged->members)
        if (!(*member)->closed && strcmp((*member)->log.input.name, path) == 0)
            return true;
    return false;
}

static void add_new_logs(struct merged_logs *merged)
{
    struct log_paths found = {0};
    struct status cause;
    folder_watch_look(merged->options.folders, &found);
    ARRAY_EACH (path, found.paths)
        if (!is_member(merged, *path) && is_followed(&merged->logs, *path) &&
            !add_member(merged, *path, true, &cause))
            output_note(merged->options.folders->out, "%s; it is left out", cause.message);
    log_paths_free(&found);
}

// Where each day has a file of its own, holding on to the old ones would fill the disk.
static bool is_given_up(const struct merged_logs *merged, const struct member *member)
{
    const struct input_file *input = &member->log.input;
    struct stat file;
    return member->idle_ticks >= REMOVED_TICKS && merged->options.folders &&
           folder_watch_covers(merged->options.folders, input->name) &&
           fstat(input->fd, &file) == 0 && !file.st_nlink &&
           (uint64_t)file.st_size <= input->offset && access(input->name, F_OK) != 0;
}

static bool retry_waiting(struct merged_logs *merged, struct input_file *input,
                          struct status *status)
{
    bool ticked =
        (merged->waiting.count || merged->options.folders) && waiter_ticked(&merged->waiter);
    if (ticked && merged->options.folders && ++merged->ticks % LOOK_TICKS == 0)
        add_new_logs(merged);
    size_t count = merged->waiting.count;
    for (size_t i = 0; i < count; i++) {
        struct member *member = merged->waiting.items[i];
        member->idle_ticks += ticked;
        if (is_given_up(merged, member))
            close_member(member);
        else if (!advance(merged, member, input, status))
            return false;
    }
    ARRAY_DROP(merged->waiting, count);
    return true;
}

// The merged text has no blank lines, and a line for each step of a progress bar.
static void count_lines(struct merged_logs *merged, struct member *member, uint64_t count)
{
    uint64_t end = member->log.line + count - 1;
    if (member->rotations != member->log.rotations)
        member->end = 0;
    merged->lines += end - MIN(member->end, end);
    member->rotations = member->log.rotations;
    member->end = MAX(member->end, end);
}

static void write_event(struct merged_logs *merged, struct member *member, byte_array *text)
{
    const struct log_file *log = &member->log;
    uint64_t count = text_count_lines(log->event.text, 0) + 1;
    count_lines(merged, member, count);
    bytes_append(text, log->event.text);
    ARRAY_PUSH(*text, '\n');
    line_origins_add(&merged->origins, (struct line_origin){member->number, log->line}, count);
}

// Unless the logs are followed, one that waits may hold the earliest event.
static bool can_go_on(const struct merged_logs *merged)
{
    return merged->ready.count && (merged->options.follow || !merged->waiting.count);
}

static bool has_ended(const struct merged_logs *merged)
{
    return !merged->ready.count && !merged->waiting.count && !merged->options.folders;
}

static bool reaches_since(const struct merged_logs *merged)
{
    const struct log_file *next = &merged->ready.items[0]->log;
    return merged->early && next->dated && log_time_since(next->time, merged->options.since) >= 0;
}

static bool read_merged(struct input_file *input, struct status *status)
{
    struct merged_logs *merged = (struct merged_logs *)input->source;
    size_t start = input->text.count;
    bool ok = retry_waiting(merged, input, status);
    while (ok && !input->ended && can_go_on(merged) && input->text.count - start < READ_BYTES) {
        if (reaches_since(merged)) {
            if (input->text.count > start)
                break;
            merged->early = false;
        }
        struct member *member = take_earliest(merged);
        write_event(merged, member, &input->text);
        ok = advance(merged, member, input, status);
    }
    input->ended |= has_ended(merged);
    input->offset = 0;
    ARRAY_EACH (member, merged->members)
        input->offset += (*member)->log.input.offset;
    merged->blocked = !can_go_on(merged) && !input->ended;
    return ok;
}

static bool would_block(const struct input_file *input)
{
    const struct merged_logs *merged = (const struct merged_logs *)input->source;
    return merged->blocked && !waiter_ready(&merged->waiter);
}

static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct merged_logs *merged_logs_open(const struct log_paths *logs, struct merge_options options,
                                     struct status *status)
{
    struct merged_logs *merged = NEW(struct merged_logs);
    *merged = (struct merged_logs){.source = {read_merged, would_block},
                                   .options = options,
                                   .parser = log_parser_new(NULL, span_of("")),
                                   .early = options.has_since};
    allow_many_files();
    bool ok = waiter_open(&merged->waiter, status);
    ARRAY_EACH (path, logs->paths)
        ok = ok && add_member(merged, *path, options.follow && is_followed(logs, *path), status);
    if (ok && options.folders)
        add_new_logs(merged);
    if (ok)
        return merged;
    merged_logs_close(merged);
    return NULL;
}

void merged_logs_close(struct merged_logs *merged)
{
    if (!merged)
        return;
    ARRAY_EACH (member, merged->members) {
        close_member(*member);
        free(*member);
    }
    ARRAY_FREE(merged->members);
    log_paths_free(&merged->logs);
    ARRAY_FREE(merged->ready);
    ARRAY_FREE(merged->waiting);
    log_parser_free(merged->parser);
    line_origins_free(&merged->origins);
    waiter_close(&merged->waiter);
    free(merged);
}

bool merged_logs_next_part(struct merged_logs *merged, struct input_file *input)
{
    if (has_ended(merged))
        return false;
    bool several = merged->members.count > 1 || merged->options.folders;
    line_origins_free(&merged->origins);
    *input = (struct input_file){.name = several ? "the merged input"
                                                 : merged->members.items[0]->log.input.name,
                                 .fd = waiter_descriptor(&merged->waiter),
                                 .source = &merged->source};
    for (size_t i = 0; i < merged->members.count && !merged->options.follow; i++)
        input->size += merged->members.items[i]->log.input.size;
    return true;
}

uint64_t merged_logs_lines(const struct merged_logs *merged)
{
    return merged->lines;
}

bool merged_logs_early(const struct merged_logs *merged)
{
    return merged->early;
}

const char *merged_logs_locate(const struct merged_logs *merged, uint64_t *line)
{
    // The engine counts modulo 2^32.
    uint64_t count = merged->origins.count, whole = count - (uint32_t)(count - *line);
    struct line_origin origin;
    bool found = line_origins_find(&merged->origins, whole, &origin);
    *line = found ? origin.line : 0;
    return found ? merged->members.items[origin.file]->log.input.name : "";
}
