#include "client/cli/commands/score/accuracy.h"

#include "client/cli/cli_model.h"
#include "common/base/vocab.h"
#include "common/text/tokenizer.h"

struct tally {
    symbol_id state;
    int64_t labelled, decoded, correct;
};

struct evaluation {
    struct vocab *states;
    ARRAY(struct tally) tallies; // by state
    ARRAY(symbol_id) labels;     // of the symbols that are not yet decoded
};

static symbol_id number_state(struct evaluation *evaluation, struct span name)
{
    struct token_list storage = {0};
    symbol_id state =
        vocab_add(evaluation->states, symbol_normalise(TOKENS_SYMBOLS, name, &storage));
    token_list_free(&storage);
    if (state == evaluation->tallies.count)
        ARRAY_PUSH(evaluation->tallies, (struct tally){.state = state});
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
    struct evaluation *evaluation = context;
    const nextsym_value *states = nextsym_get(reply, "states");
    for (size_t i = 0; i < batch->record_count; i++) {
        symbol_id label = number_state(evaluation, batch->records[i].label);
        ARRAY_PUSH(evaluation->labels, label);
    }
    if (batch->after_loss || nextsym_size(states) > evaluation->labels.count)
        return CLI_FAIL(cli, "the figures would be wrong; run the command again");
    for (size_t i = 0; i < nextsym_size(states); i++) {
        symbol_id state = number_state(evaluation, value_span(nextsym_at(states, i)));
        symbol_id label = evaluation->labels.items[i];
        evaluation->tallies.items[state].decoded++;
        evaluation->tallies.items[label].labelled++;
        evaluation->tallies.items[label].correct += state == label;
    }
    ARRAY_DROP(evaluation->labels, nextsym_size(states));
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

static bool report(struct cli *cli, struct evaluation *evaluation)
{
    struct output *out = cli->out;
    int64_t correct = 0, count = 0;
    ARRAY_EACH (tally, evaluation->tallies) {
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
    qsort(evaluation->tallies.items, evaluation->tallies.count, sizeof(struct tally),
          commonest_first);
    ARRAY_EACH (tally, evaluation->tallies) {
        row_text(out, "state", vocab_text(evaluation->states, tally->state));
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
    struct evaluation evaluation = {.states = vocab_new()};
    struct feed feed = {.format = &labelled_format,
                        .waits = true,
                        .request = ask_for_states,
                        .reply = take_reply,
                        .context = &evaluation};
    bool ok = feed_operands(cli, &feed) && report(cli, &evaluation);
    vocab_free(evaluation.states);
    ARRAY_FREE(evaluation.tallies);
    ARRAY_FREE(evaluation.labels);
    return ok;
}
