#include "client/cli/cli_model.h"
#include "client/cli/commands/predict/series.h"
#include "proto/codec/unpack.h"

// Packs each SYMBOL=P.
static bool put_start(struct cli *cli, const struct choice *start, struct map *request)
{
    struct packer *packer = map_key(request, "start");
    pack_map(packer, start->texts.count);
    ARRAY_EACH (text, start->texts) {
        const char *equals = strrchr(*text, '=');
        char *end = NULL;
        double p = equals ? strtod(equals + 1, &end) : 0;
        if (!equals || end == equals + 1 || *end)
            return CLI_FAIL(cli,
                            "--start takes a symbol and its probability, as in rain=0.3, not %s",
                            quote(span_of(*text)).text);
        pack_symbol(packer, (struct span){*text, (size_t)(equals - *text)});
        pack_real(packer, p);
    }
    return true;
}

static void print_remainder(struct output *out, const nextsym_value *reply, const char *key,
                            const char *label)
{
    double p = nextsym_real(nextsym_get(reply, key));
    if (!output_is_terminal(out) || !(p > 0))
        return;
    row_style(out, STYLE_DIM);
    row_text(out, "symbol", span_of(label));
    row_style(out, STYLE_DIM);
    row_real(out, "p", p);
    row_end(out);
}

// A row for each number of the vector.
static void print_expected(struct output *out, const nextsym_value *reply)
{
    const nextsym_value *mean = nextsym_get(reply, "mean"),
                        *variance = nextsym_get(reply, "variance");
    bool vector = value_object(mean)->type == MSGPACK_OBJECT_ARRAY;
    for (size_t i = 0; i < (vector ? nextsym_size(mean) : 1); i++) {
        row_value(out, "mean", vector ? nextsym_at(mean, i) : mean);
        row_value(out, "variance", vector ? nextsym_at(variance, i) : variance);
        row_end(out);
    }
}

static void print_end(struct output *out, double p)
{
    row_style(out, STYLE_DIM);
    row_text(out, "symbol", span_of("<end>"));
    row_real(out, "p", p);
    row_end(out);
}

// The end takes one of the k places if it earns it. A terminal is told of it in any case.
static void print_ranking(struct cli *cli, const nextsym_value *reply)
{
    struct output *out = cli->out;
    const struct options *options = &cli->options;
    const nextsym_value *ranked = nextsym_get(reply, "predictions");
    bool usual = (cli->reads_table || output_is_terminal(out)) && !option_given(options, "prefix");
    double end = nextsym_real(nextsym_get(reply, "end"));
    bool owes_end = option_number(options, "with-end", usual) != 0 && end > 0;
    size_t k = (size_t)option_number(options, "k", op_param(OP_predict, span_of("k"))->fallback);
    for (size_t row = 0, next = 0; row < k; row++) {
        const nextsym_value *prediction = nextsym_at(ranked, next);
        if (owes_end && (!prediction || end > nextsym_real(nextsym_get(prediction, "p")))) {
            print_end(out, end);
            owes_end = false;
        } else if (prediction) {
            row_style(out, STYLE_BOLD);
            row_entries(out, prediction);
            row_end(out);
            next++;
        }
    }
    if (owes_end && output_is_terminal(out))
        print_end(out, end);
    print_remainder(out, reply, "unknown", "(a new symbol)");
}

// Of one series, an analyst wants the next value rather than the first.
static void put_usual_context(struct cli *cli, const struct series *series, struct map *request)
{
    const struct options *options = &cli->options;
    if (cli->tokens != TOKENS_NUMBERS || options->operand_count ||
        option_given(options, "context") || option_given(options, "stream") ||
        option_given(options, "start"))
        return;
    if (series->sequences == 1)
        series_put_context(series, request);
    else
        output_note(cli->out, "this is from the start of a sequence; to go on with one, give its "
                              "latest values as arguments");
}

static bool predict(struct cli *cli, const struct series *series)
{
    struct map *request = cli_begin(cli, OP_predict);
    const struct choice *start = option_find(&cli->options, "start");
    cli_put_context(cli);
    put_usual_context(cli, series, request);
    const nextsym_value *reply = !start || put_start(cli, start, request) ? cli_call(cli) : NULL;
    if (nextsym_bool(nextsym_get(reply, "new_stream")))
        return CLI_FAIL(cli,
                        "the model has no stream %s; `nextsym learn --stream` opens one, which "
                        "lasts for a day without input",
                        quote(span_of(option_text(&cli->options, "stream"))).text);
    if (nextsym_get(reply, "mean"))
        print_expected(cli->out, reply);
    else
        print_ranking(cli, reply);
    return reply;
}

static bool run(struct cli *cli)
{
    struct series series = {0};
    bool ok = model_check_filled(cli) && model_find_with(cli, series_hooks(&series)) &&
              model_check_operands(cli) && predict(cli, &series);
    series_free(&series);
    return ok;
}

const struct command command_predict = {
    .name = "predict",
    .operands = "[SYMBOL...]",
    .summary = "Rank what may come next.",
    .details = "The arguments are the sequence so far. Prints the likeliest next symbols with "
               "their probabilities; or for numbers, the mean and variance of the next one. If "
               "--train is one series of numbers, that is the sequence so far by default. It "
               "needs --train, --hmm or -m.",
    .example = "nextsym predict --tokens words --train /usr/share/common-licenses/GPL-3 you\n"
               "nextsym predict --train clicks.csv --key-field user --symbol-field page cart\n"
               "nextsym predict -m weather --steps 7 --start sun=0.7 --start rain=0.3",
    .reach = REACH_READS,
    .options = OPTIONS(
        SHARED_OPTION("train"), SHARED_OPTION("tokens"), SHARED_OPTION("order"), TABLE_OPTIONS,
        FIELD_OPTION(predict, k, .help = "How many symbols to print."),
        FIELD_OPTION(predict, prefix),
        FIELD_OPTION(predict, loose,
                     .help = "Let --prefix match despite case, accents, apostrophes or one typing "
                             "slip. Exact matches come first."),
        OWN_OPTION("with-end", BOOL, .negatable = true,
                   .help = "Rank <end>, the end of the sequence, among the symbols. Default: for "
                           "tables, and on a terminal."),
        FIELD_OPTION(predict, context,
                     .help = "The sequence so far as one text, instead of arguments."),
        FIELD_OPTION(predict, stream, .help = "Continue from where `learn --stream NAME` stopped."),
        FIELD_OPTION(predict, sequence, .value = "KEY",
                     .help = "With --stream, continue the sequence of this key."),
        USING_OPTION(predict),
        FIELD_OPTION(predict, steps,
                     .help = "Predict this many steps ahead, by `bigram` or `hmm`."),
        TEXT_OPTION("start", "SYMBOL=P",
                    "Start from these probabilities instead of a sequence; give one for each "
                    "symbol, or under `hmm` each state."),
        FIELD_OPTION(predict, skip_unknown)),
    .run = run,
};
