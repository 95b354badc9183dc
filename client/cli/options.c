#include "client/cli/options.h"

#include <errno.h>
#include <stdio.h>

#include "common/base/arguments.h"
#include "proto/codec/unpack.h"

// clang-format off
#define COMMON(reach, ...) {REACH_##reach, GROUP_COMMON, __VA_ARGS__}
#define INPUT(...) {REACH_READS, GROUP_INPUT, __VA_ARGS__}
#define DAEMON(...) {REACH_ENGINE, GROUP_DAEMON, __VA_ARGS__}
// A field of `create`. Those that are not here keep the protocol's words.
#define SETTING(field, ...) {REACH_READS, GROUP_SETTINGS, FIELD_OPTION(create, field, __VA_ARGS__)}

static const struct shared_option {
    enum reach reach; // the least that brings it
    enum option_group group;
    struct option_spec spec;
} shared_options[] = {
    COMMON(NAMED, OWN_OPTION("model", NAME, .letter = 'm', .value = "MODEL",
        .help = "Use the stored model of this name.")),
    COMMON(ENGINE, FLAG_OPTION("json", "Print JSON Lines.")),
    COMMON(NOTHING, OWN_OPTION("help", BOOL, .letter = 'h', .help = "Show the help.")),

    INPUT(TEXT_OPTION("train", "FILE",
        "Learn from this file first; without -m, nothing is stored. May be repeated.")),
    INPUT(TEXT_OPTION("symbol-field", "NAME",
        "Read a table (CSV, TSV or JSON Lines), whose events are in this column.")),
    INPUT(TEXT_OPTION("value-field", "NAME",
        "Read a table, whose numbers are in this column. Repeat it for more columns.")),
    INPUT(TEXT_OPTION("time-field", "NAME",
        "Sort a table's rows by this column. A pipe is not sorted.")),
    INPUT(TEXT_OPTION("label-field", "NAME",
        "The column of a table that holds the states, for --labelled.")),
    INPUT(FLAG_OPTION("fasta", "Read FASTA. Each record is a sequence, and N is a missing letter.")),
    INPUT(TEXT_OPTION("encoding", "NAME",
        "The input's encoding, such as UTF-16 or CP1252 (see `iconv -l`). Default: UTF-8.")),

    DAEMON(FLAG_OPTION("system", "Use the system's daemon instead of your own.")),
    DAEMON(TEXT_OPTION("connect", "ENDPOINT", CONNECT_HELP)),
    DAEMON(TEXT_OPTION("state", "DIR", "Use the models in this folder, with no daemon.")),
    DAEMON(CERTIFICATE_OPTION),
    DAEMON(SERVER_KEY_OPTION),
    DAEMON(OWN_OPTION("timeout", REAL, .value = "SECONDS", .least = 0.001, .most = 1e6,
        .help = "How long to wait for a reply, or for a daemon to come back. Default: 60.")),

    SETTING(tokens, .help = "What to split the input into; `symbols` splits it at spaces."),
    SETTING(order, .help = "How many of the latest symbols a prediction depends on. "
                           "Default: 2, or 6 for `chars` and `bytes`."),
    SETTING(states, .help = "How many hidden states to learn; 0 for no HMM."),
    SETTING(emission, .help = "The distribution of numbers in a hidden state. "
                              "Default: gaussian, unless --hmm has `rates`."),
    SETTING(hmm, .help = "Use the HMM in this JSON file, as `fit` and `parameters` write it."),
    SETTING(labelled, .help = "Learn the HMM from `symbol<TAB>state` lines, or from --label-field."),
    SETTING(key_field, .value = "NAME", .help = "Rows of a table, or JSON or logfmt lines, that "
                                                "agree in this field are one sequence."),
    SETTING(key, .value = "REGEX",
            .help = "Log lines that agree in this pattern's first group are one sequence."),
    SETTING(end_pattern, .value = "REGEX", .help = "A log line that matches ends its sequence."),
    SETTING(idle, .value = "SECONDS",
            .help = "A log's sequence ends after this long without a line. Default: 300."),
    SETTING(watch, .help = "Raise alerts. Default: for `log` only."),
    SETTING(budget, .help = "The share of normal sequences that may raise an alert for their order "
                            "or their mix of events."),
    SETTING(recency, .help = "How much of a prediction comes from the stream's own recent symbols. "
                             "Default: 0.2 for `words` and `lines`, otherwise 0."),
    SETTING(half_life, .help = "Halve all counts every N symbols, so that old input fades; 0 for never."),
    SETTING(persist, .help = "Keep what is learned on disk; otherwise a restart keeps only the settings."),
    SETTING(seed, .help = "The seed for random choices in learning."),
    {0},
};
// clang-format on

