#include <inttypes.h>
#include <math.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/score/accuracy.h"
#include "client/cli/commands/shared/whole_sequences.h"

struct total {
    double log_prob;
    int64_t symbols, unknown, sequences;
};

struct scoring {
    struct total total;
    bool each, summary;
    bool counts_ends; // as predictions, in the perplexity
};

static double perplexity(const struct scoring *scoring, struct total total)
{
    return exp(-total.log_prob / (double)(total.symbols + scoring->counts_ends * total.sequences));
}

static void print_total(struct output *out, const struct scoring *scoring, struct total total)
{
    row_real(out, "log_prob", total.log_prob);
    row_real(out, "perplexity", perplexity(scoring, total));
    row_int(out, "symbols", total.symbols);
    row_int(out, "unknown", total.unknown);
}

static void add_sequence(struct output *out, struct scoring *scoring, struct total one,
                         uint64_t line)
{
    scoring->total.log_prob += one.log_prob;
    scoring->total.symbols += one.symbols;
    scoring->total.unknown += one.unknown;
    scoring->total.sequences++;
    if (scoring->each || scoring->summary)
        return;
    print_total(out, scoring, one);
    row_int(out, "line", (int64_t)line);
    row_end(out);
}

static void ask_for_scores(struct cli *cli, const struct batch *batch, void *context)
{
    (void)batch;
    nextsym_put_bool(cli->client, "totals", true);
    if (((const struct scoring *)context)->each) {
        nextsym_put_bool(cli->client, "echo", true);
        nextsym_put_bool(cli->client, "score", true);
    }
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    const nextsym_value *bits = nextsym_get(reply, "bits");
    size_t at = 0;
    VALUE_EACH(symbol, nextsym_get(reply, "symbols"))
    {
        row_value(cli->out, "symbol", symbol);
        row_value(cli->out, "bits", nextsym_at(bits, at++));
        row_end(cli->out);
    }
    VALUE_EACH(total, nextsym_get(reply, "totals"))
    {
        struct total one = {nextsym_real(nextsym_at(total, 3)), nextsym_int(nextsym_at(total, 1)),
                            nextsym_int(nextsym_at(total, 2)), 1};
        add_sequence(cli->out, context, one,
                     batch->line_base + (uint64_t)nextsym_int(nextsym_at(total, 0)));
    }
    return true;
}

static bool score_sequence(struct cli *cli, const struct whole_sequence *sequence, void *context)
{
    const nextsym_value *reply = whole_sequence_call(cli, OP_score, sequence);
    struct total one = {nextsym_real(nextsym_get(reply, "log_prob")), (int64_t)sequence->count,
                        nextsym_int(nextsym_get(reply, "unknown")), 1};
    if (reply)
        add_sequence(cli->out, context, one, sequence->line);
    return reply;
}

static void print_summary(struct output *out, const struct scoring *scoring)
{
    struct total total = scoring->total;
    if (!total.sequences)
        return;
    if (scoring->summary) {
        print_total(out, scoring, total);
        row_int(out, "sequences", total.sequences);
        row_end(out);
    } else if (output_flush(out), !output_closed(out)) {
        output_note(out, "perplexity %.6g (%.4g bits); %" PRId64 " of %" PRId64 " symbols unknown",
                    perplexity(scoring, total), log2(perplexity(scoring, total)), total.unknown,
                    total.symbols);
    }
}

static bool run(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (option_flag(options, "labelled"))
        return model_check_filled(cli) && score_accuracy(cli);
    bool ends = option_number(options, "end", 1) != 0;
    bool whole = !ends || option_given(options, "missing");
    struct scoring scoring = {.each = option_flag(options, "each"),
                              .summary = option_flag(options, "summary")};
    if (whole && (scoring.each || option_flag(options, "learn")))
        return CLI_FAIL(cli, "--missing and --no-end do not go with --each or --learn");
    if ((whole && !model_check_filled(cli)) || !model_find(cli))
        return false;
    enum using usual = cli->hmm >= HMM_KIND_LABELLED ? USING_HMM : USING_NGRAM;
    scoring.counts_ends = ends && option_number(options, "using", usual) == USING_NGRAM;
    struct feed feed = {.learn = model_is_blank(cli) || option_flag(options, "learn"),
                        .request = ask_for_scores,
                        .reply = take_reply,
                        .context = &scoring};
    if (!(whole ? whole_sequences_read(cli, SIZE_MAX, score_sequence, &scoring)
                : feed_operands(cli, &feed)))
        return false;
    output_new_table(cli->out);
    print_summary(cli->out, &scoring);
    return true;
}

const struct command command_score = {
    .name = "score",
    .operands = "[FILE...]",
    .summary = "Give the probability of each sequence.",
    .details = "Prints a row for each: `log_prob` (natural), `perplexity`, `symbols`, `unknown` "
               "symbols, and the `line` where it starts. The perplexity of the whole goes to "
               "standard error. Under `ngram`, it counts each end of a sequence as a symbol.\n\n"
               "With no -m, --train or --hmm, it scores each symbol and then learns it.",
    .example = "nextsym score --train train.txt --summary test.txt\n"
               "nextsym score --labelled --train train.tsv test.tsv",
    .reach = REACH_READS,
    .options = OPTIONS(
        FIELD_OPTION(observe, using), FLAG_OPTION("summary", "Print only one row, for the whole."),
        FLAG_OPTION("each", "Print `symbol<TAB>bits` for each symbol instead."),
        FLAG_OPTION("labelled", "Decode `symbol<TAB>state` lines, and print the accuracy, then "
                                "each state's precision, recall, F1 and count."),
        MISSING_OPTION, FIELD_OPTION(observe, skip_unknown), FIELD_OPTION(score, end),
        FLAG_OPTION("learn", "Learn each symbol, once it is scored.")),
    .run = run,
};
