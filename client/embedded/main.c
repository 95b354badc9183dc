// All that the engine's shared library exports.
#include "client/embedded/engine_link.h"
#include "client/lib/engine_library.h"

__attribute__((visibility("default"))) engine_open_fn nextsym_engine_open;

struct transport *nextsym_engine_open(const char *folder, struct status *status)
{
    return engine_link_open(folder, false, status);
}
