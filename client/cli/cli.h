// What a command runs in: its options, its model, the way to the engine, and its output.
#pragma once

#include "client/cli/command.h"
#include "client/cli/output.h"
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
    bool uses_hmm; // as the command says; it may change this before its first request

    // Known after `model_open`.
    enum tokens tokens;
    enum hmm_kind hmm;

    bool model_sought, model_exists;
    unsigned streams_made;
    bool lines_settled; // a line of one symbol is no sign of the wrong tokenizer
    bool broken;        // a request could not be begun, and `status` says why
    bool flawed;        // a fault has been noted; the command goes on, and fails at its end
    int signal;         // that cut the input short; the process ends by it
};

#define CLI_FAIL(cli, ...) FAIL(&(cli)->status, BAD_REQUEST, __VA_ARGS__)

// Connects as the options say.
bool cli_open(struct cli *cli);
// Flushes, releases and saves. Returns whether the command has succeeded after all.
bool cli_close(struct cli *cli, bool ok);

// Begins a request, with the model and the options that are fields of `op`. If the op takes a model
// that has not been opened, this opens it. Add more with nextsym_put_*(cli->client, ...), or pack
// them into the map that is returned. A failure shows in `cli_call` or `cli_send`.
struct map *cli_begin(struct cli *cli, enum op op);
// As their namesakes in the library, but setting `cli->status`. A reply lasts until the next.
const nextsym_value *cli_call(struct cli *cli);
bool cli_send(struct cli *cli);
const nextsym_value *cli_receive(struct cli *cli);

// Adds the operands as the `context` of a `predict` or `generate` that was begun.
void cli_put_context(struct cli *cli);
// Adds one option to the request that was begun, as the field of that name.
bool cli_put_choice(struct cli *cli, const struct choice *choice);

// ---- The model

// Finds it and checks its settings against the options, and learns --train. It may still be
// missing afterwards, but `tokens` and `hmm` are known.
bool model_find(struct cli *cli);
// The same, and then creates it if need be.
bool model_open(struct cli *cli);
// Whether it is a throw-away model that neither --train nor --hmm fills.
bool model_is_blank(const struct cli *cli);
// Fails, with advice, if it is.
bool model_check_filled(struct cli *cli);

// ---- Replies

static inline struct span value_span(const nextsym_value *value)
{
    const msgpack_object *object = value_object(value);
    if (object && object->type == MSGPACK_OBJECT_STR)
        return (struct span){object->via.str.size ? object->via.str.ptr : "", object->via.str.size};
    return (struct span){nextsym_text(value), nextsym_size(value)};
}

// Declares `item`, which walks an array. NULL is an empty one.
#define VALUE_EACH(item, array)                                                                    \
    for (const nextsym_value *item##_array = (array), *(item) = nextsym_at(item##_array, 0);       \
         (item); (item) = value_next(item##_array, item))

static inline const nextsym_value *value_next(const nextsym_value *array, const nextsym_value *item)
{
    const msgpack_object_array *items = &value_object(array)->via.array;
    const msgpack_object *next = value_object(item) + 1;
    return next < items->ptr + items->size ? object_value(next) : NULL;
}
