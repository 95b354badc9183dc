#include "client/cli/feed/record_formats.h"

#include "client/cli/reader/fasta_reader.h"
#include "client/cli/reader/table_reader.h"

static bool check_columns(const struct options *options, struct status *status)
{
    static const char *const of_tables[] = {"time-field", "label-field"};
    for (size_t i = 0; i < COUNT_OF(of_tables); i++)
        if (option_given(options, of_tables[i]) && !options_name_table(options))
            return FAIL(status, BAD_REQUEST, "--%s needs --symbol-field or --value-field",
                        of_tables[i]);
    static const char *const single[] = {"symbol-field", "key-field", "time-field", "label-field"};
    for (size_t i = 0; i < COUNT_OF(single); i++)
        if (option_given(options, single[i]) && option_find(options, single[i])->texts.count > 1)
            return FAIL(status, BAD_REQUEST, "give --%s only once", single[i]);
    const struct choice *values = option_find(options, "value-field");
    return !values || values->texts.count <= MAX_WIDTH ||
           FAIL(status, BAD_REQUEST, "give --value-field at most %d times", MAX_WIDTH);
}

bool record_options_check(struct options *options, struct status *status)
{
    bool values = option_given(options, "value-field");
    int forms = values + option_given(options, "symbol-field") + option_flag(options, "fasta");
    if (forms > 1)
        return FAIL(status, BAD_REQUEST,
                    "give only one of --symbol-field, --value-field and --fasta");
    if (forms)
        option_default(options, "tokens", values ? "numbers" : "symbols");
    return check_columns(options, status);
}

static struct columns columns_of(const struct options *options, bool labelled)
{
    const struct choice *values = option_find(options, "value-field");
    struct columns columns = {.count = COLUMN_VALUE, .missing = option_text(options, "missing")};
    columns.names[COLUMN_KEY] = option_text(options, "key-field");
    columns.names[COLUMN_TIME] = option_text(options, "time-field");
    columns.names[COLUMN_LABEL] = labelled ? option_text(options, "label-field") : NULL;
    columns.names[COLUMN_SYMBOL] = option_text(options, "symbol-field");
    for (size_t i = 0; values && i < values->texts.count; i++)
        columns.names[columns.count++] = values->texts.items[i];
    return columns;
}

static bool check_model(struct cli *cli, const struct feed *feed)
{
    const struct options *options = &cli->options;
    if (cli->tokens == TOKENS_LOG)
        return CLI_FAIL(cli, "a `log` model finds its own symbols: leave out --tokens log, or else "
                             "the options of a table or of FASTA");
    if ((cli->tokens == TOKENS_NUMBERS) != option_given(options, "value-field"))
        return CLI_FAIL(cli,
                        cli->tokens == TOKENS_NUMBERS
                            ? "the model is one of numbers: name their column with --value-field"
                            : "--value-field needs a model of numbers, and this one has symbols");
    if (option_given(options, "label-field") && cli->hmm != HMM_KIND_LABELLED && feed->learn)
        return CLI_FAIL(cli, "--label-field needs a model that is --labelled");
    return !feed->labelled || option_given(options, "label-field") ||
           CLI_FAIL(cli, "labelled input needs its states: name their column with --label-field");
}

bool record_format_new(struct cli *cli, const struct feed *feed, const char *const *paths,
                       size_t count, struct input_format **format)
{
    const struct options *options = &cli->options;
    *format = NULL;
    if (!options_name_table(options) && !option_flag(options, "fasta"))
        return true;
    if (!check_model(cli, feed))
        return false;
    if (option_flag(options, "fasta")) {
        *format = fasta_format_new(feed->takes_missing && !feed->learn);
        return true;
    }
    struct table_plan plan = {
        .columns = columns_of(options, feed->labelled),
        .files = count,
        .live = count == 1 && !input_can_reread(paths[0]) && !feed->training && !feed->waits,
        .gathers = !feed_raises_alerts(cli),
        .by_key = feed_raises_alerts(cli) || (!feed->training && option_given(options, "stream")),
        .timed = feed_raises_alerts(cli),
        .leave_open = feed->leave_open};
    *format = table_format_new(&plan, cli->out);
    return true;
}
