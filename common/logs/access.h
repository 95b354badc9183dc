// Lines that record a web request in columns, as proxies and load balancers write them. Their shape
// is the method and the status, wherever those stand.
#pragma once

#include "common/logs/skeleton.h"

enum { MOST_STATUS_PLACES = 12 };

struct access {
    struct range method;
    uint8_t count;
    uint16_t holes[MOST_STATUS_PLACES]; // those that may be the status, the likeliest first
};

// Looks at the skeleton's text from `from` on. `count` is 0 unless it is such a line.
struct access access_find(const struct skeleton *skeleton, size_t from);
// The first of those holes that holds an HTTP status in this line, as an index; or `count`.
size_t access_status(const struct access *access, const struct skeleton *skeleton);
