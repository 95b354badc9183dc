// A model's settings as clients give and get them.
#pragma once

#include "daemon/model/settings.h"
#include "proto/codec/pack.h"
#include "proto/codec/request.h"

// The result points into the request, and has no `given` yet.
bool settings_from_request(const struct request *request, struct settings *settings,
                           struct status *status);
void settings_pack(const struct settings *settings, struct map *map);
