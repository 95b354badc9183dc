#include "client/cli/help.h"

#include "client/cli/command_table.h"

enum { PAGE_WIDTH = 80, OPTION_WIDTH = 24 };

#define PHRASE_ADD(phrase, ...)                                                                    \
    snprintf(strchr((phrase).text, '\0'), sizeof(phrase).text - strlen((phrase).text), __VA_ARGS__)

struct phrase choice_usage(const struct choice *choice)
{
    struct phrase usage = {""};
    if (choice->spec.letter)
        PHRASE_ADD(usage, "-%c%s", choice->spec.letter, choice->name[1] ? ", " : "");
    if (choice->name[1])
        PHRASE_ADD(usage, "--%s%s", choice_negatable(choice) ? "[no-]" : "", choice->name);
    if (choice->spec.value)
        PHRASE_ADD(usage, " %s", choice->spec.value);
    return usage;
}

struct phrase param_default(const struct param *param)
{
    struct phrase value = {""};
    enum field_type type = field_specs[param->field].type;
    if (param->need != NEED_DEFAULTED)
        return value;
    if (type == TYPE_BOOL)
        PHRASE_ADD(value, "%s", param->fallback != 0 ? "true" : "false");
    else if (type == TYPE_CHOICE)
        PHRASE_ADD(value, "%s", field_choices(param->field)[(size_t)param->fallback]);
    else
        PHRASE_ADD(value, "%g", param->fallback);
    return value;
}

struct phrase choice_help(const struct choice *choice)
{
    struct phrase help = {""};
    const struct param *param = choice->param;
    PHRASE_ADD(help, "%s", choice->spec.help);
    if (choice->spec.type == TYPE_CHOICE) {
        const char *const *names = field_choices(param->field);
        for (size_t i = 0; names[i]; i++)
            PHRASE_ADD(help, "%s%s%s", i ? " " : " One of: ", names[i], names[i + 1] ? "," : ".");
    }
    if (param && param->need == NEED_DEFAULTED &&
        (choice->spec.type != TYPE_BOOL || choice_negatable(choice)))
        PHRASE_ADD(help, " Default: %.32s.", param_default(param).text);
    return help;
}

// Carries on from `column`, and ends the line.
static void print_wrapped(FILE *file, const char *text, int column, int indent)
{
    while (*text) {
        int size = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + size >= PAGE_WIDTH)
            column = fprintf(file, "\n") - 1;
        int gap = column < indent ? indent - column : column > indent;
        column += fprintf(file, "%*s%.*s", size ? gap : 0, "", size, text);
        text += size;
        if (*text && *text++ == '\n')
            column = fprintf(file, "\n") - 1;
    }
    fputc('\n', file);
}

static void print_entry(FILE *file, const char *term, const char *text, int indent)
{
    int column = fprintf(file, "  %s", term);
    if (column >= indent - 1)
        column = fprintf(file, "\n") - 1;
    print_wrapped(file, text, column, indent);
}

void help_overview(FILE *file)
{
    fputs("Usage: nextsym COMMAND [-m MODEL] [OPTIONS] [ARGUMENTS]\n\n"
          "Learns streams of symbols, and predicts, scores and decodes them. With -m it\n"
          "uses a lasting model in the daemon. Without, it needs no daemon: --train or\n"
          "--hmm fills a throw-away model.\n\nCommands:\n",
          file);
    for (const struct command *const *command = commands; *command; command++)
        print_entry(file, (*command)->name, (*command)->summary, 14);
    fputs("\nExample:\n  nextsym predict --train book.txt --tokens words one of\n\n"
          "See `nextsym COMMAND --help`, and nextsym(1).\n",
          file);
}

static void print_options(FILE *file, const struct options *options, bool all)
{
    struct phrase settings = {""};
    fputs("\nOptions:\n", file);
    ARRAY_EACH (choice, options->choices) {
        if (all || choice->group != GROUP_SETTINGS)
            print_entry(file, choice_usage(choice).text, choice_help(choice).text, OPTION_WIDTH);
        else
            PHRASE_ADD(settings, "--%s ", choice->name);
    }
    if (settings.text[0]) {
        fputs("\nSettings of a new model, which `nextsym create --help` explains:\n", file);
        print_wrapped(file, settings.text, 0, 2);
    }
}

void help_command(FILE *file, const struct command *command)
{
    fprintf(file, "Usage: nextsym %s [OPTIONS]%s%s\n\n", command->name,
            command->operands ? " " : "", command->operands ? command->operands : "");
    print_wrapped(file, command->summary, 0, 0);
    if (command->details) {
        fputc('\n', file);
        print_wrapped(file, command->details, 0, 0);
    }
    struct options options;
    command_options_init(&options, command);
    print_options(file, &options, strcmp(command->name, "create") == 0);
    options_free(&options);
    fputs("\nExample:\n", file);
    for (const char *line = command->example; *line;) {
        int size = (int)strcspn(line, "\n");
        fprintf(file, "  %.*s\n", size, line);
        line += size + (line[size] != '\0');
    }
}
