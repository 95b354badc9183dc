// The daemon's configuration: options first, then the configuration file, then defaults.
#pragma once

#include "common/base/mem.h"
#include "common/base/status.h"

typedef ARRAY(char *) string_array;

enum action { ACTION_RUN, ACTION_CHECK, ACTION_HELP, ACTION_VERSION };

// A string that is not set is NULL.
struct config {
    enum action action;
    string_array listen; // empty only under socket activation
    string_array pull;   // MODEL=ENDPOINT
    string_array allow;
    char *state, *file, *events, *group, *certificate;
    size_t max_memory;
};

// Free it even if this fails. `argv` ends in NULL.
bool config_read(struct config *config, char **argv, struct status *status);
void config_free(struct config *config);
// In the form of the configuration file.
void config_print(const struct config *config);
void config_print_help(void);

// The two halves of a `pull` setting. The endpoint is NULL if it is malformed.
struct span pull_model(const char *pull);
const char *pull_endpoint(const char *pull);