static struct choice *find_choice(const struct options *options, const char *name)
{
    ARRAY_EACH (choice, options->choices)
        if (strcmp(choice->name, name) == 0)
            return choice;
    return NULL;
}

static const char *value_name(enum field_type type)
{
    static const char *const names[TYPE_CONTEXT + 1] = {
        [TYPE_INT] = "N",     [TYPE_REAL] = "X",   [TYPE_CHOICE] = "KIND", [TYPE_NAME] = "NAME",
        [TYPE_TEXT] = "TEXT", [TYPE_MAP] = "FILE", [TYPE_CONTEXT] = "TEXT"};
    return names[type];
}

static void complete_field(struct choice *choice)
{
    struct option_spec *spec = &choice->spec;
    choice->param = op_param(spec->op, span_of(spec->name));
    const struct field_spec *field = &field_specs[choice->param->field];
    spec->type = field->type;
    spec->least = field->least;
    spec->most = field->most;
    if (!spec->help)
        spec->help = choice->param->help;
    if (field->name_size == 1)
        spec->letter = field->name[0];
}

// The first option of a name hides any later one.
static void offer(struct options *options, struct option_spec spec, enum option_group group)
{
    struct choice choice = {.spec = spec, .group = group};
    snprintf(choice.name, sizeof choice.name, "%s", spec.name);
    for (char *gap = choice.name; (gap = strchr(gap, '_'));)
        *gap = '-';
    if (spec.op != OP_COUNT)
        complete_field(&choice);
    if (!choice.spec.value)
        choice.spec.value = value_name(choice.spec.type);
    if (!find_choice(options, choice.name))
        ARRAY_PUSH(options->choices, choice);
}

static void offer_shared(struct options *options, enum reach reach, bool reads_text)
{
    for (const struct shared_option *shared = shared_options; shared->spec.name; shared++)
        if (reach >= shared->reach || (reads_text && strcmp(shared->spec.name, "encoding") == 0))
            offer(options, shared->spec, shared->group);
    for (const struct param *param = op_specs[OP_create].params; param->help; param++) {
        struct option_spec spec = {.name = field_specs[param->field].name, .op = OP_create};
        if (reach >= REACH_READS)
            offer(options, spec, GROUP_SETTINGS);
    }
}

// Takes in what the command says of an option, and moves that to `place`.
static void list(struct options *options, const struct option_spec *own, size_t place)
{
    struct choice *to = &options->choices.items[place];
    struct choice *from = own->shared ? find_choice(options, own->name) : to;
    struct choice choice = *from;
    choice.listed = true;
    choice.reworded = own->help || own->fallback;
    choice.spec.fallback = own->fallback;
    if (own->help)
        choice.spec.help = own->help;
    memmove(to + 1, to, (size_t)(from - to) * sizeof *to);
    *to = choice;
}

void options_init(struct options *options, const struct option_spec *own, enum reach reach,
                  bool reads_text)
{
    *options = (struct options){0};
    for (size_t i = 0; own && own[i].name; i++)
        if (!own[i].shared)
            offer(options, own[i], GROUP_OWN);
    offer_shared(options, reach, reads_text);
    for (size_t i = 0; own && own[i].name; i++)
        list(options, &own[i], i);
}

void options_free(struct options *options)
{
    ARRAY_EACH (choice, options->choices)
        ARRAY_FREE(choice->texts);
    ARRAY_FREE(options->choices);
}

bool choice_negatable(const struct choice *choice)
{
    if (choice->spec.negatable)
        return true;
    return choice->spec.type == TYPE_BOOL && choice->param &&
           (choice->param->need == NEED_OPTIONAL || choice->param->fallback != 0);
}

static bool parse_name(struct choice *choice, const char *const *names, const char *text,
                       struct status *status)
{
    char wanted[128] = "";
    for (size_t i = 0; names[i]; i++) {
        choice->number = (double)i;
        if (strcmp(names[i], text) == 0)
            return true;
        snprintf(wanted + strlen(wanted), sizeof wanted - strlen(wanted), "%s%s",
                 i == 0 ? "" : (names[i + 1] ? ", " : " or "), names[i]);
    }
    return FAIL(status, BAD_REQUEST, "--%s takes %s, not %s", choice->name, wanted,
                quote(span_of(text)).text);
}

