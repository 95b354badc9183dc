#include "common/logs/wrapper.h"

#include "common/logs/field_scan.h"
#include "common/logs/keywords.h"

enum { LONGEST_PREFIX = 200 };

static bool is(struct span text, const char *literal)
{
    return span_equal(text, span_of(literal));
}

// ---- Prefixes. Each takes its own off `wrapper->content`.

// "web-1  | "
static bool peel_compose(struct wrapper *wrapper)
{
    struct span line = wrapper->content;
    size_t size = 0;
    for (char c; is_lower(c = char_at(line, size)) ||
                 (size && (is_digit(c) || is_upper(c) || is_one_of(c, "-_.")));)
        size++;
    size_t bar = size;
    while (char_at(line, bar) == ' ')
        bar++;
    if (!size || bar == size || char_at(line, bar) != '|' ||
        (bar + 1 < line.size && line.data[bar + 1] != ' ') || word_level(span_slice(line, 0, size)))
        return false;
    wrapper->program = span_slice(line, 0, size);
    wrapper->content = span_slice(line, bar + 2, line.size);
    return true;
}

// "[pod/web-7d9f/nginx] "
static bool peel_kubectl(struct wrapper *wrapper)
{
    struct span line = wrapper->content;
    if (!span_take_prefix(&line, "[pod/"))
        return false;
    const char *end = memchr(line.data, ']', MIN(line.size, LONGEST_PREFIX));
    const char *slash = end ? memchr(line.data, '/', (size_t)(end - line.data)) : NULL;
    if (!slash)
        return false;
    wrapper->host = (struct span){line.data, (size_t)(slash - line.data)};
    wrapper->program = (struct span){slash + 1, (size_t)(end - slash - 1)};
    wrapper->content = span_slice(line, (size_t)(end - line.data) + 2, line.size);
    return true;
}

// CRI's "TIME stdout F ", or the time in nanoseconds alone, as `--timestamps` adds it.
static bool peel_time(struct wrapper *wrapper)
{
    enum {
        SHORTEST = sizeof "2027-01-02T08:00:00Z" - 1,
        NANOSECONDS = SHORTEST + 10,
        LONGEST = 40
    };
    struct span line = wrapper->content;
    if (line.size <= SHORTEST || line.data[10] != 'T' || line.data[4] != '-')
        return false;
    const char *space = memchr(line.data, ' ', MIN(line.size, LONGEST));
    size_t size = space ? (size_t)(space - line.data) : line.size;
    struct span rest = span_slice(line, size + 1, line.size), tag = rest;
    bool error = span_take_prefix(&tag, "stderr ");
    bool cri = (error || span_take_prefix(&tag, "stdout ")) && is_one_of(char_at(tag, 0), "FP") &&
               (tag.size == 1 || tag.data[1] == ' ');
    if (!cri && (size != NANOSECONDS || line.data[size - 1] != 'Z'))
        return false;
    wrapper->stamp = stamp_find((struct span){line.data, size});
    wrapper->standard_error = cri && error;
    wrapper->partial = cri && *tag.data == 'P';
    wrapper->content = cri ? span_slice(tag, 2, tag.size) : rest;
    return true;
}

// ---- Objects

struct unwrapping {
    struct wrapper *wrapper;
    byte_array *content;
    struct span container, identifier, command;
    bool has_content, has_stream, has_others;
};

// The journal writes text that is not printable as an array of bytes.
static void append_content(const struct field *field, byte_array *content)
{
    if (field->quoted || char_at(field->value, 0) != '[') {
        field_append(field, content);
        return;
    }
    unsigned byte = 0;
    for (size_t at = 0; at < field->value.size; at++) {
        char c = field->value.data[at];
        if (c == ',' || c == ']')
            ARRAY_PUSH(*content, (char)byte);
        byte = is_digit(c) ? 10 * byte + (unsigned)(c - '0') : c == ' ' ? byte : 0;
    }
}

static void visit_docker(void *context, const struct field *field)
{
    struct unwrapping *found = context;
    struct span name = field->names[0];
    if (is(name, "log") && field->depth == 1) {
        field_append(field, found->content);
        found->has_content = true;
    } else if (is(name, "stream")) {
        found->has_stream = true;
        found->wrapper->standard_error = is(field->value, "stderr");
    } else if (is(name, "time")) {
        found->wrapper->stamp = stamp_find(field->value);
    } else {
        found->has_others |= !is(name, "attrs");
    }
    if (is(field_name(field), "container_name") || is(field_name(field), "tag"))
        found->container = field->value;
}

static void visit_journal(void *context, const struct field *field)
{
    struct unwrapping *found = context;
    struct wrapper *wrapper = found->wrapper;
    struct span name = field->names[0], value = field->value;
    if (is(name, "MESSAGE")) {
        append_content(field, found->content);
        found->has_content = true;
    } else if (is(name, "__REALTIME_TIMESTAMP")) {
        wrapper->stamp = stamp_find(value);
    } else if (is(name, "_HOSTNAME")) {
        wrapper->host = value;
    } else if (is(name, "_PID")) {
        wrapper->process = value;
    } else if (is(name, "PRIORITY")) {
        wrapper->level = level_of_field(value);
    } else if (is(name, "CONTAINER_PARTIAL_MESSAGE")) {
        wrapper->partial = is(value, "true");
    } else if (is(name, "CONTAINER_NAME")) {
        found->container = value;
    } else if (is(name, "SYSLOG_IDENTIFIER")) {
        found->identifier = value;
    } else if (is(name, "_COMM")) {
        found->command = value;
    }
}

static bool has_journal_message(struct span line)
{
    for (const char *at = line.data, *end = at + line.size;
         (at = memchr(at, 'G', (size_t)(end - at))); at++)
        if (at - line.data > 6 && end - at > 2 && memcmp(at - 6, "\"MESSAGE\"", 9) == 0)
            return true;
    return false;
}

static bool peel_object(struct span line, struct wrapper *wrapper, byte_array *storage)
{
    struct unwrapping found = {.wrapper = wrapper, .content = storage};
    bool docker = span_starts_with(line, span_of("{\"log\""));
    storage->count = 0;
    if ((!docker && !has_journal_message(line)) ||
        !json_scan(line, docker ? visit_docker : visit_journal, &found) || !found.has_content ||
        (docker && !found.has_stream))
        return false;
    wrapper->json = true;
    wrapper->content = bytes_span(storage);
    wrapper->program = found.container.size    ? found.container
                       : found.identifier.size ? found.identifier
                                               : found.command;
    // Docker ends each whole line, but a collector that adds fields may have trimmed that off.
    wrapper->partial |= docker && !found.has_others && !span_ends_with(wrapper->content, "\n");
    if (found.container.size) // its priority says only that it wrote to standard error
        wrapper->level = LEVEL_NONE;
    return true;
}

bool wrapper_peel(struct span line, struct wrapper *wrapper, byte_array *storage)
{
    char first = char_at(line, 0);
    if (first != '{' && first != '[' && !is_lower(first) && char_at(line, 10) != 'T')
        return false;
    *wrapper = (struct wrapper){.content = line};
    if (first == '{')
        return peel_object(line, wrapper, storage);
    bool prefixed = peel_compose(wrapper) || peel_kubectl(wrapper);
    return peel_time(wrapper) || prefixed;
}
