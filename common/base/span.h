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

static inline bool span_has(struct span text, char c)
{
    return text.size && memchr(text.data, c, text.size);
}

static inline bool span_ends_with(struct span text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.data + text.size - size, suffix, size) == 0;
}

static inline bool span_contains(struct span text, struct span part)
{
    return text.size && memmem(text.data, text.size, part.data, part.size);
}

// Takes `prefix` off the text, if that starts with it.
static inline bool span_take_prefix(struct span *text, const char *prefix)
{
    bool found = span_starts_with(*text, span_of(prefix));
    if (found)
        *text = span_slice(*text, strlen(prefix), text->size);
    return found;
}

// By their bytes, as strcmp orders strings.
static inline int span_compare(struct span a, struct span b)
{
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
