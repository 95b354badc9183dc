// What `watch`, `alerts` and `subscribe` do with each alert: --severity, printing and --exec.
#pragma once

#include "client/cli/commands/shared/alert_print.h"

#define DELIVERY_OPTIONS                                                                           \
    FIELD_OPTION(alerts, severity),                                                                \
        TEXT_OPTION("exec", "COMMAND",                                                             \
                    "Run this shell command for each alert, with the alert as JSON on its "        \
                    "standard input. It is killed after --timeout.")

// Fails on options that could deliver nothing.
bool delivery_check(struct cli *cli);
// For when the reader of the output has gone, as `head` does. That is a failure under --exec, since
// later alerts go undelivered.
bool delivery_may_stop(struct cli *cli);
// Runs --exec, if it was given. On failure, says why on standard error, followed by `outcome`.
bool alert_exec(struct cli *cli, const nextsym_value *alert, struct origin origin,
                const char *outcome);
// Prints it and runs --exec, if it is wanted, which is returned. After a failed command the next
// alerts are still delivered, and the program fails at its end.
bool alert_deliver(struct cli *cli, const nextsym_value *alert, struct origin origin);
