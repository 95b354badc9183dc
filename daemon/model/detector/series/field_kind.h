// What the name and look of a value say about whether it is worth watching.
#pragma once

#include "common/logs/log_value.h"

enum field_kind {
    KIND_IGNORED,  // an id, a port, a date
    KIND_PLAIN,    // nothing is known of it
    KIND_MEASURE,  // a measurement that may be high or low without harm
    KIND_LOAD,     // one that is bad when it is high: a duration, the share in use, a queue
    KIND_RESERVE,  // one that is bad when it is low: free space
    KIND_FAILURES, // a count of things that went wrong
    FIELD_KINDS,
};

enum field_kind field_kind_of(const struct log_value *value, struct quantity quantity);
// A long run of hexadecimal digits, as in a hash or a UUID.
bool text_is_identifier(struct span text);
