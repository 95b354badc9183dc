// A command that the model has learned n times is passed over for its first n times in the file. So
// a file can be imported again, whole, grown or cut short, and no record of it need be kept.
#include "client/cli/cli_model.h"
#include "client/cli/commands/hook/history_file.h"
#include "client/cli/commands/hook/hook.h"
#include "client/cli/reader/input_file.h"
#include "common/base/vocab.h"

enum { BATCH_BYTES = 256 << 10, COUNTS_AT_ONCE = 256 };

struct import {
    struct vocab *distinct;
    id_array commands;
    int64_t *counts; // in the model, of each distinct one
    size_t learned, private, unprintable;
};

static void read_commands(struct import *import, byte_array *text)
{
    struct command_filter *filter = command_filter_new();
    struct history_file file = history_open(text);
    byte_array command = {0};
    while (history_next(&file, &command)) {
        enum command_verdict verdict = command_prepare(filter, &command);
        import->private += verdict == COMMAND_PRIVATE;
        import->unprintable += verdict == COMMAND_UNPRINTABLE && command.count;
        if (verdict == COMMAND_ORDINARY)
            ARRAY_PUSH(import->commands, vocab_add(import->distinct, bytes_span(&command)));
    }
    ARRAY_FREE(command);
    command_filter_free(filter);
}

static bool fetch_counts(struct cli *cli, struct import *import)
{
    symbol_id total = vocab_limit(import->distinct);
    import->counts = mem_new(total, sizeof *import->counts);
    for (symbol_id sent = 0, received = 0; received < total; received++) {
        for (; sent < total && sent - received < COUNTS_AT_ONCE; sent++) {
            pack_symbol(map_key(cli_begin(cli, OP_counts), "symbol"),
                        vocab_text(import->distinct, sent));
            if (!cli_send(cli))
                return false;
        }
        const nextsym_value *reply = cli_receive(cli);
        if (!reply)
            return false;
        import->counts[received] = nextsym_int(nextsym_get(reply, "count"));
    }
    return true;
}

static bool send_batch(struct cli *cli, byte_array *text)
{
    pack_bytes(map_key(cli_begin(cli, OP_observe), "text"), bytes_span(text));
    text->count = 0;
    return cli_call(cli);
}

// A command that is passed over leaves an empty line, so that its neighbours are not taken to have
// followed each other.
static bool learn_commands(struct cli *cli, struct import *import)
{
    byte_array text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < import->commands.count; i++) {
        symbol_id id = import->commands.items[i];
        if (import->counts[id]-- <= 0) {
            bytes_append(&text, vocab_text(import->distinct, id));
            import->learned++;
        }
        if (text.count)
            ARRAY_PUSH(text, '\n');
        ok = text.count < BATCH_BYTES || send_batch(cli, &text);
    }
    ok = ok && (!text.count || send_batch(cli, &text));
    ARRAY_FREE(text);
    return ok;
}

static bool import_text(struct cli *cli, const char *path, byte_array *text)
{
    struct import import = {.distinct = vocab_new()};
    read_commands(&import, text);
    bool ok = import.commands.count || !import.unprintable ||
              !memchr(text->items, 0, text->count) ||
              CLI_FAIL(cli, "%s is not a history in UTF-8; --encoding names another", path);
    ok = ok && fetch_counts(cli, &import) && learn_commands(cli, &import);
    if (ok)
        output_note(cli->out,
                    "%s: %zu learned, %zu known already, %zu kept out as private, %zu not one "
                    "printable line",
                    path, import.learned, import.commands.count - import.learned, import.private,
                    import.unprintable);
    vocab_free(import.distinct);
    ARRAY_FREE(import.commands);
    free(import.counts);
    return ok;
}

bool history_import(struct cli *cli, char *const *paths)
{
    bool ok = true;
    for (; ok && *paths; paths++) {
        byte_array text = {0};
        ok = input_read_all(*paths, option_text(&cli->options, "encoding"), &text, &cli->status) &&
             import_text(cli, *paths, &text);
        ARRAY_FREE(text);
    }
    return ok;
}
