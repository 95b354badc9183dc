// The bridge's command line.
#pragma once

#include <stdbool.h>

#include "common/base/bounds.h"

struct bridge_options {
    const char *model, *subject;
    char producer[MAX_NAME_BYTES + 1];
    bool drain;
    // Each of these may be NULL.
    const char *endpoint, *tokens, *servers, *credentials, *authorities;
};

// Exits after --help, --version or a mistake.
struct bridge_options bridge_options_parse(char **argv);
