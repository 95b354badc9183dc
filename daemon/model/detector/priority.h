// How serious an event is, by its level and its words.
#pragma once

#include "daemon/model/event.h"

enum priority {
    PRIORITY_NONE,
    PRIORITY_WARNING, // by its level; or it has a word of trouble, but its level says all is well
    PRIORITY_TROUBLE, // it has a word of trouble, and no level
    PRIORITY_ERROR,
    PRIORITY_FATAL,
    PRIORITIES,
};

// This reads the whole template, so it is not for every event. `template` is its symbol.
enum priority priority_of(const struct event *event, struct span template);
