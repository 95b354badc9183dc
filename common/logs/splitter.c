#include "common/logs/splitter.h"

#include "common/logs/draft.h"
#include "common/logs/keywords.h"
#include "common/logs/unbatch.h"
#include "common/text/charset.h"

// An event waits for more lines only until this many others have begun.
enum { MOST_DRAFTS = 16 };

struct log_splitter {
    byte_array partial; // a line whose end has not come
    bool seen_lf;
    uint32_t lines;                        // that have ended
    uint32_t cr_lines;                     // of those, the ones before the first LF that a CR ended
    struct draft *drafts[MOST_DRAFTS + 1]; // the oldest first
    size_t count;
    struct draft *spare; // the last one to be removed
    struct line line;
    struct unbatcher unbatcher;
    byte_array record;
};

struct log_splitter *log_splitter_new(void)
{
    return NEW(struct log_splitter);
}

void log_splitter_free(struct log_splitter *splitter)
{
    if (!splitter)
        return;
    for (size_t i = 0; i < splitter->count; i++)
        draft_free(splitter->drafts[i]);
    draft_free(splitter->spare);
    line_free(&splitter->line);
    ARRAY_FREE(splitter->partial);
    ARRAY_FREE(splitter->record);
    free(splitter);
}

static struct draft *add_draft(struct log_splitter *splitter)
{
    struct draft *draft = splitter->spare ? splitter->spare : NEW(struct draft);
    splitter->spare = NULL;
    return splitter->drafts[splitter->count++] = draft;
}

static void remove_draft(struct log_splitter *splitter, size_t at)
{
    if (splitter->spare)
        draft_free(splitter->spare);
    splitter->spare = splitter->drafts[at];
    if (--splitter->count == 1)
        splitter->drafts[0] = splitter->drafts[!at];
    else
        memmove(splitter->drafts + at, splitter->drafts + at + 1,
                (splitter->count - at) * sizeof(struct draft *));
}

static bool give(struct draft *draft, struct log_event *event)
{
    draft->wrapper.content = bytes_span(&draft->content);
    *event = (struct log_event){.text = bytes_span(&draft->text),
                                .head = draft_head(draft),
                                .wrapper = draft->wrapped ? &draft->wrapper : NULL,
                                .rest = bytes_span(&draft->rest),
                                .exception = bytes_span(&draft->exception),
                                .traced = draft->trace != TRACE_NONE,
                                .lines = draft->lines,
                                .line = draft->line};
    return draft->released = true;
}

// Gives the first event that has not been given, if it is complete.
static bool give_complete(struct log_splitter *splitter, struct log_event *event)
{
    for (size_t at = 0; at < splitter->count;) {
        struct draft *draft = splitter->drafts[at];
        if (draft->complete || splitter->count > MOST_DRAFTS) {
            remove_draft(splitter, at);
            if (!draft->released)
                return give(draft, event);
        } else if (!draft->released) {
            return false;
        } else {
            at++;
        }
    }
    return false;
}

static struct draft *first_waiting(const struct log_splitter *splitter)
{
    for (size_t at = 0; at < splitter->count; at++)
        if (!splitter->drafts[at]->released)
            return splitter->drafts[at];
    return NULL;
}

bool log_splitter_waits(const struct log_splitter *splitter)
{
    return first_waiting(splitter);
}

bool log_splitter_release(struct log_splitter *splitter, struct log_event *event)
{
    struct draft *draft = first_waiting(splitter);
    return draft && give(draft, event);
}

static struct draft *open_draft_of(const struct log_splitter *splitter, uint64_t writer)
{
    for (size_t at = splitter->count; at--;)
        if (splitter->drafts[at]->writer == writer && !splitter->drafts[at]->complete)
            return splitter->drafts[at];
    return NULL;
}

static void take_line(struct log_splitter *splitter, struct span raw, uint32_t number)
{
    struct line *line = &splitter->line;
    line_read(line, text_skip_mark(raw));
    struct draft *draft = open_draft_of(splitter, line->writer);
    bool blank = is_blank(line->content);
    if ((draft && (!blank || draft->partial) && draft_extend(draft, line)) || blank)
        return;
    if (draft)
        draft->complete = true;
    draft_begin(add_draft(splitter), line, number);
}

// Counts lines as `sed` does, and returns the number of the one that holds `line`. A lone CR, as in
// a progress bar, ends an event but not a line; unless no LF has come yet, and the file may have
// none.
static uint32_t count_line(struct log_splitter *splitter, struct span line, char end)
{
    if (end == '\n' && !splitter->seen_lf) {
        splitter->seen_lf = true;
        splitter->lines -= splitter->cr_lines;
        splitter->cr_lines = 0;
    }
    uint32_t number = splitter->lines + 1;
    bool by_cr = end == '\r' && !splitter->seen_lf && !span_has(line, '%');
    splitter->lines += end != '\r' || by_cr;
    splitter->cr_lines += by_cr;
    return number;
}

