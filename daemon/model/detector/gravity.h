// How bad an event says that it is.
#pragma once

#include "daemon/model/event.h"

enum gravity {
    GRAVITY_NONE,
    GRAVITY_WARNING, // by its level; or it has a word of trouble, but its level says all is well
    GRAVITY_TROUBLE, // it has a word of trouble, and no level
    GRAVITY_ERROR,
    GRAVITY_FATAL,
    GRAVITIES,
};

// This reads the whole template, so it is not for every event. `template` is its symbol.
enum gravity gravity_of(const struct event *event, struct span template);
