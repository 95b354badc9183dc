// An alert in the stored encoding.
#pragma once

#include "common/base/archive.h"
#include "common/base/secret.h"
#include "daemon/model/sink.h"

void alert_save(const struct alert *alert, struct writer *writer);
// Its texts point into the reader's input.
struct alert alert_load(struct reader *reader);
// Whether any text that it took from the input holds the secret.
bool alert_holds(const struct alert *alert, const struct secret *secret);
