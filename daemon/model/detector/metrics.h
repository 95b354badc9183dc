// What is normal for each column of a model of numbers: a part of the model.
#pragma once

#include "daemon/math/anomaly/metric.h"
#include "daemon/model/detector/series/series_table.h"
#include "daemon/model/part.h"

// Each state is a `metric` for each column.
struct metrics {
    double_array pooled;      // of all keys together
    struct series_table keys; // the first state of a series is that of its key
};

extern const struct part_ops metrics_part;

// The metrics of a key, or with an empty key the pooled ones. If there are none, they are added
// if `learn`, and otherwise it returns NULL. They hold until the next call with a key.
struct metric *metrics_of(struct metrics *metrics, struct span key, uint32_t width, bool learn);
