// A command's options: its own, the fields of its requests, and those that its reach brings.
#pragma once

#include "common/base/mem.h"
#include "common/base/status.h"
#include "proto/table/ops.h"

// What a command works on. Each brings the options that it needs.
enum reach {
    REACH_NOTHING,
    REACH_ENGINE, // a daemon or a state folder, but no one model
    REACH_NAMED,  // the model that -m names
    REACH_READS,  // that, which must exist, or else a throw-away one
    REACH_LEARNS, // likewise, but a missing model is created
};

struct option_spec {
    const char *name;
    enum op op; // whose field it is; OP_COUNT for an option that is not sent
    enum field_type type;
    const char *value; // what the help calls it; FILE and DIR are completed as such
    double least, most;
    const char *help;
    const char *fallback; // the command's default, as it would be typed
    char letter;
    bool shared;    // see SHARED_OPTION
    bool negatable; // it is a flag of the command's own that may be on by default
};

// A field of an op, which `cli_begin` puts into that op's requests. Its type, range and help come
// from the command table, and its `_` is spelled `-`.
#define FIELD_OPTION(op_, field, ...)                                                              \
    {                                                                                              \
        .name = #field, .op = OP_##op_, __VA_ARGS__                                                \
    }
// One that the command's reach brings anyway, but which its help should explain. It may be given a
// `help` and a `fallback` for this command.
#define SHARED_OPTION(name_, ...)                                                                  \
    {                                                                                              \
        .name = (name_), .shared = true, __VA_ARGS__                                               \
    }
#define OWN_OPTION(name_, type_, ...)                                                              \
    {                                                                                              \
        .name = (name_), .op = OP_COUNT, .type = TYPE_##type_, __VA_ARGS__                         \
    }
#define FLAG_OPTION(name, help_) OWN_OPTION(name, BOOL, .help = (help_))
#define TEXT_OPTION(name, value_, help_) OWN_OPTION(name, TEXT, .value = (value_), .help = (help_))
#define INT_OPTION(name, least_, most_, help_)                                                     \
    OWN_OPTION(name, INT, .least = (least_), .most = (most_), .help = (help_))
#define REAL_OPTION(name, least_, most_, help_)                                                    \
    OWN_OPTION(name, REAL, .least = (least_), .most = (most_), .help = (help_))
#define TABLE_OPTIONS                                                                              \
    SHARED_OPTION("symbol-field"), SHARED_OPTION("key-field"), SHARED_OPTION("time-field")
#define STORED_MODEL_OPTIONS                                                                       \
    SHARED_OPTION("system"), SHARED_OPTION("connect"), SHARED_OPTION("state")
#define USING_OPTION(op)                                                                           \
    FIELD_OPTION(op, using,                                                                        \
                 .help = "The kind of model that answers. Default: ngram; or hmm for --hmm, "      \
                         "--labelled and numbers.")
// For the commands that reach a daemon in a way of their own.
#define CONNECT_HELP "The daemon's socket. Default: $NEXTSYM_ENDPOINT, or else your own daemon's."
#define CERTIFICATE_OPTION                                                                         \
    TEXT_OPTION("certificate", "FILE",                                                             \
                "For tcp, this client's certificate. Default: $NEXTSYM_CERTIFICATE.")
#define SERVER_KEY_OPTION                                                                          \
    TEXT_OPTION("server-key", "FILE",                                                              \
                "For tcp, the daemon's public certificate. Default: $NEXTSYM_SERVER_KEY.")
#define OPTIONS(...) ((const struct option_spec[]){__VA_ARGS__, {0}})

enum option_group {
    GROUP_OWN,
    GROUP_COMMON,
    GROUP_INPUT,
    GROUP_DAEMON,
    GROUP_SETTINGS,
    GROUP_COUNT
};

// An option as one command offers it, and what it was given.
struct choice {
    struct option_spec spec; // complete
    char name[32];
    enum option_group group;
    const struct param *param; // NULL unless it is a field
    bool listed;               // by the command itself, rather than only brought by its reach
    bool reworded;             // it has the command's own `help` or `fallback`
    bool given;                // by the user, rather than by `option_default`
    bool may_be_auto;          // its value may be the word `auto`
    ARRAY(const char *) texts; // each time it was given; the last one counts
    double number;             // 0 or 1 for a flag, or the index of a choice
    int64_t integer;
};

struct options {
    ARRAY(struct choice) choices;
    char **operands; // ends in NULL
    size_t operand_count;
};

// `own` may be NULL. `reads_text` brings --encoding, whatever the reach.
void options_init(struct options *options, const struct option_spec *own, enum reach reach,
                  bool reads_text);
void options_free(struct options *options);
// `argv[0]` is the command's name, and `argv` ends in NULL.
bool options_parse(struct options *options, char **argv, struct status *status);
// Whether a flag may be on unless it is turned off, so that `--no-NAME` is worth showing.
bool choice_negatable(const struct choice *choice);

// These take an option's name as it is typed, without dashes in front. One that the command does
// not offer is never given.
bool option_given(const struct options *options, const char *name);
// NULL if it has no value.
const struct choice *option_find(const struct options *options, const char *name);
const char *option_text(const struct options *options, const char *name);
double option_number(const struct options *options, const char *name, double fallback);
bool option_flag(const struct options *options, const char *name);
// Whether they say that the input is a table.
bool options_name_table(const struct options *options);
// Gives it a valid value, unless it has one. For a setting, this is heeded only in a new model.
void option_default(struct options *options, const char *name, const char *text);
// Does that for each option that has a `fallback`.
void options_apply_fallbacks(struct options *options);
// Gives it a valid value in any case. The text must last.
void option_set(struct options *options, const char *name, const char *text);
// Before parsing, lets a number be `auto`, which the command must then replace.
void option_allow_auto(struct options *options, const char *name);
bool option_is_auto(const struct options *options, const char *name);
