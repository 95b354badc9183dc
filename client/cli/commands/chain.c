#include "client/cli/cli_model.h"
#include "client/cli/commands/chain/dot.h"

static bool is_estimate(const nextsym_value *reply, const char *figure)
{
    VALUE_EACH(name, nextsym_get(reply, "estimated"))
    if (strcmp(nextsym_text(name), figure) == 0)
        return true;
    return false;
}

static void print_figures(struct output *out, const nextsym_value *reply)
{
    static const char *const figures[] = {"size",    "unique",      "closed_classes", "period",
                                          "lambda2", "mixing_time", "entropy_rate",   "restart"};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const nextsym_value *value = nextsym_get(reply, figures[i]);
        row_text(out, "name", span_of(figures[i]));
        if (nextsym_type_of(value) == NEXTSYM_NIL)
            row_text(out, "value", span_of("never"));
        else
            row_value(out, "value", value);
        if (is_estimate(reply, figures[i]))
            row_text(out, "note", span_of("estimate"));
        row_end(out);
    }
}

static void print_rows(struct output *out, const nextsym_value *rows, bool estimates)
{
    if (!nextsym_size(rows))
        return;
    row_end(out);
    output_new_table(out);
    VALUE_EACH(row, rows)
    {
        for (size_t i = 0; i < nextsym_size(row); i++)
            if (strcmp(nextsym_text(nextsym_key_at(row, i)), "count") != 0 ||
                output_is_terminal(out))
                row_value(out, nextsym_text(nextsym_key_at(row, i)), nextsym_at(row, i));
        if (estimates)
            row_text(out, "note", span_of("estimate"));
        row_end(out);
    }
}

static bool run(struct cli *cli)
{
    bool dot = option_flag(&cli->options, "dot");
    if (dot && output_is_json(cli->out))
        return CLI_FAIL(cli, "give only one of --dot and --json");
    if (dot)
        option_default(&cli->options, "edges", "40");
    if (!model_check_filled(cli) || !model_open(cli))
        return false;
    if (cli->hmm == HMM_KIND_GIVEN && cli->throw_away && !option_given(&cli->options, "train"))
        option_default(&cli->options, "using", "hmm");
    cli_begin(cli, OP_chain);
    const nextsym_value *reply = cli_call(cli);
    if (!reply)
        return false;
    if (dot) {
        dot_draw(cli->out, reply, (size_t)option_number(&cli->options, "edges", 0));
    } else if (output_is_json(cli->out)) {
        output_entries(cli->out, reply, NULL);
    } else {
        print_figures(cli->out, reply);
        print_rows(cli->out, nextsym_get(reply, "stationary"), is_estimate(reply, "stationary"));
        print_rows(cli->out, nextsym_get(reply, "edges"), false);
    }
    if (!nextsym_bool(nextsym_get(reply, "unique")) && !output_is_json(cli->out))
        output_note(cli->out, "the chain has several closed classes, which it never leaves, so "
                              "its limit depends on its start");
    return true;
}

const struct command command_chain = {
    .name = "chain",
    .summary = "Draw a process map, or analyse a Markov chain.",
    .details = "Prints the chain's figures, an empty line, and its stationary distribution: each "
               "symbol's share in the long run. A figure is marked `estimate` if the chain is too "
               "large to work it out in time. With --hmm alone, the chain is that of the hidden "
               "states.\n\n"
               "`lambda2` is the second-largest modulus of an eigenvalue. `mixing_time` is the "
               "fewest steps after which every start is within total variation 1/4 of the "
               "stationary distribution. `entropy_rate` is in bits a step.",
    .example = "nextsym chain --tokens chars --train /usr/share/common-licenses/GPL-3\n"
               "nextsym chain -m shop --dot | dot -Tsvg > map.svg",
    .reach = REACH_READS,
    .options = OPTIONS(
        SHARED_OPTION("train"), SHARED_OPTION("hmm"), SHARED_OPTION("tokens"), TABLE_OPTIONS,
        FLAG_OPTION("dot", "Print a graph for Graphviz, with the start, the end and counts. It has "
                           "40 --edges by default."),
        FIELD_OPTION(chain, k, .help = "How many of the commonest symbols to show."),
        FIELD_OPTION(chain, edges, .help = "How many of the commonest steps between them to show."),
        FIELD_OPTION(chain, using,
                     .help =
                         "`bigram` for the chain of symbols, or `hmm` for that of hidden states."),
        FIELD_OPTION(chain, restart,
                     .help = "Go back to the start after each end. Default: if several sequences "
                             "have ended, or the HMM has `end`.")),
    .run = run,
};
