// Objects by name, which is never empty. The registry copies the names, and does not own the
// objects.
#pragma once

#include "common/base/vocab.h"

// A zeroed registry is empty.
struct registry {
    struct vocab *names;
    ARRAY(void *) objects; // by the number of the name; NULL where that is not in use
};

void registry_free(struct registry *registry);
// NULL if absent.
void *registry_find(const struct registry *registry, struct span name);
// Returns the object's number, which `registry_name` and `registry_remove` take.
uint32_t registry_add(struct registry *registry, struct span name, void *object);
void registry_remove(struct registry *registry, uint32_t number);
// Valid until the next change.
struct span registry_name(const struct registry *registry, uint32_t number);
size_t registry_count(const struct registry *registry);
size_t registry_bytes(const struct registry *registry);

// Iterates: `for (size_t at = 0; (object = registry_next(registry, &at));)`. Objects may be
// removed on the way.
void *registry_next(const struct registry *registry, size_t *at);

// The objects in the order of their names, for free().
void **registry_sorted(const struct registry *registry);

// Reads a name that the registry does not hold yet.
struct span read_name(struct reader *reader, const struct registry *registry);
