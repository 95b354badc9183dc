// The `lengths`, `keys` and `lines` of an `observe`, which bring many sequences in one request.
#pragma once

#include "common/text/token_list.h"
#include "proto/codec/request.h"

// Part of the input that continues one key's sequence.
struct keyed_run {
    struct span key;
    size_t size; // in tokens, with the end of the sequence if it ends
};

typedef ARRAY(struct keyed_run) run_array;

// Gives the tokens their lines, and puts the ends of sequences among them. With `keys`, it also
// fills `runs`. Safe on any thread.
bool runs_read(const struct request *request, struct token_list *tokens, run_array *runs,
               struct status *status);
