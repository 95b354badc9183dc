#include "common/base/secret.h"

#include <stdint.h>

typedef ARRAY(struct span) span_list;

struct secret {
    bool exact;
    byte_array bytes;
    span_list texts;    // sorted
    span_list shortest; // those of them that start with no other
    bool starts[UINT8_MAX + 1];
};

static int compare(const void *left, const void *right)
{
    return span_compare(*(const struct span *)left, *(const struct span *)right);
}

static void copy_texts(struct secret *secret, const struct span *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_append(&secret->bytes, texts[i]);
    ARRAY_RESERVE(secret->texts, count);
    for (size_t i = 0, at = 0; i < count; at += texts[i++].size)
        if (texts[i].size)
            ARRAY_PUSH(secret->texts, (struct span){secret->bytes.items + at, texts[i].size});
}

struct secret *secret_new(const struct span *texts, size_t count, bool exact)
{
    struct secret *secret = NEW(struct secret);
    secret->exact = exact;
    copy_texts(secret, texts, count);
    qsort(secret->texts.items, secret->texts.count, sizeof(struct span), compare);
    span_list *shortest = &secret->shortest;
    ARRAY_EACH (text, secret->texts) {
        secret->starts[(uint8_t)*text->data] = true;
        if (!shortest->count || !span_starts_with(*text, shortest->items[shortest->count - 1]))
            ARRAY_PUSH(*shortest, *text);
    }
    return secret;
}

void secret_free(struct secret *secret)
{
    if (!secret)
        return;
    ARRAY_FREE(secret->bytes);
    ARRAY_FREE(secret->texts);
    ARRAY_FREE(secret->shortest);
    free(secret);
}

bool secret_is_exact(const struct secret *secret)
{
    return secret->exact;
}

// A text that starts `rest` counts as equal to it. No two of `shortest` can, so the order holds.
static int compare_start(const void *rest, const void *text)
{
    struct span start =
        span_slice(*(const struct span *)rest, 0, ((const struct span *)text)->size);
    return compare(&start, text);
}

struct span secret_find(const struct secret *secret, struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at++) {
        if (!secret->starts[(uint8_t)bytes.data[at]])
            continue;
        struct span rest = span_slice(bytes, at, SIZE_MAX);
        const struct span *found = bsearch(&rest, secret->shortest.items, secret->shortest.count,
                                           sizeof rest, compare_start);
        if (found)
            return (struct span){rest.data, found->size};
    }
    return span_of("");
}

bool secret_in(const struct secret *secret, struct span text)
{
    if (!secret->exact)
        return secret_find(secret, text).size;
    return text.size &&
           bsearch(&text, secret->texts.items, secret->texts.count, sizeof text, compare);
}
