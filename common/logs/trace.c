#include "common/logs/trace.h"

#include "common/base/mem.h"
#include "common/logs/keywords.h"
#include "common/logs/stamp.h"

enum { LONGEST_SYSLOG_HEADER = 128, LONGEST_MARGIN = 40 };

static bool starts(struct span line, const char *prefix)
{
    return span_starts_with(line, span_of(prefix));
}

static size_t indent_of(struct span line)
{
    size_t at = 0;
    while (char_at(line, at) == ' ' || char_at(line, at) == '\t')
        at++;
    return at;
}

// The "Name" of "package.Name" or "package.Name: text".
static struct span leading_class(struct span line)
{
    size_t start = 0, end = 0;
    if (char_at(line, 3) == ' ') // the month of a syslog line, which is much the commonest case
        return span_of("");
    for (char c; is_letter(c = char_at(line, end)) || is_digit(c) || c == '.' || c == '_'; end++)
        if (c == '.')
            start = end + 1;
    bool whole = end == line.size || line.data[end] == ':';
    return span_slice(line, start, whole && end - start <= LONGEST_EXCEPTION ? end - start : 0);
}

enum trace trace_begun(struct span line)
{
    if (!is_one_of(char_at(line, 0), "TgCsS \t"))
        return TRACE_NONE;
    if (starts(line, "Traceback (most recent call last)"))
        return TRACE_PYTHON;
    if (starts(line, "goroutine ") && span_ends_with(line, "]:"))
        return TRACE_GO;
    struct span text = span_slice(line, indent_of(line), line.size);
    if ((text.size < line.size && starts(text, "at ")) || starts(line, "Caused by:") ||
        starts(line, "stack backtrace:") || starts(line, "Stack trace:"))
        return TRACE_FRAMES;
    return TRACE_NONE;
}

bool trace_starts_at(struct span line)
{
    return trace_begun(line) ||
           word_is_exception(leading_class(span_slice(line, indent_of(line), line.size)));
}

// Such as "main.(*Cart).add(0x1, 0x2)".
static bool is_call(struct span line)
{
    const char *open = memchr(line.data, '(', line.size);
    return open && span_ends_with(line, ")") && !memchr(line.data, ' ', (size_t)(open - line.data));
}

// Lines at the margin that only make sense within a trace.
static bool belongs_to(enum trace trace, struct span line)
{
    if (trace == TRACE_GO)
        return starts(line, "created by ") || starts(line, "exit status ") || is_call(line);
    return starts(line, "During handling of the above") ||
           starts(line, "The above exception was") || starts(line, "--- End of ") ||
           starts(line, "note: ") || (starts(line, "#") && is_digit(char_at(line, 1)));
}

static struct continuation follow_message(struct trace_state state, struct span line)
{
    enum trace begun = trace_begun(line), trace = state.trace;
    if (begun)
        return (struct continuation){.continues = true, .trace = begun, .text = line};
    size_t indent = indent_of(line);
    struct span class = leading_class(span_slice(line, trace ? 0 : indent, line.size));
    // Python ends with the exception, whatever its name; the others start with it.
    if (trace == TRACE_PYTHON ? is_upper(char_at(class, 0))
                              : !trace && !state.has_exception && word_is_exception(class))
        return (struct continuation){true, TRACE_FRAMES, line, class};
    // The bracket that closes a value of several lines.
    bool closes = state.has_more_lines && is_one_of(char_at(line, indent), "}])>");
    return (struct continuation){.continues = closes || (trace ? indent || belongs_to(trace, line)
                                                               : starts(line, "[signal ")),
                                 .trace = trace,
                                 .text = line};
}

// The journal gives each line of a trace the header "time host program[pid]: ". Returns what
// follows it, if `head` has the same one but for the time.
static struct span after_same_tag(struct span head, struct span line)
{
    const char *end = memchr(line.data, ']', MIN(line.size, LONGEST_SYSLOG_HEADER));
    size_t size = end ? (size_t)(end - line.data) + 3 : 0;
    if (size < 16 || size >= line.size || size > head.size || end[1] != ':' ||
        memcmp(line.data + size - 16, head.data + size - 16, 16) != 0)
        return (struct span){"", 0};
    return span_slice(line, size, line.size);
}

// Some logs align a level or a number to the right. After a tag or a name, a date is only a value.
static bool has_own_stamp(struct span line)
{
    struct span margin = span_slice(line, indent_of(line), LONGEST_MARGIN);
    struct stamp stamp = stamp_find(margin);
    for (size_t at = 0; at < stamp.from; at++)
        if (is_one_of(margin.data[at], ">=:\"'"))
            return false;
    return stamp.kind;
}

struct continuation trace_follow(struct span head, struct trace_state state, struct span line)
{
    struct span message = after_same_tag(head, line);
    if (message.size)
        return follow_message(state, message);
    if (is_digit(*line.data))
        return (struct continuation){0};
    struct continuation next = follow_message(state, line);
    if (next.continues || indent_of(line) <= indent_of(head))
        return next;
    next.continues = (*line.data == '\t' || indent_of(line) > 1) && !has_own_stamp(line);
    return next;
}
