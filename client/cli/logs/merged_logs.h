// Several logs as one input, in order of time and an event at a time.
//
// The input comes in parts, whose lines are numbered apart: first each log that has no time stamps,
// and then all the others together.
#pragma once

#include "client/cli/logs/folder_watch.h"
#include "client/cli/logs/log_moment.h"
#include "client/cli/reader/input_file.h"

struct merge_options {
    const char *encoding;
    bool follow;                  // wait at the end of each file, and go on through its rotation
    struct folder_watch *folders; // where later logs are followed too; or NULL
    bool has_since, has_until;
    struct moment since, until; // `until` ends the input, and is not part of it
};

struct merged_logs;

struct merged_logs *merged_logs_open(const struct log_paths *logs, struct merge_options options,
                                     struct status *status);
void merged_logs_close(struct merged_logs *merged);

// Opens the next part, if there is one. Close `input` before the next call.
bool merged_logs_next_part(struct merged_logs *merged, struct input_file *input);
// How many lines of the files have been read.
uint64_t merged_logs_lines(const struct merged_logs *merged);
// Whether the text of the last read, which is whole events, is from before `since`.
bool merged_logs_early(const struct merged_logs *merged);
// Turns a line of the part into one of a file, and returns that file's name. If the line is too old
// for that, it becomes 0 and the name is empty.
const char *merged_logs_locate(const struct merged_logs *merged, uint64_t *line);
