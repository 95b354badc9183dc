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
    .summary = "Teach a model, which is created if it is missing.",
    .details = "Success means that all the input is on disk, exactly once, even if the daemon was "
               "restarted meanwhile. The end of each file ends its sequence.\n\n"
               "A log is taken as normal, as by --train; to have it judged, use `watch`.\n\n"
               "A labelled model reads `symbol<TAB>state` lines, with an empty line after each "
               "sequence. With --stream, each key of a table stays open for `predict --sequence`.",
    .example = "nextsym learn -m prose --tokens words book.txt\n"
               "tail -f clicks.txt | nextsym learn -m clicks",
    .reach = REACH_LEARNS,
    .options = OPTIONS({.name = "stream",
                        .op = OP_observe,
                        .help = "Continue this stream's sequence, and leave it open."},
                       FLAG_OPTION("end", "End the sequences of --stream, or of a log, after all."),
                       FLAG_OPTION("learn", "With --no-learn, only move --stream on, in memory."),
                       FIELD_OPTION(observe, sync), FIELD_OPTION(observe, accept)),
    .run = run,
};
