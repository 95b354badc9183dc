// Why a daemon may not answer.
#pragma once

#include "client/lib/transport.h"

// Sets a status with advice, and returns TRANSPORT_LOST, or TRANSPORT_FAILED if waiting is useless.
enum transport_event link_explain_loss(const char *endpoint, struct status *status);
