#include "client/cli/commands/shared/exported.h"

#include "client/cli/reader/input_file.h"

const nextsym_value *exported_send(struct cli *cli, enum op op, const char *path)
{
    byte_array data = {0};
    bool read = input_read_all(path, NULL, &data, &cli->status);
    nextsym_begin(cli->client, op_specs[op].name, cli->model);
    nextsym_put_bytes(cli->client, "data", data.items, data.count);
    ARRAY_FREE(data);
    if (!read)
        return NULL;
    if (!option_given(&cli->options, "timeout"))
        nextsym_set_timeout(cli->client, 10 * 60 * 1000); // a model may hold gigabytes
    const nextsym_value *reply = nextsym_call(cli->client);
    const struct status *status = client_status(cli->client);
    if (!reply)
        status_set(&cli->status, status->code, "%s: %s",
                   strcmp(path, "-") ? path : "standard input", status->message);
    return reply;
}
