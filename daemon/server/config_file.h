// Reading the INI file.
#pragma once

#include "common/base/status.h"

typedef bool config_file_handler(void *context, const char *name, const char *value,
                                 struct status *status);

// Stops at the first fault, and names its line.
bool config_file_read(const char *path, config_file_handler *handle, void *context,
                      struct status *status);
