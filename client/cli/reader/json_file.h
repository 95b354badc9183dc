// A JSON file, as msgpack.
#pragma once

#include "proto/codec/pack.h"

// Packs the one JSON object in a file.
bool json_pack_file(const char *path, const char *encoding, struct packer *packer,
                    struct status *status);
