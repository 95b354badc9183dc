#include "client/cli/commands/alerts/position.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "client/cli/cli_model.h"

#define PREFIX "alerts/"

// A command may hold a password, so only its hash is sent.
static bool name_producer(struct cli *cli, struct position *position)
{
    const struct options *options = &cli->options;
    const char *name = option_text(options, "name"), *command = option_text(options, "exec");
    size_t size = sizeof position->producer;
    if (name && (!name[0] || strlen(PREFIX) + strlen(name) >= size))
        return CLI_FAIL(cli, "--name takes 1 to %zu bytes", size - 1 - strlen(PREFIX));
    if (name)
        snprintf(position->producer, size, PREFIX "%s", name);
    else if (command && option_flag(options, "follow"))
        snprintf(position->producer, size, PREFIX "%016" PRIx64,
                 XXH3_64bits_withSeed(command, strlen(command),
                                      (uint64_t)option_number(options, "severity", 0)));
    return true;
}

static const nextsym_value *look_up(struct cli *cli, const struct position *position)
{
    cli_begin(cli, OP_producer);
    nextsym_put_string(cli->client, "producer", position->producer);
    return cli_call(cli);
}

bool position_load(struct cli *cli, struct position *position)
{
    if (!name_producer(cli, position))
        return false;
    if (!position->producer[0])
        return true;
    const nextsym_value *reply = look_up(cli, position);
    position->number = position->saved =
        strtoll(nextsym_text(nextsym_get(reply, "checkpoint")), NULL, 10);
    return reply;
}

bool position_save(struct cli *cli, struct position *position)
{
    if (!position->producer[0] || position->saved == position->number)
        return true;
    const nextsym_value *reply = look_up(cli, position);
    if (!reply)
        return false;
    int64_t seq = nextsym_int(nextsym_get(reply, "seq"));
    cli_begin(cli, OP_observe);
    nextsym_put_bool(cli->client, "learn", false);
    nextsym_put_string(cli->client, "producer", position->producer);
    nextsym_put_int(cli->client, "seq", seq + 1);
    nextsym_put_int(cli->client, "checkpoint", position->number);
    if (!cli_call(cli))
        return false;
    position->saved = position->number;
    return true;
}
