#include "client/cli/cli_model.h"
#include "client/cli/output/format.h"

static void print_pairs(struct output *out, const nextsym_value *reply)
{
    const nextsym_value *states = nextsym_get(reply, "states");
    size_t at = 0;
    const nextsym_value *values = nextsym_get(reply, "values");
    VALUE_EACH(symbol, values ? values : nextsym_get(reply, "symbols"))
    {
        row_value(out, values ? "value" : "symbol", symbol);
        row_value(out, "state", nextsym_at(states, at++));
        row_end(out);
    }
    row_end(out);
}

// A pipe often ends at a terminal, as with `head`. Only `bytes` are not text, and go as they are.
static void print_escaped(struct cli *cli, struct span text)
{
    if (cli->tokens == TOKENS_BYTES) {
        output_text(cli->out, text);
        return;
    }
    byte_array escaped = {0};
    format_escaped(&escaped, text, ESCAPE_PROSE);
    output_raw(cli->out, bytes_span(&escaped));
    ARRAY_FREE(escaped);
}

static void print_text(struct cli *cli, struct span text, bool several)
{
    bool ends_line = text.size && text.data[text.size - 1] == '\n';
    bool verbatim = cli->tokens == TOKENS_BYTES && !several && !output_is_terminal(cli->out);
    print_escaped(cli, text);
    if (!ends_line && !verbatim)
        output_raw(cli->out, span_of("\n"));
    if (several &&
        (cli->tokens == TOKENS_LINES || cli->tokens == TOKENS_LOG || cli->tokens == TOKENS_NUMBERS))
        output_raw(cli->out, span_of("\n"));
}

static bool draw(struct cli *cli, uint64_t index, bool several)
{
    const struct choice *seed = option_find(&cli->options, "seed");
    struct map *request = cli_begin(cli, OP_generate);
    cli_put_context(cli);
    nextsym_put_bool(cli->client, "join", true);
    if (seed) // a golden-ratio step keeps the later draws of one seed apart from the next seed's
        pack_uint(map_key(request, "seed"), (uint64_t)seed->integer + (index << 32) * 0x9e3779b9);
    const nextsym_value *reply = cli_call(cli);
    if (!reply)
        return false;
    if (!option_flag(&cli->options, "with-states")) {
        if (output_is_json(cli->out))
            output_entries(cli->out, reply, NULL);
        else
            print_text(cli, value_span(nextsym_get(reply, "text")), several);
    } else if (nextsym_get(reply, "states")) {
        print_pairs(cli->out, reply);
    } else {
        return CLI_FAIL(cli, "only an HMM has states; add --using hmm");
    }
    return !output_closed(cli->out);
}

static bool run(struct cli *cli)
{
    uint64_t count = (uint64_t)option_number(&cli->options, "count", 1);
    bool ok = model_check_filled(cli) && model_check_operands(cli);
    for (uint64_t i = 0; ok && i < count; i++)
        ok = draw(cli, i, count > 1);
    return ok;
}

const struct command command_generate = {
    .name = "generate",
    .operands = "[SYMBOL...]",
    .summary = "Make up new sequences like those that were learned.",
    .details = "The arguments are a prompt. Prints it and what follows it, as text. Control "
               "characters other than tabs and line ends are written as `\\xHH` or `\\r`, unless "
               "the model has `bytes` and the output is not a terminal.",
    .example = "nextsym generate --tokens words --train /usr/share/common-licenses/GPL-3 You\n"
               "nextsym generate --hmm casino.json --length 300 --with-states",
    .reach = REACH_READS,
    .options = OPTIONS(
        SHARED_OPTION("train"), SHARED_OPTION("hmm"), SHARED_OPTION("tokens"),
        FIELD_OPTION(generate, length, .help = "The most symbols in a sequence."),
        OWN_OPTION("count", INT, .letter = 'n', .least = 0, .most = 1e15,
                   .help = "How many sequences. Default: 1."),
        FIELD_OPTION(generate, temperature,
                     .help = "Under 1 favours likely symbols, and over 1 rare ones; 0 "
                             "always takes the likeliest."),
        INT_OPTION("seed", -0x1p63, 0x1p64, "Makes the output repeatable."), USING_OPTION(generate),
        FIELD_OPTION(generate, context,
                     .help = "The sequence so far as one text, instead of arguments."),
        FLAG_OPTION("with-states", "Print `symbol<TAB>state` lines, from an HMM.")),
    .run = run,
};
