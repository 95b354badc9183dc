#include "client/cli/cli.h"

#include <errno.h>
#include <unistd.h>

#include "client/cli/reader/json_file.h"
#include "client/embedded/engine_link.h"
#include "client/lib/socket.h"
#include "proto/codec/endpoint.h"

static const char *option_or_variable(const struct cli *cli, const char *name, const char *variable)
{
    const char *text = option_text(&cli->options, name);
    if (!text)
        text = getenv(variable);
    return text && text[0] ? text : NULL;
}

static bool connect_daemon(struct cli *cli)
{
    const struct options *options = &cli->options;
    const char *endpoint = option_flag(options, "system")
                               ? SYSTEM_ENDPOINT
                               : option_or_variable(cli, "connect", "NEXTSYM_ENDPOINT");
    cli->client = client_new(socket_transport_new(endpoint, true));
    if (!cli->client)
        return CLI_FAIL(cli, "cannot make a connection: %s", strerror(errno));
    nextsym_set_timeout(cli->client, (int)(option_number(options, "timeout", 60) * 1000));
    const char *own = option_text(options, "certificate");
    const char *server = option_text(options, "server-key");
    bool uses_keys = endpoint && span_starts_with(span_of(endpoint), span_of("tcp://"));
    if (!uses_keys && (own || server))
        output_note(cli->out, "--certificate and --server-key have no effect without tcp");
    return !uses_keys || nextsym_set_keys(cli->client, own, server) ||
           CLI_FAIL(cli, "%s", nextsym_error(cli->client));
}

static bool connect_local(struct cli *cli, const char *folder)
{
    cli->local = engine_link_open(folder, true, &cli->status);
    if (!cli->local)
        return false;
    cli->client = client_new(cli->local);
    if (!cli->client)
        return CLI_FAIL(cli, "cannot make a connection: %s", strerror(errno));
    nextsym_set_timeout(cli->client, -1);
    return true;
}

bool cli_open(struct cli *cli)
{
    const struct options *options = &cli->options;
    enum reach reach = cli->command->reach;
    const char *folder = option_text(options, "state");
    int places =
        (folder != NULL) + option_given(options, "connect") + option_flag(options, "system");
    output_set_json(cli->out, option_flag(options, "json"));
    cli->reads_table = options_name_table(options);
    cli->uses_hmm = cli->command->uses_hmm;
    if (reach == REACH_NOTHING)
        return true;
    cli->model = option_text(options, "model");
    if (!cli->model && !option_given(options, "train"))
        cli->model = cli->command->default_model;
    if (places > 1)
        return CLI_FAIL(cli, "give only one of --connect, --system and --state");
    if (!cli->model && (reach == REACH_NAMED || (reach > REACH_NAMED && places)))
        return CLI_FAIL(cli, "name the model with -m; `nextsym list` shows those there are");
    if (folder && (reach == REACH_ENGINE || reach == REACH_READS) && access(folder, F_OK) != 0)
        return CLI_FAIL(cli, "there is no state folder %s; `nextsym learn` makes one", folder);
    cli->throw_away = reach >= REACH_READS && !cli->model;
    if (cli->throw_away)
        cli->model = "throw-away";
    return folder || cli->throw_away ? connect_local(cli, folder) : connect_daemon(cli);
}

bool cli_close(struct cli *cli, bool ok)
{
    struct status status;
    bool was_closed = output_closed(cli->out);
    if (!output_finish(cli->out, &status) && (ok || was_closed)) {
        cli->status = status;
        ok = false;
    } else if (was_closed && cli->status.code == STATUS_OK) {
        ok = true; // the pipe was closed on purpose, as by `head`
    }
    if (cli->client)
        nextsym_cancel(cli->client);
    if (!client_close(cli->client, &status) && ok)
        ok = CLI_FAIL(cli, "%s", status.message);
    options_free(&cli->options);
    return ok && !cli->had_error;
}

bool cli_put_choice(struct cli *cli, const struct choice *choice)
{
    const char *text = choice->texts.items[choice->texts.count - 1];
    struct packer *packer = map_key(client_request(cli->client), choice->spec.name);
    enum field_type type = choice->spec.type;
    if (type == TYPE_MAP)
        return json_pack_file(text, option_text(&cli->options, "encoding"), packer, &cli->status);
    if (type == TYPE_BOOL)
        pack_bool(packer, choice->number != 0);
    else if (type == TYPE_INT && choice->number < 0)
        pack_int(packer, choice->integer);
    else if (type == TYPE_INT)
        pack_uint(packer, (uint64_t)choice->integer);
    else if (type == TYPE_REAL)
        pack_real(packer, choice->number);
    else
        pack_symbol(packer, span_of(text));
    return true;
}

struct map *cli_begin_unopened(struct cli *cli, enum op op)
{
    bool has_model = op_param(op, span_of("model"));
    cli->begin_failed = false;
    nextsym_begin(cli->client, op_specs[op].name, has_model ? cli->model : NULL);
    ARRAY_EACH (choice, cli->options.choices)
        if (choice->spec.op == op && choice->texts.count && !cli->begin_failed)
            cli->begin_failed = !cli_put_choice(cli, choice);
    return client_request(cli->client);
}

static bool check(struct cli *cli, bool ok)
{
    if (!ok)
        cli->status = *client_status(cli->client);
    return ok;
}

bool cli_send(struct cli *cli)
{
    return !cli->begin_failed && check(cli, nextsym_send(cli->client));
}

const nextsym_value *cli_call(struct cli *cli)
{
    if (cli->begin_failed)
        return NULL;
    const nextsym_value *reply = nextsym_call(cli->client);
    check(cli, reply);
    return reply;
}

const nextsym_value *cli_receive(struct cli *cli)
{
    const nextsym_value *reply = nextsym_receive(cli->client);
    check(cli, reply);
    return reply;
}

void cli_put_context(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (!options->operand_count)
        return;
    if (cli->tokens == TOKENS_LINES || cli->tokens == TOKENS_LOG || cli->tokens == TOKENS_NUMBERS ||
        cli->reads_table || cli->whole_operands) {
        nextsym_put_strings(cli->client, "context", (const char *const *)options->operands,
                            options->operand_count);
        return;
    }
    byte_array text = {0};
    for (char **operand = options->operands; *operand; operand++) {
        bytes_append(&text, span_of(*operand));
        if (cli->tokens == TOKENS_SYMBOLS || cli->tokens == TOKENS_WORDS)
            ARRAY_PUSH(text, ' ');
    }
    nextsym_put_bytes(cli->client, "context", text.items, text.count);
    ARRAY_FREE(text);
}
