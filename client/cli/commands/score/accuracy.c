#include "client/cli/commands/score/accuracy.h"

#include "client/cli/cli_model.h"
#include "common/base/vocab.h"
#include "common/text/tokenizer.h"

struct tally {
    symbol_id state;
    int64_t labelled, decoded, correct;
};

struct marking {
    struct vocab *states;
    ARRAY(struct tally) tallies; // by state
    ARRAY(symbol_id) labels;     // of the symbols that are not yet decoded
};

static symbol_id number_state(struct marking *marking, struct span name)
{
    struct token_list storage = {0};
    symbol_id state = vocab_add(marking->states, symbol_normalise(TOKENS_SYMBOLS, name, &storage));
    token_list_free(&storage);
    if (state == marking->tallies.count)
        ARRAY_PUSH(marking->tallies, (struct tally){.state = state});
    return state;
}

static void ask_for_states(struct cli *cli, const struct batch *batch, void *context)
{
    (void)batch, (void)context;
    nextsym_put_bool(cli->client, "decode", true);
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    struct marking *marking = context;
    const nextsym_value *states = nextsym_get(reply, "states");
    for (size_t i = 0; i < batch->record_count; i++) {
        symbol_id label = number_state(marking, batch->records[i].label);
        ARRAY_PUSH(marking->labels, label);
    }
    if (batch->after_loss || nextsym_size(states) > marking->labels.count)
        return CLI_FAIL(cli, "the figures would be wrong; run the command again");
    for (size_t i = 0; i < nextsym_size(states); i++) {
        symbol_id state = number_state(marking, value_span(nextsym_at(states, i)));
        symbol_id label = marking->labels.items[i];
        marking->tallies.items[state].decoded++;
        marking->tallies.items[label].labelled++;
        marking->tallies.items[label].correct += state == label;
    }
    ARRAY_DROP(marking->labels, nextsym_size(states));
    return true;
}

static double ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static int commonest_first(const void *a, const void *b)
{
    const struct tally *x = a, *y = b;
    if (x->labelled != y->labelled)
        return x->labelled < y->labelled ? 1 : -1;
    return x->state < y->state ? -1 : 1;
}

static bool report(struct cli *cli, struct marking *marking)
{
    struct output *out = cli->out;
    int64_t correct = 0, count = 0;
    ARRAY_EACH (tally, marking->tallies) {
        correct += tally->correct;
        count += tally->labelled;
    }
    if (!count)
        return CLI_FAIL(cli, "the input has no `symbol<TAB>state` lines to score");
    if (!output_is_json(out))
        output_printf(out, "accuracy%s", output_is_terminal(out) ? " " : "\t");
    row_real(out, "accuracy", ratio(correct, count));
    row_end(out);
    output_new_table(out);
    qsort(marking->tallies.items, marking->tallies.count, sizeof(struct tally), commonest_first);
    ARRAY_EACH (tally, marking->tallies) {
        row_text(out, "state", vocab_text(marking->states, tally->state));
        row_real(out, "precision", ratio(tally->correct, tally->decoded));
        row_real(out, "recall", ratio(tally->correct, tally->labelled));
        row_real(out, "f1", ratio(2 * tally->correct, tally->decoded + tally->labelled));
        row_int(out, "count", tally->labelled);
        row_end(out);
    }
    return true;
}

bool score_accuracy(struct cli *cli)
{
    struct marking marking = {.states = vocab_new()};
    struct feed feed = {.format = &labelled_format,
                        .request = ask_for_states,
                        .reply = take_reply,
                        .context = &marking};
    bool ok = feed_operands(cli, &feed) && report(cli, &marking);
    vocab_free(marking.states);
    ARRAY_FREE(marking.tallies);
    ARRAY_FREE(marking.labels);
    return ok;
}
