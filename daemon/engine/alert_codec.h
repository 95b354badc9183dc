// An alert as clients get it.
#pragma once

#include "daemon/model/sink.h"
#include "proto/codec/pack.h"

void alert_pack(const struct alert *alert, struct packer *packer);
