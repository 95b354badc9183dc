// The table of the detectors of series. X(name) is `name_detector`. Their order is stored.
#pragma once

#include "daemon/model/detector/series/series_detector.h"

#define SERIES_DETECTORS(X)                                                                        \
    X(silence)                                                                                     \
    X(rate)                                                                                        \
    X(value)

#define X(name) extern const struct series_detector name##_detector;
SERIES_DETECTORS(X)
#undef X

#define X(name) &name##_detector,
static const struct series_detector *const series_detectors[] = {SERIES_DETECTORS(X)};
#undef X

// The first PERIODIC_DETECTORS are asked about each series, at most every few seconds unless it is
// a line of trouble. The rest are asked about every event of a line, and their states may grow.
enum { SERIES_DETECTOR_COUNT = COUNT_OF(series_detectors), PERIODIC_DETECTORS = 2 };
