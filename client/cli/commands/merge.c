#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/exported.h"

static bool merge(struct cli *cli, const char *path)
{
    const nextsym_value *reply = exported_send(cli, cli->model_exists ? OP_merge : OP_import, path);
    // Another client may have made the model meanwhile. A pipe cannot be read again.
    if (!reply && client_status(cli->client)->code == STATUS_EXISTS && strcmp(path, "-") != 0) {
        cli->status.code = STATUS_OK;
        reply = exported_send(cli, OP_merge, path);
    }
    const char *hmm = nextsym_text(nextsym_get(reply, "hmm"));
    bool kept = strcmp(hmm, "kept") == 0;
    if (kept || strcmp(hmm, "replaced") == 0)
        output_note(cli->out, "%s: the counts were added; HMMs of this kind do not add, so %s",
                    path,
                    kept ? "the model's own was kept"
                         : "the file's, which has more evidence, "
                           "replaced the model's");
    cli->model_exists = true;
    return reply;
}

static bool run(struct cli *cli)
{
    size_t count;
    const char *const *paths = operand_paths(cli, &count);
    if (!input_check_paths(paths, count, &cli->status))
        return false;
    if (!model_find(cli) && client_status(cli->client)->code != STATUS_NOT_FOUND)
        return false;
    cli->status.code = STATUS_OK;
    for (size_t i = 0; i < count; i++) {
        if (merge(cli, paths[i]))
            continue;
        if (i)
            output_note(cli->out, "the files before %s were merged; do not give them again",
                        paths[i]);
        return false;
    }
    return true;
}

const struct command command_merge = {
    .name = "merge",
    .operands = "[FILE...]",
    .summary = "Add exported models to a stored one.",
    .details = "A missing model is created. Counts and labelled HMMs add exactly. Learned HMMs "
               "cannot be added, so the one that has seen more input stays.",
    .example = "nextsym merge -m all east.nextsym west.nextsym",
    .reach = REACH_NAMED,
    .options = OPTIONS(STORED_MODEL_OPTIONS),
    .run = run,
};
