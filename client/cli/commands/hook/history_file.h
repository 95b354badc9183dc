// Reads the history files of bash, zsh and fish.
#pragma once

#include "common/base/mem.h"

struct history_file {
    struct span rest;
    bool from_fish; // an entry has shown that
};

// It reads from `text`, whose line ends it may change.
struct history_file history_open(byte_array *text);
// Replaces `command` with the next one, as it was typed: it may have several lines. False at the
// end.
bool history_next(struct history_file *file, byte_array *command);
