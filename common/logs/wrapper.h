// What a container runtime or the journal puts around each line of a program's own log: CRI,
// Docker's JSON, the prefixes of compose and kubectl, and `journalctl -o json`.
#pragma once

#include "common/base/mem.h"
#include "common/logs/level.h"
#include "common/logs/stamp.h"

struct wrapper {
    struct span host, program, process; // each empty if it says nothing of it
    struct stamp stamp;
    enum level level;
    bool json;           // it is an object, which may have other fields
    bool standard_error; // the program wrote the line there
    bool partial;        // the line goes on in the program's next one
    struct span content; // not cleaned; from the journal it may have several lines
};

// False if the line, which is clean, has no wrapper. The spans point into it or into `storage`.
bool wrapper_peel(struct span line, struct wrapper *wrapper, byte_array *storage);
