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
    .summary = "Find the hidden state behind each symbol or number.",
    .details = "Prints each symbol with its state on the likeliest (Viterbi) path, as soon as "
               "that is certain, and an empty line after each sequence. --posterior, --best, "
               "--missing and --no-end wait for the sequence's end. With no -m, --train or --hmm, "
               "it learns an HMM from the input as it goes.\n\n"
               "A symbol that no path allows gets the state `impossible`; decoding goes on, and "
               "the exit status is 2.",
    .example = "tail -f rolls.txt | nextsym decode --hmm casino.json\n"
               "nextsym decode --fasta --segments --hmm gc.json genome.fa\n"
               "echo Time flies | nextsym decode --labelled --train tagged.tsv",
    .reach = REACH_READS,
    .uses_hmm = true,
    .options = OPTIONS(
        SHARED_OPTION("hmm"),
        FLAG_OPTION("segments", "Print the key, start, end and state of each run of one state, "
                                "counted from 0 with the end excluded."),
        FIELD_OPTION(decode, posterior,
                     .help = "Add each state's probability, in the HMM's order."),
        FIELD_OPTION(decode, best,
                     .help = "Print the N likeliest paths, each as a row of its log probability "
                             "and its states."),
        SHARED_OPTION("train"), SHARED_OPTION("labelled"), SHARED_OPTION("tokens"),
        SHARED_OPTION("value-field"), TABLE_OPTIONS, SHARED_OPTION("fasta"), MISSING_OPTION,
        FIELD_OPTION(observe, skip_unknown),
        FIELD_OPTION(decode, end,
                     .help = "Each sequence ends where its input does; otherwise it may go on."),
        FLAG_OPTION("learn", "Learn the input too, as it is decoded.")),
    .run = run,
};
