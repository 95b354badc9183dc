// Capping and counting connections, neither of which ZeroMQ does.
#pragma once

#include "common/base/counters.h"
#include "common/base/mem.h"
#include "daemon/server/loop_socket.h"

// Raises the limit on descriptors as far as the connections need, if it may.
void connections_reserve(void);

// Counts a connection that was turned away for want of descriptors, and warns now and then.
void connection_count_refusal(struct counters *counters, time_t *reported);

struct connection_monitor {
    struct loop_socket socket;
    void *watched;
    struct counters *counters;
    ARRAY(bool) closed; // by descriptor
    time_t reported;
};

// Keeps the counters of the connections to `watched`, which is not yet bound.
void connection_monitor_open(struct connection_monitor *monitor, uv_loop_t *loop, void *context,
                             struct loop_socket *watched, struct counters *counters);
// Whether the last connection that had this descriptor has ended.
bool connection_is_closed(struct connection_monitor *monitor, int descriptor);
// Before the watched socket closes.
void connection_monitor_close(struct connection_monitor *monitor);
