#include "common/logs/draft.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/clean.h"
#include "common/logs/keywords.h"

static uint64_t hash_more(uint64_t hash, struct span text)
{
    return text.size ? XXH3_64bits_withSeed(text.data, text.size, hash) : hash;
}

void line_read(struct line *line, struct span raw)
{
    line->raw = raw;
    line->content = line->clean = line_clean(raw, &line->storage[0]);
    line->wrapped = wrapper_peel(line->clean, &line->wrapper, &line->storage[1]);
    line->writer = line->more.size = 0;
    if (!line->wrapped)
        return;
    const struct wrapper *wrapper = &line->wrapper;
    line->writer = hash_more(hash_more(wrapper->standard_error, wrapper->host), wrapper->program);
    line->writer = hash_more(line->writer, wrapper->process);
    line->content = line->more = wrapper->content;
    if (!wrapper->json) {
        line->more.size = 0;
        return;
    }
    do // a message may begin with empty lines
        line->content = line_take(&line->more);
    while (line->more.size && is_blank(line->content));
    line->content = line_clean(line->content, &line->storage[2]);
}

void line_free(struct line *line)
{
    for (size_t i = 0; i < COUNT_OF(line->storage); i++)
        ARRAY_FREE(line->storage[i]);
}

void draft_free(struct draft *draft)
{
    if (!draft)
        return;
    ARRAY_FREE(draft->text);
    ARRAY_FREE(draft->rest);
    ARRAY_FREE(draft->exception);
    ARRAY_FREE(draft->clean);
    ARRAY_FREE(draft->content);
    ARRAY_FREE(draft->names);
    free(draft);
}

struct span draft_head(const struct draft *draft)
{
    return draft->cleaned ? bytes_span(&draft->clean)
                          : (struct span){draft->text.items, draft->first_size};
}

static struct span draft_content(const struct draft *draft)
{
    return draft->wrapped ? bytes_span(&draft->content) : draft_head(draft);
}

static struct continuation follow(const struct draft *draft, struct span line)
{
    return trace_follow(
        draft_content(draft),
        (struct trace_state){draft->trace, draft->exception.count > 0, draft->rest.count > 0},
        line);
}

static void add_line(struct draft *draft, struct continuation next)
{
    append_bounded(&draft->rest, span_of("\n"));
    append_bounded(&draft->rest, next.text);
    draft->trace = next.trace;
    if (!draft->exception.count)
        bytes_append(&draft->exception, next.exception);
}

// Lines that came in one wrapper are one event, whatever they look like.
static void add_wrapped_lines(struct draft *draft, struct span lines)
{
    byte_array storage = {0};
    while (lines.size) {
        struct span line = line_clean(line_take(&lines), &storage);
        if (is_blank(line))
            continue;
        struct continuation next = follow(draft, line);
        add_line(draft, next.continues
                            ? next
                            : (struct continuation){.trace = draft->trace, .text = line});
    }
    ARRAY_FREE(storage);
}

static void keep_wrapper(struct draft *draft, const struct line *line)
{
    draft->wrapper = line->wrapper;
    struct span *names[] = {&draft->wrapper.host, &draft->wrapper.program, &draft->wrapper.process};
    draft->names.count = draft->content.count = 0;
    ARRAY_RESERVE(draft->names, names[0]->size + names[1]->size + names[2]->size);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *copy = draft->names.items + draft->names.count;
        bytes_append(&draft->names, *names[i]);
        names[i]->data = copy;
    }
    append_bounded(&draft->content, line->content);
}

void draft_begin(struct draft *draft, const struct line *line, uint32_t number)
{
    draft->text.count = draft->rest.count = draft->clean.count = draft->exception.count = 0;
    bytes_append(&draft->text, line->raw);
    draft->first_size = line->raw.size;
    draft->cleaned = line->clean.data != line->raw.data;
    if (draft->cleaned)
        bytes_append(&draft->clean, line->clean);
    draft->writer = line->writer;
    draft->line = number;
    draft->lines = 1;
    draft->trace = trace_begun(line->content);
    draft->wrapped = line->wrapped;
    draft->partial = line->wrapped && line->wrapper.partial;
    draft->complete = draft->released = false;
    if (line->wrapped) {
        keep_wrapper(draft, line);
        add_wrapped_lines(draft, line->more);
    }
}

bool draft_extend(struct draft *draft, const struct line *line)
{
    // Only a trace that was under way outlasts its event's release. What else follows is news.
    if (draft->released && !draft->trace)
        return false;
    // Each item of a JSON array is an event.
    if (draft->first_size == 1 && draft->text.items[0] == '[')
        return false;
    if (draft->partial) {
        append_bounded(draft->rest.count ? &draft->rest : &draft->content, line->content);
    } else {
        struct continuation next = follow(draft, line->content);
        if (!next.continues)
            return false;
        add_line(draft, next);
    }
    add_wrapped_lines(draft, line->more);
    append_bounded(&draft->text, span_of("\n"));
    append_bounded(&draft->text, line->raw);
    draft->lines++;
    draft->partial = line->wrapped && line->wrapper.partial;
    return true;
}

size_t draft_bytes(const struct draft *draft)
{
    return sizeof *draft + draft->text.capacity + draft->rest.capacity + draft->clean.capacity +
           draft->content.capacity + draft->names.capacity;
}

void draft_save(const struct draft *draft, struct writer *writer)
{
    write_uint(writer, draft->released);
    write_span(writer, bytes_span(&draft->text));
    write_span(writer, bytes_span(&draft->exception));
    write_uint(writer, draft->line);
    write_uint(writer, draft->lines);
    write_uint(writer, draft->trace);
    write_span(writer, draft->wrapped ? bytes_span(&draft->content) : span_of(""));
    write_span(writer, bytes_span(&draft->rest));
    write_uint(writer, draft->partial);
    write_uint(writer, draft->complete);
}

static void read_into(struct reader *reader, byte_array *bytes, size_t most)
{
    struct span text = read_span(reader);
    bytes->count = 0;
    if (reader_require(reader, text.size <= most))
        bytes_append(bytes, text);
}

void draft_load(struct draft *draft, struct reader *reader, unsigned version)
{
    bool released = read_bool(reader);
    struct span text = read_span(reader), rest = text;
    if (!reader_require(reader, text.size <= MOST_EVENT_BYTES))
        text = rest = span_of("");
    struct line first = {0};
    line_read(&first, line_take(&rest));
    draft_begin(draft, &first, 0);
    bytes_append(&draft->text, span_slice(text, first.raw.size, text.size));
    line_free(&first);
    draft->released = released;
    read_into(reader, &draft->exception, LONGEST_EXCEPTION);
    draft->line = read_below(reader, UINT64_MAX);
    draft->lines = read_below(reader, UINT64_MAX);
    draft->trace = read_below(reader, TRACE_KINDS);
    if (version == 1) {
        add_wrapped_lines(draft, rest);
        return;
    }
    byte_array content = {0};
    read_into(reader, &content, MOST_EVENT_BYTES);
    if (content.count) { // otherwise the rules that stored it saw no wrapper
        draft->content.count = 0;
        bytes_append(&draft->content, bytes_span(&content));
    }
    ARRAY_FREE(content);
    read_into(reader, &draft->rest, MOST_EVENT_BYTES);
    draft->partial = read_bool(reader);
    draft->complete = read_bool(reader);
}
