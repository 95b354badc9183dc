#include "client/cli/cli_model.h"
#include "client/cli/commands/decode/decode.h"
#include "client/cli/commands/decode/paths.h"
#include "client/cli/feed/echo.h"

static void ask_for_states(struct cli *cli, const struct batch *batch, void *context)
{
    (void)context;
    nextsym_put_bool(cli->client, "decode", true);
    echo_request(cli, batch, true);
}

static bool take_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                       void *paths)
{
    (void)cli;
    paths_take(paths, batch, reply);
    return true;
}

bool decode_live(struct cli *cli, bool learn)
{
    struct paths paths = {.cli = cli};
    struct feed feed = {.learn = learn,
                        .takes_missing = true,
                        .request = ask_for_states,
                        .reply = take_reply,
                        .context = &paths};
    bool ok = feed_operands(cli, &feed);
    paths_finish(&paths);
    return ok;
}
