// The table of detectors, in the order in which they judge. X(name) is `name_detector`.
#pragma once

#include "daemon/model/detector/detector.h"

#define DETECTORS(X)                                                                               \
    X(novelty)                                                                                     \
    X(order)                                                                                       \
    X(mix)

#define X(name) extern const struct detector_kind name##_detector;
DETECTORS(X)
#undef X

#define X(name) &name##_detector,
static const struct detector_kind *const detector_kinds[] = {DETECTORS(X)};
#undef X

enum { DETECTOR_COUNT = COUNT_OF(detector_kinds) };
