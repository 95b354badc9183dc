#include <inttypes.h>
#include <math.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/score/accuracy.h"
#include "client/cli/commands/shared/record_print.h"
#include "client/cli/commands/shared/whole_sequences.h"
#include "client/cli/feed/echo.h"

struct total {
    double log_prob;
    int64_t symbols, unknown, sequences;
};

// The row of a sequence, until it is printed.
struct held_total {
    struct total total;
    byte_array key;
    uint64_t line, number;
};

struct scoring {
    struct total total;
    struct held_total held;
    bool each, summary, has_parts;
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

static struct total sum_of(struct total a, struct total b)
{
    return (struct total){a.log_prob + b.log_prob, a.symbols + b.symbols, a.unknown + b.unknown,
                          a.sequences + b.sequences};
}

static void print_held(struct cli *cli, struct scoring *scoring)
{
    struct held_total *held = &scoring->held;
    if (!held->total.sequences)
        return;
    print_key(cli, bytes_span(&held->key));
    print_total(cli->out, scoring, held->total);
    row_int(cli->out, "line", (int64_t)held->line);
    print_key_last(cli, bytes_span(&held->key));
    row_end(cli->out);
    held->total = (struct total){0};
}

// A FASTA record comes in several parts if it has gaps that its estimator cannot cross. They make
// one row.
static void add_sequence(struct cli *cli, struct scoring *scoring, struct total one,
                         struct span key, uint64_t line, uint64_t number)
{
    struct held_total *held = &scoring->held;
    scoring->total = sum_of(scoring->total, one);
    if (scoring->each || scoring->summary)
        return;
    if (held->number != number)
        print_held(cli, scoring);
    held->key.count = 0;
    bytes_append(&held->key, key);
    *held = (struct held_total){sum_of(held->total, one), held->key, line, number};
    if (!scoring->has_parts)
        print_held(cli, scoring);
}

static void ask_for_scores(struct cli *cli, const struct batch *batch, void *context)
{
    const struct scoring *scoring = context;
    nextsym_put_bool(cli->client, "totals", true);
    if (scoring->each)
        nextsym_put_bool(cli->client, "score", true);
    bool shows_keys = output_is_json(cli->out) || output_is_terminal(cli->out);
    if (scoring->each || (cli->tokens == TOKENS_LOG && shows_keys))
        echo_request(cli, batch, false);
}

static void print_each(struct cli *cli, const struct batch *batch, const nextsym_value *reply)
{
    const nextsym_value *bits = nextsym_get(reply, "bits");
    size_t at = 0;
    for (struct echo echo = echo_begin(batch, reply); echo_next(&echo);) {
        if (!echo.record)
            continue;
        print_key(cli, echo.key);
        print_record(cli->out, echo.record);
        row_value(cli->out, "bits", nextsym_at(bits, at++));
        if (echo.run && output_is_json(cli->out))
            row_int(cli->out, "line", (int64_t)echo.record->line);
        row_end(cli->out);
    }
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    struct scoring *scoring = context;
    struct echo echo = echo_begin(batch, reply);
    if (scoring->each)
        print_each(cli, batch, reply);
    VALUE_EACH(total, nextsym_get(reply, "totals"))
    {
        struct total one = {nextsym_real(nextsym_at(total, 3)), nextsym_int(nextsym_at(total, 1)),
                            nextsym_int(nextsym_at(total, 2)), 1};
        uint64_t line = batch->line_base + (uint64_t)nextsym_int(nextsym_at(total, 0));
        while (echo_next(&echo) && echo.record) // to the end that this total is for
            continue;
        add_sequence(cli, scoring, one, echo.key, echo.run ? echo.run->line : line,
                     echo.run ? echo.run->sequence : 0);
    }
    return true;
}

static bool score_sequence(struct cli *cli, const struct whole_sequence *sequence, void *context)
{
    const nextsym_value *reply = whole_sequence_call(cli, OP_score, sequence);
    struct total one = {nextsym_real(nextsym_get(reply, "log_prob")), (int64_t)sequence->count,
                        nextsym_int(nextsym_get(reply, "unknown")), 1};
    if (reply)
        add_sequence(cli, context, one, bytes_span(&sequence->key), sequence->line,
                     sequence->number);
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
    enum using usual =
        cli->hmm >= HMM_KIND_LABELLED || cli->tokens == TOKENS_NUMBERS ? USING_HMM : USING_NGRAM;
    scoring.counts_ends = ends && option_number(options, "using", usual) == USING_NGRAM;
    bool by_hmm = option_number(options, "using", usual) == USING_HMM;
    struct feed feed = {.learn = model_is_blank(cli) || option_flag(options, "learn"),
                        .takes_missing = by_hmm,
                        .waits =
                            !scoring.each && (cli->throw_away || !option_flag(options, "learn")),
                        .request = ask_for_scores,
                        .reply = take_reply,
                        .context = &scoring};
    scoring.has_parts = option_flag(options, "fasta") && (!by_hmm || feed.learn);
    struct whole_options wholes = {SIZE_MAX, score_sequence, &scoring, .counts_only = !by_hmm};
    bool ok = whole ? whole_sequences_read_with(cli, wholes) : feed_operands(cli, &feed);
    print_held(cli, &scoring);
    ARRAY_FREE(scoring.held.key);
    if (!ok)
        return false;
    output_new_table(cli->out);
    print_summary(cli->out, &scoring);
    return true;
}

const struct command command_score = {
    .name = "score",
    .operands = "[FILE...]",
    .summary = "Measure how likely each sequence is.",
    .details = "Prints a row for each sequence: its natural log probability, its perplexity, how "
               "many symbols it has, how many of those are unknown, and the line where it starts. "
               "The perplexity of the whole goes to standard error. Under `ngram`, the end of a "
               "sequence counts as a symbol.\n\n"
               "With no -m, --train or --hmm, it scores each symbol and then learns it.",
    .example = "nextsym score --train train.txt --summary test.txt\n"
               "nextsym score --labelled --train train.tsv test.tsv",
    .reach = REACH_READS,
    .options = OPTIONS(
        SHARED_OPTION("train"), SHARED_OPTION("hmm"), SHARED_OPTION("tokens"), TABLE_OPTIONS,
        FLAG_OPTION("summary", "Print one row for the whole input."),
        FLAG_OPTION("each", "Print each symbol with its surprise in bits."),
        FLAG_OPTION("labelled", "Test a tagger on `symbol<TAB>state` lines: print its accuracy, "
                                "then each state's precision, recall, F1 and count."),
        USING_OPTION(observe), MISSING_OPTION, FIELD_OPTION(observe, skip_unknown),
        FIELD_OPTION(score, end, .help = "Count the chance that each sequence ends where it does."),
        FLAG_OPTION("learn", "Learn each symbol after scoring it.")),
    .run = run,
};
