// Temporary files for the engine, on the state folder's disk.
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/store/folder.h"

// The folder must stay open as long as the engine takes requests.
struct spill folder_spill(struct folder *folder);
