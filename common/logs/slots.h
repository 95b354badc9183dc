// Where the values of a line lie: in every part of its skeleton that is not a word of its template.
#pragma once

#include "common/logs/header.h"
#include "common/logs/log_value.h"
#include "common/logs/mask.h"

struct slot {
    uint32_t id;
    struct extent text;
    struct range name; // in the skeleton's text
    unit_hint hint;
    bool listed; // it may be numbers between slashes, each a value of its own
};

typedef ARRAY(struct slot) slot_array;
typedef ARRAY(struct log_value) value_array;

// Appends the slots of a skeleton whose message has this template. `kept` are the holes that are
// part of it. An empty template says that the whole line is columns, as its header is.
void slots_find(const struct skeleton *skeleton, const struct header *header, struct span template,
                struct codes kept, slot_array *slots);
// Appends the values in those slots of `line`, of which the skeleton was made.
void slots_read(const struct slot *slots, size_t count, const struct skeleton *skeleton,
                struct span line, value_array *values);
