#include "common/base/registry.h"

#include "common/base/bounds.h"

void registry_free(struct registry *registry)
{
    vocab_free(registry->names);
    registry->names = NULL;
    ARRAY_FREE(registry->objects);
}

void *registry_find(const struct registry *registry, struct span name)
{
    if (!registry->names || !name.size)
        return NULL;
    symbol_id number = vocab_find(registry->names, name);
    return number == SYMBOL_UNKNOWN ? NULL : registry->objects.items[number];
}

uint32_t registry_add(struct registry *registry, struct span name, void *object)
{
    if (!registry->names)
        registry->names = vocab_new();
    uint32_t number = vocab_add(registry->names, name);
    ARRAY_EXTEND(registry->objects, (size_t)number + 1);
    registry->objects.items[number] = object;
    return number;
}

void registry_remove(struct registry *registry, uint32_t number)
{
    vocab_remove(registry->names, number);
    registry->objects.items[number] = NULL;
}

struct span registry_name(const struct registry *registry, uint32_t number)
{
    return vocab_text(registry->names, number);
}

size_t registry_count(const struct registry *registry)
{
    return registry->names ? vocab_count(registry->names) : 0;
}

size_t registry_bytes(const struct registry *registry)
{
    return registry->names ? vocab_bytes(registry->names) + ARRAY_BYTES(registry->objects) : 0;
}

void *registry_next(const struct registry *registry, size_t *at)
{
    while (*at < registry->objects.count) {
        void *object = registry->objects.items[(*at)++];
        if (object)
            return object;
    }
    return NULL;
}

static int compare_names(const void *a, const void *b, void *names)
{
    return span_compare(vocab_text(names, *(const uint32_t *)a),
                        vocab_text(names, *(const uint32_t *)b));
}

void **registry_sorted(const struct registry *registry)
{
    size_t count = 0;
    uint32_t *numbers = mem_new(registry->objects.count, sizeof *numbers);
    for (uint32_t number = 0; number < registry->objects.count; number++)
        if (registry->objects.items[number])
            numbers[count++] = number;
    qsort_r(numbers, count, sizeof *numbers, compare_names, registry->names);
    void **objects = mem_new(count, sizeof *objects);
    for (size_t i = 0; i < count; i++)
        objects[i] = registry->objects.items[numbers[i]];
    free(numbers);
    return objects;
}

struct span read_name(struct reader *reader, const struct registry *registry)
{
    struct span name = read_span(reader);
    reader_require(reader,
                   name.size && name.size <= MAX_NAME_BYTES && !registry_find(registry, name));
    return name;
}
