// A PULL socket, whose frames are lines for one model.
#pragma once

#include "daemon/server/loop_socket.h"
#include "daemon/server/scheduler.h"
#include "proto/codec/pack.h"

struct pull {
    struct loop_socket socket;
    struct job_queue queue;
    struct job job;
    struct span model;
    char stream[32];
    struct packer request; // empty unless one is under way
    bool creating;         // whether that is a `create`
    byte_array lines;      // taken from the socket, each with its line end
    size_t done, sent;     // bytes of them
    size_t stride;         // the most bytes to send at once, though never less than a line
    uv_timer_t timer;      // runs while refused lines wait, or while a stop waits for more lines
    uint64_t stop_by;      // by the loop's clock; 0 until the daemon is stopping
    uint64_t refused;      // lines, since the last report
    enum status_code reason;
    time_t reported;
};

// `model` must outlive it. `number` tells apart the streams of several.
void pull_open(struct pull *pull, struct scheduler *scheduler, void *context, struct span model,
               size_t number);
// Creates the model if it is missing. No other task may be unfinished.
bool pull_start(struct pull *pull, struct status *status);
// Goes on until the senders have been quiet for a moment, or for a few seconds at most.
void pull_stop(struct pull *pull);
bool pull_drained(const struct pull *pull);
void pull_close(struct pull *pull);
