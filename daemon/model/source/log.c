// The source for logs: lines become events, and an event's symbol is its template.
#include "common/text/charset.h"
#include "daemon/model/source/templates.h"

struct log_input {
    struct templates *templates;
    struct log_splitter *splitter;
    bool begun; // it has had text
};

// Each line may be an event of a new kind that ends its sequence.
static struct amount estimate(const void *state, struct span text, bool closely)
{
    (void)state;
    size_t lines = (closely ? text_count_lines(text, 0) : text.size / 2) + 1;
    return (struct amount){2 * lines + 2, lines + 1, text.size};
}

static void *open_input(void *templates)
{
    struct log_input *input = NEW(struct log_input);
    *input = (struct log_input){templates, log_splitter_new(), false};
    return input;
}

static struct log_splitter *splitter_of(const void *input)
{
    return ((const struct log_input *)input)->splitter;
}

static void close_input(void *input)
{
    log_splitter_free(splitter_of(input));
    free(input);
}

static bool check(const void *input, size_t erase, struct span text, bool last,
                  struct status *status)
{
    (void)erase, (void)last;
    return ((const struct log_input *)input)->begun || charset_check_start(text, 1, status);
}

static bool next_lines(struct log_splitter *splitter, struct scan *scan, struct log_event *lines)
{
    switch (scan->mode) {
    case SCAN_TEXT:
        return log_splitter_next(splitter, &scan->text, lines);
    case SCAN_FLUSH:
        return log_splitter_finish(splitter, lines);
    case SCAN_RELEASE:
        return log_splitter_release(splitter, lines);
    default:
        return false;
    }
}

// A pattern is tried first on what the program itself wrote.
static bool matches(struct pattern *pattern, const struct log_event *lines, struct span *group)
{
    return pattern && (pattern_match(pattern, log_event_content(lines), group) ||
                       (lines->wrapper && pattern_match(pattern, lines->head, group)));
}

static bool next(void *state, struct scan *scan)
{
    struct log_input *input = state;
    struct templates *templates = input->templates;
    input->begun |= scan->text.size > 0;
    struct log_event lines;
    struct log_record record;
    if (!next_lines(input->splitter, scan, &lines))
        return false;
    struct event *event = &scan->event;
    event->id = templates_read(templates, &lines, scan->learn, &record);
    event->text = lines.text;
    event->lines = lines.lines;
    event->key = record.key;
    event->host = record.host;
    event->program = record.program;
    event->stamp = record.stamp;
    event->trouble = record.trouble;
    event->values = record.values;
    event->level = record.level;
    event->process = templates_process(templates, &record, scan->learn);
    if (!event->key.size)
        matches(templates->key, &lines, &event->key);
    event->last = matches(templates->end, &lines, &(struct span){0});
    scan->list.tokens.count = 0;
    ARRAY_PUSH(scan->list.tokens,
               (struct token){record.name.data, (uint32_t)record.name.size, lines.line});
    return true;
}

static bool waits(const void *input)
{
    return log_splitter_waits(splitter_of(input));
}

static bool forget(void *input, struct span secret)
{
    log_splitter_forget(splitter_of(input), secret);
    return true;
}

static size_t input_bytes(const void *input)
{
    return sizeof(struct log_input) + log_splitter_bytes(splitter_of(input));
}

static void save_input(const void *input, struct writer *writer)
{
    log_splitter_save(splitter_of(input), writer);
}

static void load_input(void *state, struct reader *reader)
{
    struct log_input *input = state;
    log_splitter_free(input->splitter);
    input->splitter = log_splitter_load(reader);
    input->begun = true;
}

const struct source_ops log_source = {
    .part = {"log", 2, .free = templates_free, .prune = templates_prune, .bytes = templates_bytes,
             .save = templates_save, .load = templates_load, .forget = templates_forget},
    .keyed = true,
    .uses_model = true,
    .lasting_numbers = true,
    .create = templates_new,
    .estimate = estimate,
    .describe = templates_describe,
    .list = templates_list,
    .match = templates_match,
    .open = open_input,
    .close = close_input,
    .check = check,
    .next = next,
    .waits = waits,
    .forget = forget,
    .input_bytes = input_bytes,
    .save_input = save_input,
    .load_input = load_input,
};
