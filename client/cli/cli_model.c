#include "client/cli/cli_model.h"

#include "client/cli/feed/feed_logs.h"
#include "common/base/quote.h"

static bool train(struct cli *cli, const char *const *paths, size_t count, struct feed feed)
{
    feed.learn = feed.training = true;
    feed.format = model_input_format(cli);
    feed.leave_open = cli->tokens == TOKENS_LOG;
    if (!input_check_paths(paths, count, &cli->status) || !feed_logs(cli, paths, count, &feed))
        return false;
    return feed.symbols || (feed.leave_open && feed.lines) || !cli->throw_away ||
           CLI_FAIL(cli, "%s has no symbols to train on", paths[0]);
}

bool model_find(struct cli *cli)
{
    return model_find_with(cli, (struct feed){0});
}

bool model_find_with(struct cli *cli, struct feed hooks)
{
    if (cli->model_looked_up)
        return true;
    if (!model_look_up(cli))
        return false;
    cli->model_looked_up = true;
    const struct choice *files = option_find(&cli->options, "train");
    return !files || train(cli, files->texts.items, files->texts.count, hooks);
}

bool model_open(struct cli *cli)
{
    return model_find(cli) && model_create_if_missing(cli);
}

bool model_is_blank(const struct cli *cli)
{
    return cli->throw_away && !option_given(&cli->options, "train") &&
           !option_given(&cli->options, "hmm");
}

bool model_check_filled(struct cli *cli)
{
    return !model_is_blank(cli) ||
           CLI_FAIL(cli, "`%s` needs a model: give -m MODEL, --train FILE or --hmm FILE",
                    cli->command->name);
}

bool model_check_operands(struct cli *cli)
{
    if (!model_open(cli))
        return false;
    for (size_t i = 0; cli->tokens == TOKENS_SYMBOLS && i < cli->options.operand_count; i++) {
        const char *operand = cli->options.operands[i];
        if (!cli->reads_table && !strchr(operand, ' '))
            continue;
        nextsym_begin(cli->client, "counts", cli->model);
        nextsym_put_string(cli->client, "symbol", operand);
        bool known = nextsym_int(nextsym_get(nextsym_call(cli->client), "count")) > 0;
        cli->whole_operands |= known;
        if (!known && cli->reads_table && cli->hmm != HMM_KIND_GIVEN)
            output_note(cli->out, "the model has never seen %s", quote(span_of(operand)).text);
    }
    return true;
}

struct map *cli_begin(struct cli *cli, enum op op)
{
    if (!op_param(op, span_of("model")) || model_open(cli))
        return cli_begin_unopened(cli, op);
    cli->begin_failed = true;
    nextsym_begin(cli->client, op_specs[op].name, cli->model);
    return client_request(cli->client);
}

const char *const *operand_paths(const struct cli *cli, size_t *count)
{
    static const char *const standard[] = {"-"};
    *count = MAX(cli->options.operand_count, 1);
    return cli->options.operand_count ? (const char *const *)cli->options.operands : standard;
}

bool feed_operands(struct cli *cli, struct feed *feed)
{
    size_t count;
    const char *const *paths = operand_paths(cli, &count);
    return input_check_paths(paths, count, &cli->status) && model_find(cli) &&
           feed_logs(cli, paths, count, feed);
}
