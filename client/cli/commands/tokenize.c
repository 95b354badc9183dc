#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/record_print.h"
#include "client/cli/feed/echo.h"

static bool shows_numbers(const struct cli *cli)
{
    return output_is_json(cli->out) || output_is_terminal(cli->out);
}

static void ask_for_symbols(struct cli *cli, const struct batch *batch, void *context)
{
    (void)batch, (void)context;
    nextsym_put_bool(cli->client, "echo", true);
    nextsym_put_bool(cli->client, "numbers", shows_numbers(cli));
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    (void)context;
    bool numbers = shows_numbers(cli);
    for (struct echo echo = echo_begin(batch, reply); echo_next(&echo);) {
        if (!echo.record) {
            // A log's sequences are interleaved, so their ends would mean nothing here.
            if (cli->tokens != TOKENS_LOG)
                print_sequence_end(cli, echo.key);
            continue;
        }
        print_key(cli, echo.key);
        if (numbers) {
            row_int(cli->out, "line", (int64_t)echo.record->line);
            row_value(cli->out, "id", echo.id);
        }
        print_record(cli->out, echo.record);
        row_end(cli->out);
    }
    return true;
}

static bool run(struct cli *cli)
{
    struct options *options = &cli->options;
    cli->column_ruled_out = cli->takes_any_text = true;
    if (cli->throw_away) {
        option_default(options, "order", "1");
        option_default(options, "watch", "false");
    }
    if (!model_find(cli))
        return false;
    // Symbols are numbered, and log templates found, only as they are learned.
    struct feed feed = {.learn = cli->throw_away && cli->hmm != HMM_KIND_LABELLED &&
                                 (shows_numbers(cli) || cli->tokens == TOKENS_LOG),
                        .request = ask_for_symbols,
                        .reply = take_reply};
    return feed_operands(cli, &feed);
}

const struct command command_tokenize = {
    .name = "tokenize",
    .operands = "[FILE...]",
    .summary = "Show how text is split into symbols.",
    .details = "Prints a symbol on each line, and an empty line after each sequence. --json adds "
               "the `line` where it starts, and its `id` in the model that -m names, or null if "
               "that has not learned it.",
    .example = "echo \"It isn't far. Shall we?\" | nextsym tokenize --tokens words",
    .reach = REACH_READS,
    .options = OPTIONS(SHARED_OPTION("tokens"), SHARED_OPTION("encoding")),
    .run = run,
};
