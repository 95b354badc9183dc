#include "common/base/mem.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void *or_abort(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

// Never 0, for which allocators may return NULL.
static size_t total_size(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
        abort();
    return total ? total : 1;
}

// glibc's calloc passes over the thread's cache of small blocks. A compiler would turn malloc and
// memset back into calloc.
void *mem_new(size_t count, size_t size)
{
    enum { CACHED_BYTES = 1024 };
    size_t total = total_size(count, size);
    if (total > CACHED_BYTES)
        return or_abort(calloc(1, total));
    void *memory = or_abort(malloc(total));
    explicit_bzero(memory, total);
    return memory;
}

void *mem_new_aligned(size_t count, size_t size)
{
    size_t total = (total_size(count, size) + 63) / 64 * 64;
    return memset(or_abort(aligned_alloc(64, total)), 0, total);
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return or_abort(realloc(memory, total_size(count, size)));
}

void *mem_copy(const void *memory, size_t count, size_t size)
{
    void *copy = mem_resize(NULL, count, size);
    mem_move(copy, memory, count * size);
    return copy;
}

void *mem_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    *capacity = MAX(needed, *capacity + *capacity / 2 + 4);
    return mem_resize(items, *capacity, size);
}

// The advice covers whole pages, so that it does not split a mapping that realloc would move.
void mem_advise_huge(void *memory, size_t size)
{
    if (!memory || size < 2 << 20)
        return;
    size_t before = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

void bytes_printf(byte_array *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        abort();
    ARRAY_APPEND(*bytes, text, (size_t)size);
    free(text);
}
