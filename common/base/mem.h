// Allocation and growable arrays. Requests are checked against the memory limit before they
// run, so a failed allocation is a fault of the machine: these abort, and the log recovers.
#pragma once

#include <stdlib.h>
#include <sys/param.h> // MIN and MAX

#include "common/base/span.h"

// Zeroed memory, for free().
void *mem_new(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
// Zeroed memory on a 64-byte boundary, for free().
void *mem_new_aligned(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
// What is added is not zeroed.
void *mem_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_copy(const void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
// Resizes to at least `needed` items, geometrically, and updates `capacity`.
void *mem_grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));
// For a large buffer that is about to be filled, since faulting in small pages takes longer than
// that. It does nothing to a small one.
void mem_advise_huge(void *memory, size_t size);

#define NEW(type) ((type *)mem_new(1, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// A zeroed array is empty. The macros evaluate `array` more than once.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

// Makes room for `extra` more items. Afterwards `items` is never NULL.
#define ARRAY_RESERVE(array, extra)                                                                \
    ((void)(((array).items && (array).count + (extra) <= (array).capacity) ||                      \
            ((array).items = mem_grow((array).items, &(array).capacity, (array).count + (extra),   \
                                      sizeof *(array).items))))
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, 1), (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)
#define ARRAY_APPEND(array, source, extra)                                                         \
    (ARRAY_RESERVE(array, extra),                                                                  \
     mem_move((array).items + (array).count, source, (extra) * sizeof *(array).items),             \
     (void)((array).count += (extra)))
// Lengthens the array with zeros to at least `length` items.
#define ARRAY_EXTEND(array, length)                                                                \
    ((void)((array).count >= (length) ||                                                           \
            (ARRAY_RESERVE(array, (length) - (array).count),                                       \
             memset((array).items + (array).count, 0,                                              \
                    ((length) - (array).count) * sizeof *(array).items),                           \
             (array).count = (length))))
// Removes the first `dropped` items.
#define ARRAY_DROP(array, dropped)                                                                 \
    array_drop((array).items, &(array).count, dropped, sizeof *(array).items)
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array).items) *(item) = (array).items;                                       \
         (item) && (item) < (array).items + (array).count; (item)++)
#define ARRAY_BYTES(array) ((array).capacity * sizeof *(array).items)
#define ARRAY_FREE(array)                                                                          \
    (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

// memmove that takes NULL with a size of 0.
static inline void mem_move(void *to, const void *from, size_t size)
{
    if (size)
        memmove(to, from, size);
}

static inline void array_drop(void *items, size_t *count, size_t dropped, size_t size)
{
    *count -= dropped;
    if (dropped)
        mem_move(items, (char *)items + dropped * size, *count * size);
}

typedef ARRAY(char) byte_array;
typedef ARRAY(double) double_array;

static inline struct span bytes_span(const byte_array *bytes)
{
    return (struct span){bytes->items ? bytes->items : "", bytes->count};
}

static inline void bytes_append(byte_array *bytes, struct span more)
{
    ARRAY_APPEND(*bytes, more.data, more.size);
}

void bytes_printf(byte_array *bytes, const char *format, ...) __attribute__((format(printf, 2, 3)));