static bool parse_number(struct choice *choice, const char *text, struct status *status)
{
    const struct option_spec *spec = &choice->spec;
    char *end = NULL;
    choice->number = strtod(text, &end);
    errno = 0;
    if (spec->type == TYPE_INT)
        choice->integer =
            text[0] == '-' ? strtoll(text, &end, 10) : (int64_t)strtoull(text, &end, 10);
    if (end != text && !*end && !errno && choice->number >= spec->least &&
        choice->number <= spec->most)
        return true;
    return FAIL(status, BAD_REQUEST, "--%s takes a %snumber from %.16g to %.16g, not %s",
                choice->name, spec->type == TYPE_INT ? "whole " : "", spec->least, spec->most,
                quote(span_of(text)).text);
}

static bool assign(struct choice *choice, const char *text, struct status *status)
{
    ARRAY_PUSH(choice->texts, text);
    if (choice->may_be_auto && strcmp(text, "auto") == 0)
        return true;
    switch (choice->spec.type) {
    case TYPE_BOOL:
        return parse_name(choice, (const char *[]){"false", "true", NULL}, text, status);
    case TYPE_CHOICE:
        return parse_name(choice, field_choices(choice->param->field), text, status);
    case TYPE_INT:
    case TYPE_REAL:
        return parse_number(choice, text, status);
    default:
        return true;
    }
}

static struct option_syntax syntax_of(const struct choice *choice)
{
    enum option_form form = choice->spec.type == TYPE_BOOL ? OPTION_SWITCH : OPTION_VALUE;
    return (struct option_syntax){choice->name, choice_negatable(choice) ? OPTION_BOOLEAN : form,
                                  choice->spec.letter};
}

bool options_parse(struct options *options, char **argv, struct status *status)
{
    ARRAY(struct option_syntax) syntax = {0};
    ARRAY_EACH (choice, options->choices)
        ARRAY_PUSH(syntax, syntax_of(choice));
    char program[64];
    snprintf(program, sizeof program, "nextsym %s", argv[0]);
    struct arguments arguments;
    bool ok = arguments_parse(&arguments, program, argv, syntax.items, syntax.count, status);
    ARRAY_EACH (argument, arguments.options) {
        struct choice *choice = &options->choices.items[argument->index];
        choice->given = true;
        ok = ok && assign(choice, argument->value, status);
    }
    options->operands = arguments.operands;
    options->operand_count = arguments.operand_count;
    arguments_free(&arguments);
    ARRAY_FREE(syntax);
    return ok;
}

const struct choice *option_find(const struct options *options, const char *name)
{
    const struct choice *choice = find_choice(options, name);
    return choice && choice->texts.count ? choice : NULL;
}

bool option_given(const struct options *options, const char *name)
{
    const struct choice *choice = find_choice(options, name);
    return choice && choice->given;
}

const char *option_text(const struct options *options, const char *name)
{
    const struct choice *choice = option_find(options, name);
    return choice ? choice->texts.items[choice->texts.count - 1] : NULL;
}

double option_number(const struct options *options, const char *name, double fallback)
{
    const struct choice *choice = option_find(options, name);
    return choice ? choice->number : fallback;
}

bool option_flag(const struct options *options, const char *name)
{
    return option_number(options, name, 0) != 0;
}

bool options_name_table(const struct options *options)
{
    return option_given(options, "symbol-field") || option_given(options, "value-field");
}

void option_default(struct options *options, const char *name, const char *text)
{
    struct choice *choice = find_choice(options, name);
    if (choice && !choice->texts.count)
        option_set(options, name, text);
}

void options_apply_fallbacks(struct options *options)
{
    ARRAY_EACH (choice, options->choices)
        if (choice->spec.fallback)
            option_default(options, choice->name, choice->spec.fallback);
}

void option_set(struct options *options, const char *name, const char *text)
{
    assign(find_choice(options, name), text, &(struct status){0});
}

void option_allow_auto(struct options *options, const char *name)
{
    find_choice(options, name)->may_be_auto = true;
}

bool option_is_auto(const struct options *options, const char *name)
{
    const char *text = option_text(options, name);
    return text && strcmp(text, "auto") == 0;
}
