#include "client/cli/cli_model.h"
#include "client/cli/commands/diff/change_order.h"
#include "client/cli/commands/diff/change_print.h"
#include "client/cli/reader/input_file.h"

enum { TERMINAL_ROWS = 5 };

static bool check_operands(struct cli *cli)
{
    const struct options *options = &cli->options;
    bool by_time = option_given(options, "at");
    if (!by_time && option_given(options, "window"))
        return CLI_FAIL(cli, "--window needs --at");
    if (!by_time && options->operand_count < 2)
        return CLI_FAIL(cli, "give one or more good logs and then the bad one, or --at TIME");
    size_t piped = 0;
    for (size_t i = 0; i < options->operand_count; i++)
        piped += strcmp(options->operands[i], "-") == 0;
    return (piped <= 1 || CLI_FAIL(cli, "standard input can be read only once")) &&
           input_check_paths((const char *const *)options->operands, options->operand_count,
                             &cli->status);
}

static bool read_logs(struct cli *cli, struct log_paths *logs, struct comparison *comparison)
{
    size_t count = cli->options.operand_count;
    for (size_t i = 0; i < count; i++)
        if (!log_paths_add(logs + i, cli, (const char *const *)cli->options.operands + i, 1))
            return false;
    return comparison_read_logs(comparison, cli, logs, count);
}

static bool read_by_time(struct cli *cli, struct log_paths *log, struct comparison *comparison)
{
    size_t count;
    const char *const *paths = operand_paths(cli, &count);
    return duration_parse("window", option_text(&cli->options, "window"), &comparison->window,
                          &cli->status) &&
           log_paths_add(log, cli, paths, count) &&
           log_moment_parse(cli, "at", log, &comparison->at) &&
           comparison_read_by_time(comparison, cli, log);
}

static void report(struct cli *cli, struct comparison *comparison)
{
    change_array changes = {0};
    changes_find(comparison, &changes);
    changes_rank(comparison, &changes);
    bool terminal = output_is_terminal(cli->out);
    double limit =
        option_number(&cli->options, "k", terminal ? TERMINAL_ROWS : (double)changes.count);
    changes_print(cli->out, comparison, &changes, (size_t)limit);
    if (terminal && !changes.count)
        output_note(cli->out, "nothing has changed");
    cli->differs = changes.count;
    ARRAY_FREE(changes);
}

static bool run(struct cli *cli)
{
    if (!check_operands(cli))
        return false;
    size_t count = MAX(cli->options.operand_count, 1);
    struct log_paths *logs = mem_new(count, sizeof *logs);
    struct comparison comparison;
    comparison_init(&comparison);
    bool ok =
        (option_given(&cli->options, "at") ? read_by_time : read_logs)(cli, logs, &comparison);
    if (ok)
        report(cli, &comparison);
    comparison_free(&comparison);
    for (size_t i = 0; i < count; i++)
        log_paths_free(logs + i);
    free(logs);
    return ok;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "[FILE...]",
    .summary = "Show how a bad log differs from good ones.",
    .details = "`diff GOOD... BAD` compares the last log with the others. `diff --at TIME "
               "[FILE...]` compares the window from TIME with what came before. A TIME is such as "
               "" MOMENT_FORMS ".\n\n"
               "A change is `new`, `missing`, `more`, `fewer` or `value`, and the most telling "
               "come first. In a pipe, it is a row of change, file, line, text, template, before "
               "and after. The exit status is 0 with no changes, 1 with some, and 2 on an error.",
    .example = "nextsym diff passed.log failed.log\n"
               "nextsym diff --at 14:05 /var/log/nginx",
    .reach = REACH_NOTHING,
    .reads_text = true,
    .options = OPTIONS(
        TEXT_OPTION("at", "TIME", "Compare the window that starts at this time."),
        OWN_OPTION("window", TEXT, .value = "DURATION", .fallback = "30m",
                   .help = "Its length, such as 90s, 10m or 2h."),
        OWN_OPTION("k", INT, .letter = 'k', .least = 1, .most = 1e9,
                   .help = "Print this many changes. Default: 5 on a terminal, and otherwise all."),
        FLAG_OPTION("json", "Print JSON Lines.")),
    .run = run,
};
