#include "client/cli/feed/feed_logs.h"

#include "client/cli/feed/feed_files.h"
#include "client/cli/logs/merged_logs.h"

// Whether there are options that only merged logs can heed.
static bool needs_merge(const struct cli *cli, const struct feed *feed)
{
    const struct options *options = &cli->options;
    return !feed->training && (option_given(options, "since") || option_given(options, "until") ||
                               option_flag(options, "follow"));
}

// An --until without its date is the first such time after --since.
static bool parse_until(struct cli *cli, const struct log_paths *logs, struct merge_options *merge)
{
    if (!merge->has_since)
        return log_moment_parse(cli, "until", logs, &merge->until);
    if (!moment_parse("until", option_text(&cli->options, "until"), &merge->until, &cli->status))
        return false;
    int64_t days = merge->until.gap == MOMENT_LACKS_DATE ? 1 : 365;
    moment_complete(&merge->until, merge->since.milliseconds + days * 24 * 3600 * 1000);
    return merge->since.zoned != merge->until.zoned ||
           merge->since.milliseconds < merge->until.milliseconds ||
           CLI_FAIL(cli, "--until must be later than --since");
}

static bool read_options(struct cli *cli, const struct log_paths *logs, struct merge_options *merge)
{
    merge->follow = option_flag(&cli->options, "follow");
    merge->has_since = option_given(&cli->options, "since");
    merge->has_until = option_given(&cli->options, "until");
    if (merge->follow && merge->has_until)
        return CLI_FAIL(cli, "--until ends the input, and --follow does not: give one");
    return (!merge->has_since || log_moment_parse(cli, "since", logs, &merge->since)) &&
           (!merge->has_until || parse_until(cli, logs, merge));
}

static bool feed_merged(struct cli *cli, const struct log_paths *logs, struct folder_watch *folders,
                        struct feed *feed)
{
    struct merge_options merge = {.encoding = folders->encoding,
                                  .folders = folders->folders.paths.count ? folders : NULL};
    if (needs_merge(cli, feed) && !read_options(cli, logs, &merge))
        return false;
    feed->merged = merged_logs_open(logs, merge, &cli->status);
    bool ok = feed->merged &&
              feed_files(cli, (const char *const *)logs->paths.items, logs->paths.count, feed);
    if (feed->merged)
        feed->lines = merged_logs_lines(feed->merged);
    if (ok && merged_logs_early(feed->merged))
        ok = CLI_FAIL(cli, "nothing was judged, since no line is as late as --since");
    else if (ok && merge.has_until && !feed->lines)
        ok = CLI_FAIL(cli, "nothing was judged, since no line is earlier than --until");
    merged_logs_close(feed->merged);
    feed->merged = NULL;
    return ok;
}

bool feed_logs(struct cli *cli, const char *const *paths, size_t count, struct feed *feed)
{
    if (cli->tokens != TOKENS_LOG && needs_merge(cli, feed))
        return CLI_FAIL(cli, "--since, --until and --follow need a model with --tokens log");
    if (cli->tokens != TOKENS_LOG)
        return feed_files(cli, paths, count, feed);
    struct folder_watch folders = {cli->out, .encoding = option_text(&cli->options, "encoding")};
    for (size_t i = 0; i < count && needs_merge(cli, feed); i++)
        if (option_flag(&cli->options, "follow") && path_is_folder(paths[i]))
            log_paths_add_one(&folders.folders, paths[i]);
    struct log_paths logs = {.may_grow = folders.folders.paths.count};
    bool ok = log_paths_add(&logs, cli, paths, count);
    if (ok && feed->leave_open && (logs.paths.count > 1 || needs_merge(cli, feed)))
        ok = feed_merged(cli, &logs, &folders, feed);
    else if (ok)
        ok = feed_files(cli, (const char *const *)logs.paths.items, logs.paths.count, feed);
    log_paths_free(&logs);
    folder_watch_free(&folders);
    return ok;
}

const char *feed_locate(const struct cli *cli, const struct feed *feed, const struct batch *batch,
                        uint64_t *line)
{
    const char *file = feed->merged ? merged_logs_locate(feed->merged, line) : batch->file;
    size_t count = cli->options.operand_count;
    return count > 1 || (count && path_is_folder(cli->options.operands[0])) ? file : NULL;
}
