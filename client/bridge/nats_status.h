// The NATS library's failures as ours.
#pragma once

#include <nats/nats.h>

#include "common/base/status.h"

// Whether it succeeded. If not, the message says that it "cannot `attempt`", and the code is
// UNAVAILABLE if another try may succeed.
bool nats_check(natsStatus result, const char *attempt, struct status *status);
