#include "client/cli/commands/decode/decode.h"
#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/whole_sequences.h"

static void choose_defaults(struct cli *cli)
{
    struct options *options = &cli->options;
    option_default(options, "order", "1"); // its n-grams go unused
    option_default(options, "watch", "false");
    // Whoever wants these wants the exact path, however long it takes to be certain.
    if (cli->reads_table || option_flag(options, "fasta") || option_flag(options, "segments"))
        option_default(options, "max-lag", "1048576");
}

static bool run(struct cli *cli)
{
    struct options *options = &cli->options;
    bool whole = option_given(options, "best") || option_flag(options, "posterior") ||
                 option_given(options, "missing") || option_number(options, "end", 1) == 0;
    if (whole && option_flag(options, "learn"))
        return CLI_FAIL(cli, "--learn goes only with live decoding; run `nextsym learn` first");
    if ((whole || option_flag(options, "labelled")) && !model_check_filled(cli))
        return false;
    if (option_flag(options, "segments") &&
        (option_given(options, "best") || option_flag(options, "posterior")))
        return CLI_FAIL(cli,
                        "--segments shows the best path alone; leave out --best and --posterior");
    if (cli->throw_away)
        choose_defaults(cli);
    if (whole)
        return decode_whole(cli);
    bool learn = model_is_blank(cli) || option_flag(options, "learn");
    return model_find(cli) && (cli->tokens == TOKENS_LOG ? decode_log : decode_live)(cli, learn);
}

const struct command command_decode = {
    .name = "decode",
    .operands = "[FILE...]",
    .summary = "Find the hidden state behind each symbol.",
    .details =
        "Prints `symbol<TAB>state` as soon as each state of the Viterbi path is certain, and an "
        "empty line after each sequence. A symbol that no path allows gets the state `impossible`; "
        "decoding goes on, and the exit status is 2. With no -m, --train or --hmm, it learns an "
        "HMM "
        "from the input as it goes.\n\n"
        "These options wait for the end of each sequence: --posterior, which adds the probability "
        "of each state; --best, which prints a row for each path, with its `log_prob` and its "
        "states; --missing; and --no-end.",
    .example = "tail -f rolls.txt | nextsym decode --hmm casino.json\n"
               "nextsym decode --fasta --segments --hmm gc.json genome.fa\n"
               "echo Time flies | nextsym decode --labelled --train tagged.tsv",
    .reach = REACH_READS,
    .uses_hmm = true,
    .options =
        OPTIONS(FLAG_OPTION("segments", "Print `key<TAB>start<TAB>end<TAB>state` for each run of "
                                        "one state, counted from 0 with `end` excluded."),
                {.name = "best", .op = OP_decode, .help = "Give this many best paths."},
                {.name = "posterior",
                 .op = OP_decode,
                 .help = "Add a column for each state, in the HMM's order."},
                MISSING_OPTION, FIELD_OPTION(observe, skip_unknown), FIELD_OPTION(decode, end),
                FLAG_OPTION("learn", "Learn the input too, as it is decoded.")),
    .run = run,
};
