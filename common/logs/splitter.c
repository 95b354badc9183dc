#include "common/logs/splitter.h"

#include "common/logs/clean.h"
#include "common/logs/keywords.h"
#include "common/logs/trace.h"
#include "common/text/charset.h"

struct draft {
    byte_array text, clean, exception;
    size_t first_size; // of its first line in `text`
    bool cleaned;      // that line is not clean as it stands, but is in `clean`
    uint32_t line, lines;
    enum trace trace;
};

struct log_splitter {
    byte_array partial; // a line whose end has not come
    bool after_cr;
    uint32_t lines;
    // The event that is being built, and the last one given out. They swap places.
    struct draft drafts[2];
    unsigned current;
    bool released; // the current one has been given out already
    byte_array scratch;
};

struct log_splitter *log_splitter_new(void)
{
    return NEW(struct log_splitter);
}

void log_splitter_free(struct log_splitter *splitter)
{
    if (!splitter)
        return;
    for (size_t i = 0; i < COUNT_OF(splitter->drafts); i++) {
        ARRAY_FREE(splitter->drafts[i].text);
        ARRAY_FREE(splitter->drafts[i].clean);
        ARRAY_FREE(splitter->drafts[i].exception);
    }
    ARRAY_FREE(splitter->partial);
    ARRAY_FREE(splitter->scratch);
    free(splitter);
}

static void append_bounded(byte_array *bytes, struct span more)
{
    more.size = MIN(more.size, MOST_EVENT_BYTES - bytes->count);
    bytes_append(bytes, more);
}

static struct span draft_head(const struct draft *draft)
{
    return draft->cleaned ? bytes_span(&draft->clean)
                          : (struct span){draft->text.items, draft->first_size};
}

static void draft_begin(struct draft *draft, struct span line, struct span clean, uint32_t number)
{
    draft->text.count = draft->clean.count = draft->exception.count = 0;
    bytes_append(&draft->text, line);
    draft->first_size = line.size;
    draft->cleaned = clean.data != line.data;
    if (draft->cleaned)
        bytes_append(&draft->clean, clean);
    draft->line = number;
    draft->lines = 1;
    draft->trace = trace_begun(clean);
}

static bool draft_extend(struct draft *draft, struct span line, struct span clean)
{
    struct continuation next =
        trace_follow(draft_head(draft), draft->trace, draft->exception.count > 0, clean);
    if (!next.continues)
        return false;
    append_bounded(&draft->text, span_of("\n"));
    append_bounded(&draft->text, line);
    draft->lines++;
    draft->trace = next.trace;
    if (!draft->exception.count)
        bytes_append(&draft->exception, next.exception);
    return true;
}

bool log_splitter_waits(const struct log_splitter *splitter)
{
    return splitter->drafts[splitter->current].text.count && !splitter->released;
}

bool log_splitter_release(struct log_splitter *splitter, struct log_event *event)
{
    if (!log_splitter_waits(splitter))
        return false;
    const struct draft *draft = &splitter->drafts[splitter->current];
    *event = (struct log_event){bytes_span(&draft->text), draft_head(draft),
                                bytes_span(&draft->exception), draft->lines, draft->line};
    splitter->released = true;
    return true;
}

static bool is_blank(struct span line)
{
    size_t at = 0;
    while (at < line.size && (line.data[at] == ' ' || line.data[at] == '\t'))
        at++;
    return at == line.size;
}

// Returns whether the line completes an event.
static bool take_line(struct log_splitter *splitter, struct span line, struct log_event *event)
{
    splitter->lines++;
    line = text_skip_mark(line);
    struct span clean = line_clean(line, &splitter->scratch);
    struct draft *draft = &splitter->drafts[splitter->current];
    // Only a trace that was under way outlasts its event's release. One that starts later is news.
    bool open = draft->text.count && (!splitter->released || draft->trace);
    if (is_blank(clean) || (open && draft_extend(draft, line, clean)))
        return false;
    bool complete = log_splitter_release(splitter, event);
    splitter->current ^= 1;
    splitter->released = false;
    draft_begin(&splitter->drafts[splitter->current], line, clean, splitter->lines);
    return complete;
}

