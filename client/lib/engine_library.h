// The engine in the caller's process. It is a library of its own, so that a client of the daemon
// does not pay to load it.
#pragma once

#include "client/lib/transport.h"

#define EMBEDDED_SCHEME "embedded:"

// That library's `nextsym_engine_open`. With a NULL folder the engine is in memory only.
typedef struct transport *engine_open_fn(const char *folder, struct status *status);

// An empty `folder` is none. If the engine cannot be opened, every request fails with the reason.
// NULL if memory runs out.
struct transport *engine_library_open(const char *folder);
