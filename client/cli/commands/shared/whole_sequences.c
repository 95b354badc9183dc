#include "client/cli/commands/shared/whole_sequences.h"

#include <inttypes.h>

#include "client/cli/cli_model.h"
#include "client/cli/feed/echo.h"

struct splitting {
    struct whole_sequence open;
    const char *missing;
    size_t most;
    bool (*take)(struct cli *cli, const struct whole_sequence *sequence, void *context);
    void *context;
};

typedef ARRAY(struct whole_sequence) sequence_array;

static void ask_for_symbols(struct cli *cli, const struct batch *batch, void *context)
{
    (void)batch, (void)context;
    nextsym_put_bool(cli->client, "echo", true);
    nextsym_put_bool(cli->client, "numbers", true);
}

static void add_symbol(struct splitting *splitting, const nextsym_value *symbol, uint64_t line)
{
    struct whole_sequence *open = &splitting->open;
    if (!open->count++)
        open->line = line;
    if (splitting->missing && span_equal(value_span(symbol), span_of(splitting->missing)))
        pack_nil(&open->items);
    else
        pack_object(&open->items, value_object(symbol));
}

static sequence_array split(struct splitting *splitting, const struct batch *batch,
                            const nextsym_value *reply)
{
    sequence_array closed = {0};
    splitting->open.file = batch->file;
    for (struct echo echo = echo_begin(batch, reply); echo_next(&echo);) {
        if (echo.symbol) {
            add_symbol(splitting, echo.symbol, echo.line);
        } else if (splitting->open.count) {
            ARRAY_PUSH(closed, splitting->open);
            splitting->open = (struct whole_sequence){.file = batch->file};
        }
    }
    return closed;
}

static bool check_length(struct cli *cli, const struct whole_sequence *sequence, size_t most)
{
    return sequence->count <= most || CLI_FAIL(cli,
                                               "%s: the sequence at line %" PRIu64
                                               " is longer than the %zu symbols that these options "
                                               "allow; split it, or leave them out",
                                               sequence->file, sequence->line, most);
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *context)
{
    struct splitting *splitting = context;
    // All is copied first, since the reply lasts only until `take` makes a request.
    sequence_array closed = split(splitting, batch, reply);
    bool ok = true;
    ARRAY_EACH (sequence, closed) {
        ok = ok && check_length(cli, sequence, splitting->most) &&
             splitting->take(cli, sequence, splitting->context);
        packer_free(&sequence->items);
    }
    ARRAY_FREE(closed);
    return ok && check_length(cli, &splitting->open, splitting->most);
}

bool whole_sequences_read(struct cli *cli, size_t most,
                          bool (*take)(struct cli *cli, const struct whole_sequence *sequence,
                                       void *context),
                          void *context)
{
    struct splitting splitting = {.missing = option_text(&cli->options, "missing"),
                                  .most = most,
                                  .take = take,
                                  .context = context};
    struct feed feed = {.request = ask_for_symbols, .reply = take_reply, .context = &splitting};
    bool ok = feed_operands(cli, &feed);
    packer_free(&splitting.open.items);
    return ok;
}

void whole_sequence_pack(const struct whole_sequence *sequence, struct packer *packer)
{
    pack_array(packer, sequence->count);
    pack_raw(packer, packer_span(&sequence->items));
    packer->failed |= sequence->items.failed;
}

const nextsym_value *whole_sequence_call(struct cli *cli, enum op op,
                                         const struct whole_sequence *sequence)
{
    whole_sequence_pack(sequence, map_key(cli_begin(cli, op), "symbols"));
    ARRAY_EACH (choice, cli->options.choices)
        if (choice->given && choice->spec.op == OP_observe &&
            op_param(op, span_of(choice->spec.name)))
            cli_put_choice(cli, choice);
    const nextsym_value *reply = cli_call(cli);
    struct status cause = cli->status;
    if (!reply)
        status_set(&cli->status, cause.code, "%s: the sequence at line %" PRIu64 ": %s",
                   sequence->file, sequence->line, cause.message);
    return reply;
}
