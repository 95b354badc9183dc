// Feeds files to a `log` model: a folder stands for its files, and logs that are left open are
// merged by time. Those that are judged also heed the command's --since, --until and --follow.
#pragma once

#include "client/cli/feed/feed_options.h"

// As `feed_files`, to which it leaves all other models.
bool feed_logs(struct cli *cli, const char *const *paths, size_t count, struct feed *feed);
// For use during a reply: turns a line of the batch's input into one of a file, and returns that
// file's name, or NULL if the command was given only one.
const char *feed_locate(const struct cli *cli, const struct feed *feed, const struct batch *batch,
                        uint64_t *line);
