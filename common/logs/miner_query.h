// What is asked of a miner, and its limits.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

// A program may add a template while it has fewer than half as many as there is still room for, so
// none can use up the room of the others. Past that, its new shapes share a catch-all. Its lines
// that tell of trouble count apart.
enum { MOST_TEMPLATES = 1 << 15, MOST_IN_FAMILY = 256 };

#define TEMPLATE_NONE UINT32_MAX
// The name of the template that stands for shapes that have no room.
#define CATCH_ALL "<other>"

// An event, as the miner needs it. Only older templates look at `text` and `head`.
struct miner_query {
    struct span shape, text, head;
    uint32_t owner; // a hash of the program
    bool learn;     // add a template if none fits, and widen the one that does to cover the shape
};
