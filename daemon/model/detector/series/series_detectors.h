// The table of the detectors of series. X(name) is `name_detector`. Their order is stored, so a
// new one goes last. A stored model then gains it.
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

enum { SERIES_DETECTOR_COUNT = COUNT_OF(series_detectors) };
