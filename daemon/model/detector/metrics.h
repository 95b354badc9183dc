// What is normal for each column of a model of numbers: a part of the model.
#pragma once

#include "daemon/math/anomaly/metric.h"
#include "daemon/model/part.h"

struct metrics {
    double_array columns; // a `metric` for each
};

extern const struct part_ops metrics_part;
