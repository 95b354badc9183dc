#include "client/cli/commands/shared/hmm_print.h"

#include <math.h>
#include <stdio.h>

#include "client/cli/cli_model.h"
#include "client/cli/output/json.h"
#include "common/base/vocab.h"

enum { DISTINCTIVE_SYMBOLS = 5 };

static void print_json(struct output *out, const char *before, const nextsym_value *value)
{
    byte_array json = {0};
    bytes_append(&json, span_of(before));
    json_append_value(&json, value);
    output_raw(out, bytes_span(&json));
    ARRAY_FREE(json);
}

// A line for each member, and for each row of a matrix.
static void print_indented(struct output *out, const nextsym_value *hmm)
{
    for (size_t i = 0; i < nextsym_size(hmm); i++) {
        const nextsym_value *value = nextsym_at(hmm, i);
        print_json(out, i ? ",\n  " : "{\n  ", nextsym_key_at(hmm, i));
        if (!nextsym_size(value) ||
            value_object(nextsym_at(value, 0))->type != MSGPACK_OBJECT_ARRAY) {
            print_json(out, ": ", value);
            continue;
        }
        for (size_t row = 0; row < nextsym_size(value); row++)
            print_json(out, row ? ",\n    " : ": [\n    ", nextsym_at(value, row));
        output_raw(out, span_of("\n  ]"));
    }
    output_raw(out, span_of("\n}\n"));
}

// The stationary distribution of the hidden chain, by state.
struct shares {
    struct vocab *states;
    double_array p;
};

static bool fetch_shares(struct cli *cli, struct shares *shares)
{
    cli_begin(cli, OP_chain);
    nextsym_put_string(cli->client, "using", "hmm");
    nextsym_put_int(cli->client, "k", MAX_STATES);
    const nextsym_value *reply = cli_call(cli);
    VALUE_EACH(entry, nextsym_get(reply, "stationary"))
    {
        vocab_add(shares->states, value_span(nextsym_get(entry, "symbol")));
        ARRAY_PUSH(shares->p, nextsym_real(nextsym_get(entry, "p")));
    }
    return reply;
}

static double share_of(const struct shares *shares, const nextsym_value *state)
{
    symbol_id id = vocab_find(shares->states, value_span(state));
    return id < shares->p.count ? shares->p.items[id] : 0;
}

static double cell(const nextsym_value *matrix, size_t row, size_t column)
{
    return nextsym_real(nextsym_at(nextsym_at(matrix, row), column));
}

// Those that add most to the divergence of the state's emissions from the `overall` ones.
static void print_distinctive(struct output *out, const nextsym_value *hmm, size_t state,
                              const double *overall)
{
    const nextsym_value *symbols = nextsym_get(hmm, "symbols"),
                        *emission = nextsym_get(hmm, "emission");
    size_t count = nextsym_size(symbols);
    double *weights = mem_new(count, sizeof *weights);
    for (size_t k = 0; k < count; k++)
        if (cell(emission, state, k) > 0)
            weights[k] = cell(emission, state, k) * log(cell(emission, state, k) / overall[k]);
    byte_array text = {0};
    for (int shown = 0; shown < DISTINCTIVE_SYMBOLS; shown++) {
        size_t best = 0;
        for (size_t k = 1; k < count; k++)
            best = weights[k] > weights[best] ? k : best;
        if (!count || weights[best] <= 0)
            break;
        char chance[32];
        snprintf(chance, sizeof chance, " (%.2g)", cell(emission, state, best));
        bytes_append(&text, span_of(shown ? "  " : ""));
        bytes_append(&text, value_span(nextsym_at(symbols, best)));
        bytes_append(&text, span_of(chance));
        weights[best] = 0;
    }
    row_text(out, "telling symbols", bytes_span(&text));
    ARRAY_FREE(text);
    free(weights);
}

static void print_row(struct output *out, const char *name, const nextsym_value *row, bool roots)
{
    byte_array text = {0};
    VALUE_EACH(item, row)
    {
        char number[32];
        snprintf(number, sizeof number, "  %.5g",
                 roots ? sqrt(nextsym_real(item)) : nextsym_real(item));
        bytes_append(&text, span_of(text.count ? number : number + 2));
    }
    if (row)
        row_text(out, name, bytes_span(&text));
    ARRAY_FREE(text);
}

static void print_numbers(struct output *out, const nextsym_value *hmm, size_t state)
{
    print_row(out, "rate", nextsym_at(nextsym_get(hmm, "rates"), state), false);
    print_row(out, "mean", nextsym_at(nextsym_get(hmm, "means"), state), false);
    print_row(out, "std dev", nextsym_at(nextsym_get(hmm, "variances"), state), true);
}

static void print_states(struct output *out, const nextsym_value *hmm, const struct shares *shares)
{
    const nextsym_value *states = nextsym_get(hmm, "states"),
                        *emission = nextsym_get(hmm, "emission");
    size_t symbols = nextsym_size(nextsym_get(hmm, "symbols"));
    double *overall = mem_new(symbols, sizeof *overall);
    for (size_t i = 0; i < nextsym_size(states); i++) {
        double share = share_of(shares, nextsym_at(states, i));
        for (size_t k = 0; k < symbols; k++)
            overall[k] += share * cell(emission, i, k);
    }
    for (size_t i = 0; i < nextsym_size(states); i++) {
        char share[32], stay[32];
        snprintf(share, sizeof share, "%4.1f%%", 100 * share_of(shares, nextsym_at(states, i)));
        snprintf(stay, sizeof stay, "%9.1f", 1 / (1 - cell(nextsym_get(hmm, "transition"), i, i)));
        row_style(out, STYLE_BOLD);
        row_value(out, "state", nextsym_at(states, i));
        row_text(out, "share", span_of(share));
        row_text(out, "mean stay", span_of(stay));
        if (emission)
            print_distinctive(out, hmm, i, overall);
        else
            print_numbers(out, hmm, i);
        row_end(out);
    }
    free(overall);
}

bool parameters_print(struct cli *cli)
{
    struct shares shares = {.states = vocab_new()};
    const nextsym_value *hmm = NULL;
    if (!output_is_terminal(cli->out) || fetch_shares(cli, &shares)) {
        cli_begin(cli, OP_parameters);
        hmm = nextsym_get(cli_call(cli), "hmm");
    }
    if (hmm && output_is_terminal(cli->out))
        print_states(cli->out, hmm, &shares);
    else if (hmm)
        (output_is_json(cli->out) ? output_json : print_indented)(cli->out, hmm);
    vocab_free(shares.states);
    ARRAY_FREE(shares.p);
    return hmm;
}