// The size of the first line, or of all the text. It looks a stretch at a time, so that a file with
// only one kind of line end is not searched to its end for the other.
static size_t line_size(struct span text)
{
    for (size_t at = 0; at < text.size; at += 1024) {
        struct span stretch = span_slice(text, at, 1024);
        const char *lf = memchr(stretch.data, '\n', stretch.size);
        const char *cr =
            memchr(stretch.data, '\r', lf ? (size_t)(lf - stretch.data) : stretch.size);
        if (cr || lf)
            return (size_t)((cr ? cr : lf) - text.data);
    }
    return text.size;
}

static bool take_partial(struct log_splitter *splitter, struct log_event *event)
{
    struct span line = bytes_span(&splitter->partial);
    splitter->partial.count = 0;
    return take_line(splitter, line, event);
}

bool log_splitter_next(struct log_splitter *splitter, struct span *text, struct log_event *event)
{
    while (text->size) {
        bool second_half = splitter->after_cr && *text->data == '\n';
        size_t size = second_half ? 0 : line_size(*text);
        struct span line = {text->data, MIN(size, MOST_EVENT_BYTES)};
        bool ended = size < text->size;
        splitter->after_cr = char_at(*text, size) == '\r';
        *text = span_slice(*text, size + 1, text->size);
        if (!ended || splitter->partial.count)
            append_bounded(&splitter->partial, line);
        if (ended && !second_half &&
            (splitter->partial.count ? take_partial(splitter, event)
                                     : take_line(splitter, line, event)))
            return true;
    }
    return false;
}

bool log_splitter_finish(struct log_splitter *splitter, struct log_event *event)
{
    if ((splitter->partial.count && take_partial(splitter, event)) ||
        log_splitter_release(splitter, event))
        return true;
    splitter->drafts[splitter->current].text.count = 0;
    splitter->after_cr = false;
    return false;
}

static bool drop_if_holding(byte_array *bytes, struct span secret)
{
    bool holds = memmem(bytes_span(bytes).data, bytes->count, secret.data, secret.size);
    bytes->count = holds ? 0 : bytes->count;
    return holds;
}

void log_splitter_forget(struct log_splitter *splitter, struct span secret)
{
    struct draft *draft = &splitter->drafts[splitter->current];
    drop_if_holding(&splitter->partial, secret);
    if (drop_if_holding(&draft->text, secret))
        draft->exception.count = 0;
}

size_t log_splitter_bytes(const struct log_splitter *splitter)
{
    size_t bytes = sizeof *splitter + splitter->partial.capacity + splitter->scratch.capacity;
    for (size_t i = 0; i < COUNT_OF(splitter->drafts); i++)
        bytes += splitter->drafts[i].text.capacity + splitter->drafts[i].clean.capacity;
    return bytes;
}

void log_splitter_save(const struct log_splitter *splitter, struct writer *writer)
{
    const struct draft *draft = &splitter->drafts[splitter->current];
    write_span(writer, bytes_span(&splitter->partial));
    write_uint(writer, splitter->after_cr);
    write_uint(writer, splitter->lines);
    write_uint(writer, splitter->released);
    write_span(writer, bytes_span(&draft->text));
    write_span(writer, bytes_span(&draft->exception));
    write_uint(writer, draft->line);
    write_uint(writer, draft->lines);
    write_uint(writer, draft->trace);
}

static struct span read_bounded(struct reader *reader, size_t most)
{
    struct span text = read_span(reader);
    return reader_require(reader, text.size <= most) ? text : span_of("");
}

struct log_splitter *log_splitter_load(struct reader *reader)
{
    struct log_splitter *splitter = log_splitter_new();
    bytes_append(&splitter->partial, read_bounded(reader, MOST_EVENT_BYTES));
    splitter->after_cr = read_bool(reader);
    splitter->lines = read_below(reader, UINT64_MAX);
    splitter->released = read_bool(reader);
    struct span text = read_bounded(reader, MOST_EVENT_BYTES), line = {text.data, line_size(text)};
    struct draft *draft = splitter->drafts;
    draft_begin(draft, line, line_clean(line, &splitter->scratch), 0);
    bytes_append(&draft->text, span_slice(text, line.size, text.size));
    bytes_append(&draft->exception, read_bounded(reader, LONGEST_EXCEPTION));
    draft->line = read_below(reader, UINT64_MAX);
    draft->lines = read_below(reader, UINT64_MAX);
    draft->trace = read_below(reader, TRACE_KINDS);
    return splitter;
}
