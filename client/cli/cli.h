// What a command runs in: its options, its model, its connection to the engine, and its output.
#pragma once

#include "client/cli/command.h"
#include "client/cli/output/output.h"
#include "client/lib/client.h"

enum hmm_kind { HMM_KIND_NONE, HMM_KIND_LEARNED, HMM_KIND_LABELLED, HMM_KIND_GIVEN };

struct cli {
    const struct command *command;
    struct options options;
    struct output *out;
    struct status status;

    nextsym *client;         // NULL under REACH_NOTHING
    struct transport *local; // NULL if the engine is in a daemon
    const char *model;       // NULL under REACH_ENGINE
    bool throw_away;
    bool reads_table; // its options name the columns of one
    bool uses_hmm;    // as the command says; it may change this before its first request

    // Known after `model_open`.
    enum tokens tokens;
    enum hmm_kind hmm;

    bool model_looked_up, model_exists;
    bool whole_operands; // each is one symbol, whatever the tokenizer would make of it
    unsigned streams_made;
    bool column_ruled_out; // so input is no longer checked for one symbol on each line
    bool takes_any_text;   // even what looks like a table or the like
    bool begin_failed;     // a request could not be begun, and `status` says why
    bool had_error;        // a fault has been noted; the command goes on, and fails at its end
    bool differs;          // `diff` found changes, so the exit status is 1
    int signal;            // that cut the input short; the process ends by it
};

#define CLI_FAIL(cli, ...) FAIL(&(cli)->status, BAD_REQUEST, __VA_ARGS__)

// Connects as the options say.
bool cli_open(struct cli *cli);
// Flushes, releases and saves. Returns whether the command has succeeded after all.
bool cli_close(struct cli *cli, bool ok);

// `cli_begin` of cli_model.h, without its opening of the model.
struct map *cli_begin_unopened(struct cli *cli, enum op op);
// As nextsym_call, nextsym_send and nextsym_receive, but setting `cli->status`. A reply lasts until
// the next.
const nextsym_value *cli_call(struct cli *cli);
bool cli_send(struct cli *cli);
const nextsym_value *cli_receive(struct cli *cli);

// Adds the operands as the `context` of a `predict` or `generate` that was begun.
void cli_put_context(struct cli *cli);
// Adds one option to the request that was begun, as the field of that name.
bool cli_put_choice(struct cli *cli, const struct choice *choice);
