// A borrowed run of bytes. It may hold NULs, and need not end in one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct span {
    const char *data;
    size_t size;
};

// For printf's "%.*s".
#define SPAN_ARGS(span) (int)(span).size, (span).data

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_starts_with(struct span text, struct span prefix)
{
    return text.size >= prefix.size && span_equal((struct span){text.data, prefix.size}, prefix);
}

// At most `size` bytes from `offset` on.
static inline struct span span_slice(struct span text, size_t offset, size_t size)
{
    if (offset >= text.size)
        return (struct span){"", 0};
    size_t rest = text.size - offset;
    return (struct span){text.data + offset, size < rest ? size : rest};
}

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}
