// The kinds of event in a log. A template is named for good by the first shape that made it, and a
// shape belongs to the oldest template that it joins, so no later line can ever move it.
#pragma once

#include "archive.h"

// Past these, new shapes share a catch-all. The last quarter is kept for lines that tell of
// trouble.
enum { MOST_TEMPLATES = 1 << 15, MOST_IN_FAMILY = 256 };

#define TEMPLATE_NONE UINT32_MAX

struct templates;

struct templates *templates_new(void);
void templates_free(struct templates *templates);

// These give a template's number, which holds until `templates_keep`.
uint32_t templates_find(const struct templates *templates, struct span shape);
// Finds or adds, and widens the template's text to cover the shape.
uint32_t templates_learn(struct templates *templates, struct span shape);
// Numbers run from 0 to under this.
uint32_t templates_size(const struct templates *templates);

// Valid until the next change.
struct span template_name(const struct templates *templates, uint32_t number);
// Appends the name, with "<*>" for the words that have varied since.
void template_text(const struct templates *templates, uint32_t number, byte_array *text);
bool template_tells_of_trouble(const struct templates *templates, uint32_t number);
// How many events it has had.
uint64_t template_count(const struct templates *templates, uint32_t number);
void template_add_count(struct templates *templates, uint32_t number, uint64_t count);

// Drops the templates whose names `wanted` refuses.
void templates_keep(struct templates *templates, bool (*wanted)(void *context, struct span name),
                    void *context);
// Afterwards `templates_find` gives the template that took in each name of `from`.
void templates_merge(struct templates *into, const struct templates *from);

size_t templates_bytes(const struct templates *templates);
void templates_save(const struct templates *templates, struct writer *writer);
struct templates *templates_load(struct reader *reader);
