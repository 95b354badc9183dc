#include "client/cli/options.h"

#include <errno.h>
#include <stdio.h>

#include "common/base/arguments.h"
#include "proto/codec/unpack.h"

// clang-format off
static const struct shared_option {
    enum reach reach; // the least that brings it
    struct option_spec spec;
} shared_options[] = {
    {REACH_NAMED, OWN_OPTION("model", NAME, .letter = 'm', .value = "MODEL",
        .help = "Use this lasting model, in the daemon or in --state.")},
    {REACH_READS, TEXT_OPTION("train", "FILE",
        "First learn this file, as into a throw-away model. May be repeated.")},
    {REACH_READS, TEXT_OPTION("encoding", "NAME",
        "Convert input from this encoding, such as UTF-16 or CP1252 (see `iconv -l`).")},
    {REACH_READS, TEXT_OPTION("symbol-field", "NAME",
        "The input is a table (CSV, TSV or JSON Lines), and this column is the symbol.")},
    {REACH_READS, TEXT_OPTION("value-field", "NAME",
        "The input is a table, and this column is a number. Repeat it for a vector.")},
    {REACH_READS, TEXT_OPTION("time-field", "NAME",
        "Read a table's file in the order of this column. A pipe is read as it comes.")},
    {REACH_READS, TEXT_OPTION("label-field", "NAME",
        "The column of a table that holds the states for --labelled.")},
    {REACH_READS, FLAG_OPTION("fasta",
        "The input is FASTA: each record is a sequence of letters, and N is missing.")},
    {REACH_ENGINE, TEXT_OPTION("connect", "ENDPOINT",
        "The daemon: otherwise $NEXTSYM_ENDPOINT, or else the user's socket.")},
    {REACH_ENGINE, FLAG_OPTION("system", "Use the system's daemon, which is shared.")},
    {REACH_ENGINE, TEXT_OPTION("state", "DIR", "Open this state folder, with no daemon.")},
    {REACH_ENGINE, TEXT_OPTION("certificate", "FILE",
        "For tcp, this client's certificate: otherwise $NEXTSYM_CERTIFICATE.")},
    {REACH_ENGINE, TEXT_OPTION("server-key", "FILE",
        "For tcp, the daemon's public certificate: otherwise $NEXTSYM_SERVER_KEY.")},
    {REACH_ENGINE, OWN_OPTION("timeout", REAL, .value = "SECONDS", .least = 0.001, .most = 1e6,
        .help = "How long to wait for a reply, or for a daemon to come back. Default: 60.")},
    {REACH_ENGINE, FLAG_OPTION("json", "Print JSON Lines.")},
    {REACH_NOTHING, OWN_OPTION("help", BOOL, .letter = 'h', .help = "Show the help.")},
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

void options_init(struct options *options, const struct option_spec *own, enum reach reach,
                  bool reads_text)
{
    *options = (struct options){0};
    for (; own && own->name; own++)
        offer(options, *own, GROUP_OWN);
    for (size_t i = 0; i < COUNT_OF(shared_options); i++) {
        const struct shared_option *shared = &shared_options[i];
        if (reach >= shared->reach || (reads_text && strcmp(shared->spec.name, "encoding") == 0))
            offer(options, shared->spec, GROUP_COMMON);
    }
    for (const struct param *param = op_specs[OP_create].params; param->help; param++) {
        struct option_spec spec = {.name = field_specs[param->field].name, .op = OP_create};
        if (param->field == FIELD_hmm)
            spec.help = "Use the HMM in this JSON file instead, as `parameters` writes it.";
        if (param->field == FIELD_key_field)
            spec.help = "The column of a table, or the field of a structured log line, that names "
                        "its sequence.";
        if (reach >= REACH_READS)
            offer(options, spec, GROUP_SETTINGS);
    }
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
