#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xxhash.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/hook/hook.h"
#include "client/cli/commands/hook/unfinished.h"
#include "common/text/characters.h"

enum { SUGGEST_WAIT_MS = 50 };

enum command_verdict command_prepare(struct command_filter *filter, byte_array *command)
{
    command->count = continuations_join(command->items, command->count);
    command->count = utf8_trim_end(bytes_span(command)).size;
    return command_judge(filter, bytes_span(command));
}

bool hook_find_model(struct cli *cli)
{
    return model_find(cli) &&
           (cli->tokens == TOKENS_LINES ||
            CLI_FAIL(cli,
                     "the model \"%s\" has `tokens` %s, but commands need `lines`; name another "
                     "model with -m, or drop this one",
                     cli->model, field_choices(FIELD_tokens)[cli->tokens]));
}

// Only a hash of the folder's name is sent. A folder that has gone is no place.
void hook_put_place(struct cli *cli, const char *folder)
{
    char *path = realpath(folder ? folder : ".", NULL);
    if (path)
        nextsym_put_int(cli->client, "place", XXH32(path, strlen(path), 0));
    free(path);
}

int process_open(long id)
{
    return (int)syscall(SYS_pidfd_open, (pid_t)id, 0);
}

void process_await(long id, int milliseconds)
{
    int process = process_open(id);
    if (process < 0)
        return;
    poll(&(struct pollfd){process, POLLIN, 0}, 1, milliseconds);
    close(process);
}

bool hook_suggest(struct cli *cli, long after, const char *folder, struct span typed,
                  const nextsym_value **commands)
{
    *commands = NULL;
    process_await(after, SUGGEST_WAIT_MS);
    if (!hook_find_model(cli))
        return false;
    if (typed.size >= MAX_COMMAND_BYTES || (!cli->model_exists && !cli->throw_away))
        return true;
    pack_bytes(map_key(cli_begin(cli, OP_suggest), "prefix"), typed);
    nextsym_put_string(cli->client, "stream", option_text(&cli->options, "stream"));
    hook_put_place(cli, folder);
    *commands = nextsym_get(cli_call(cli), "suggestions");
    return *commands;
}
