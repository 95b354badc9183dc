// Which lines go on from the event above: the stack traces of Java, Python, Go, Rust, Node, .NET,
// PHP and Ruby, and anything else that is indented.
#pragma once

#include "common/base/span.h"

enum { LONGEST_EXCEPTION = 48 };

enum trace { TRACE_NONE, TRACE_FRAMES, TRACE_PYTHON, TRACE_GO, TRACE_KINDS };

// Of the event so far.
struct trace_state {
    enum trace trace;
    bool has_exception, has_more_lines;
};

struct continuation {
    bool continues;
    enum trace trace;      // the kind that the event is in after this line
    struct span text;      // the line, less any header that repeats the first line's
    struct span exception; // without its package, if the line names one
};

// The kind of trace that this line starts, if any.
enum trace trace_begun(struct span line);
// Whether the line starts a trace, or names its exception.
bool trace_starts_at(struct span line);
// `head` is the event's first line. Both are clean, and `line` is not blank.
struct continuation trace_follow(struct span head, struct trace_state state, struct span line);
