#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (!model_find(cli))
        return false;
    struct feed feed = {
        .history = cli->tokens == TOKENS_LOG && !option_given(options, "accept"),
        .learn = option_number(options, "learn", 1) != 0,
        .format = model_input_format(cli),
        .waits = cli->throw_away,
        // A log's file ends in the midst of its sequences.
        .leave_open = (option_given(options, "stream") || cli->tokens == TOKENS_LOG) &&
                      !option_flag(options, "end"),
    };
    if (!feed_operands(cli, &feed))
        return false;
    if (!feed.symbols && cli->options.operand_count && !feed.leave_open)
        output_note(cli->out, "the input has no symbols");
    else if (cli->throw_away)
        output_note(cli->out, "nothing was kept, since no -m named a model");
    return true;
}

const struct command command_learn = {
    .name = "learn",
    .operands = "[FILE...]",
    .summary = "Teach a stored model, creating it if need be.",
    .details = "Success means that all the input is on disk, exactly once, even if the daemon was "
               "restarted meanwhile. The end of each file ends its sequence.\n\n"
               "A log is learned as history and raises no alerts; for those, use `watch -m`.",
    .example = "nextsym learn -m prose --tokens words /usr/share/common-licenses/GPL-3\n"
               "nextsym learn -m shop --key-field user --symbol-field page clicks.csv\n"
               "tail -f events.txt | nextsym learn -m events",
    .reach = REACH_LEARNS,
    .options = OPTIONS(
        SHARED_OPTION("tokens"), TABLE_OPTIONS, SHARED_OPTION("value-field"),
        SHARED_OPTION("labelled"), SHARED_OPTION("state"),
        FIELD_OPTION(observe, stream,
                     .help = "Leave the sequences open under this name, for a later `learn` or "
                             "`predict` to continue."),
        FLAG_OPTION("end", "End the open sequences of --stream, or of a log, when the input ends."),
        FLAG_OPTION("learn", "With --no-learn, advance --stream in memory and learn nothing."),
        FIELD_OPTION(observe, sync,
                     .help = "Wait for the disk. Without this, the input survives a crash of the "
                             "daemon, but perhaps not a power cut."),
        FIELD_OPTION(observe, accept,
                     .help = "Learn all of a log as normal, even what stands out.")),
    .run = run,
};