static void end_line(struct log_splitter *splitter, struct span line, char end)
{
    if (splitter->partial.count) {
        append_bounded(&splitter->partial, line);
        line = bytes_span(&splitter->partial);
        splitter->partial.count = 0;
    }
    take_line(splitter, line, count_line(splitter, line, end));
}

// Takes text up to the end of a record or of the line, if that is a batch of records.
static bool take_from_batch(struct log_splitter *splitter, struct span *text)
{
    if ((!splitter->partial.count && !is_one_of(*text->data, "{[")) ||
        !unbatch_applies(&splitter->unbatcher, bytes_span(&splitter->partial), *text))
        return false;
    if (unbatch_next(&splitter->unbatcher, &splitter->partial, text, &splitter->record))
        take_line(splitter, bytes_span(&splitter->record), splitter->lines + 1);
    return true;
}

bool log_splitter_next(struct log_splitter *splitter, struct span *text, struct log_event *event)
{
    while (!give_complete(splitter, event)) {
        if (!text->size)
            return false;
        if (take_from_batch(splitter, text))
            continue;
        size_t size = text_line_size(*text);
        struct span line = {text->data, MIN(size, MOST_EVENT_BYTES)};
        char end = char_at(*text, size);
        *text = span_slice(*text, size + 1, text->size);
        if (end)
            end_line(splitter, line, end);
        else
            append_bounded(&splitter->partial, line);
    }
    return true;
}

bool log_splitter_finish(struct log_splitter *splitter, struct log_event *event)
{
    if (give_complete(splitter, event))
        return true;
    if (splitter->partial.count)
        end_line(splitter, span_of(""), 0);
    if (give_complete(splitter, event) || log_splitter_release(splitter, event))
        return true;
    while (splitter->count)
        remove_draft(splitter, 0);
    splitter->cr_lines = 0;
    splitter->unbatcher = (struct unbatcher){0};
    return false;
}

void log_splitter_forget(struct log_splitter *splitter, struct span secret)
{
    if (span_contains(bytes_span(&splitter->partial), secret)) {
        splitter->partial.count = 0;
        splitter->unbatcher = (struct unbatcher){0};
    }
    for (size_t at = splitter->count; at--;) {
        const struct draft *draft = splitter->drafts[at];
        if (span_contains(bytes_span(&draft->text), secret) ||
            span_contains(bytes_span(&draft->rest), secret) ||
            (draft->wrapped && span_contains(bytes_span(&draft->content), secret)))
            remove_draft(splitter, at);
    }
}

size_t log_splitter_bytes(const struct log_splitter *splitter)
{
    size_t bytes = sizeof *splitter + splitter->partial.capacity + splitter->record.capacity;
    for (size_t i = 0; i < COUNT_OF(splitter->line.storage); i++)
        bytes += splitter->line.storage[i].capacity;
    for (size_t i = 0; i < splitter->count; i++)
        bytes += draft_bytes(splitter->drafts[i]);
    return bytes + (splitter->spare ? draft_bytes(splitter->spare) : 0);
}

void log_splitter_save(const struct log_splitter *splitter, struct writer *writer)
{
    write_section(writer, "splitter", 2);
    write_span(writer, bytes_span(&splitter->partial));
    write_uint(writer, splitter->seen_lf);
    write_uint(writer, splitter->lines);
    write_uint(writer, splitter->cr_lines);
    unbatch_save(&splitter->unbatcher, writer);
    write_uint(writer, splitter->count);
    for (size_t i = 0; i < splitter->count; i++)
        draft_save(splitter->drafts[i], writer);
}

struct log_splitter *log_splitter_load(struct reader *reader)
{
    unsigned version = read_section(reader, "splitter", 2);
    struct log_splitter *splitter = log_splitter_new();
    struct span partial = read_span(reader);
    if (reader_require(reader, partial.size <= MOST_EVENT_BYTES))
        bytes_append(&splitter->partial, partial);
    // Version 1 says instead whether the last byte was a CR, whose line it had counted already.
    bool flag = read_bool(reader);
    splitter->seen_lf = version == 1 || flag;
    splitter->lines = read_below(reader, UINT64_MAX) - (version == 1 && flag);
    if (version > 1) {
        splitter->cr_lines = read_below(reader, UINT64_MAX);
        splitter->unbatcher = unbatch_load(reader);
    }
    for (size_t left = version > 1 ? read_below(reader, MOST_DRAFTS + 2) : 1; left; left--) {
        struct draft *draft = add_draft(splitter);
        draft_load(draft, reader, version);
        if (!draft->text.count)
            remove_draft(splitter, splitter->count - 1);
    }
    return splitter;
}
