// Capping and counting connections, neither of which ZeroMQ does.
#pragma once

#include "common/base/counters.h"
#include "daemon/server/port.h"

// Raises the limit on descriptors as far as the connections need, if it may.
void connections_reserve(void);

struct census {
    struct port port;
    void *watched;
    struct counters *counters;
    time_t reported;
};

// Keeps the counters of the connections to `watched`, which is not yet bound.
void census_open(struct census *census, uv_loop_t *loop, void *context, struct port *watched,
                 struct counters *counters);
// Before the watched port closes.
void census_close(struct census *census);
