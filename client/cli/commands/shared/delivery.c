#include "client/cli/commands/shared/delivery.h"

#include <inttypes.h>

#include "client/cli/commands/shared/subprocess.h"

bool delivery_check(struct cli *cli)
{
    const struct choice *exec = option_find(&cli->options, "exec");
    if (exec && exec->texts.count > 1)
        return CLI_FAIL(cli, "give --exec once; `tee` can hand an alert to several commands");
    const char *command = option_text(&cli->options, "exec");
    return !command || command[strspn(command, " \t\n")] ||
           CLI_FAIL(cli, "the command of --exec is empty");
}

bool delivery_may_stop(struct cli *cli)
{
    return !option_given(&cli->options, "exec") ||
           CLI_FAIL(cli, "standard output is closed, so no more alerts go to --exec");
}

static bool alert_is_wanted(const struct cli *cli, const nextsym_value *alert)
{
    return option_number(&cli->options, "severity", SEVERITY_LOW) == SEVERITY_LOW ||
           alert_is_high(alert);
}

bool alert_exec(struct cli *cli, const nextsym_value *alert, struct origin origin,
                const char *outcome)
{
    const char *command = option_text(&cli->options, "exec");
    if (!command)
        return true;
    const char *model = cli->command->reach == REACH_NOTHING ? origin.name : cli->model;
    setenv("NEXTSYM_MODEL", cli->throw_away ? "" : model, true);
    byte_array json = {0};
    struct status status;
    alert_append_json(&json, alert, origin);
    output_flush(cli->out);
    bool ok = subprocess_run(command, bytes_span(&json),
                             option_number(&cli->options, "timeout", 60), &status);
    if (!ok)
        output_note(cli->out, "the command failed on alert %" PRId64 ": %s; %s",
                    nextsym_int(nextsym_get(alert, "number")), status.message, outcome);
    ARRAY_FREE(json);
    return ok;
}

bool alert_deliver(struct cli *cli, const nextsym_value *alert, struct origin origin)
{
    if (!alert_is_wanted(cli, alert))
        return false;
    alert_print(cli->out, alert, origin);
    cli->had_error |= !alert_exec(cli, alert, origin, "it is not tried again");
    if (output_closed(cli->out))
        cli->had_error |= !delivery_may_stop(cli);
    return true;
}
