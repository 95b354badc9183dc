#include "client/cli/help.h"

#include "client/cli/command_table.h"

enum { PAGE_WIDTH = 80, NAME_WIDTH = 14, OPTION_WIDTH = 24 };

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
    if (choice->spec.fallback)
        PHRASE_ADD(help, " Default: %s.", choice->spec.fallback);
    else if (param && param->need == NEED_DEFAULTED &&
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

const char *option_group_title(enum option_group group)
{
    static const char *const titles[GROUP_COUNT] = {[GROUP_COMMON] = "General",
                                                    [GROUP_INPUT] = "Input",
                                                    [GROUP_DAEMON] = "Daemon",
                                                    [GROUP_SETTINGS] = "New model"};
    return titles[group];
}

void help_overview(FILE *file)
{
    fputs("Usage: nextsym COMMAND [OPTIONS] [ARGUMENTS]\n\n"
          "Learns logs, events, text and numbers, and says what is unusual, what comes\n"
          "next, and which hidden states lie behind them. Commands that read files need no\n"
          "daemon. With -m MODEL, they use a model that the daemon, nextsymd, stores.\n",
          file);
    for (const struct command_group *group = command_groups; group->heading; group++) {
        fprintf(file, "\n%s:\n", group->heading);
        for (const struct command *const *command = group->commands; *command; command++)
            print_entry(file, (*command)->name, (*command)->summary, NAME_WIDTH);
    }
    fputs("\nTry:\n"
          "  nextsym watch /var/log/dpkg.log\n"
          "  nextsym predict --tokens words --train /usr/share/common-licenses/GPL-3 you\n\n"
          "See `nextsym COMMAND --help`, `nextsym help options` and nextsym(1).\n",
          file);
}

static void print_option(FILE *file, const struct choice *choice)
{
    print_entry(file, choice_usage(choice).text, choice_help(choice).text, OPTION_WIDTH);
}

void help_shared_options(FILE *file)
{
    struct options options;
    command_options_init(&options, NULL);
    fputs("Options that many commands share. Those of a new model are fixed once it exists.\n",
          file);
    for (enum option_group group = GROUP_COMMON; group < GROUP_COUNT; group++) {
        fprintf(file, "\n%s:\n", option_group_title(group));
        ARRAY_EACH (choice, options.choices)
            if (choice->group == group)
                print_option(file, choice);
    }
    options_free(&options);
}

// Of the shared options that the command does not list, only the commonest are explained.
static void print_options(FILE *file, const struct options *options)
{
    struct phrase others[GROUP_COUNT] = {0};
    fputs("\nOptions:\n", file);
    ARRAY_EACH (choice, options->choices) {
        if (choice->listed || choice->group == GROUP_COMMON)
            print_option(file, choice);
        else
            PHRASE_ADD(others[choice->group], "--%s ", choice->name);
    }
    const char *heading = "\nMore options, which `nextsym help options` explains:\n";
    for (enum option_group group = GROUP_INPUT; group < GROUP_COUNT; group++) {
        if (!others[group].text[0])
            continue;
        fputs(heading, file);
        print_entry(file, option_group_title(group), others[group].text, NAME_WIDTH);
        heading = "";
    }
}

static void print_examples(FILE *file, const char *lines)
{
    fprintf(file, "\nExample%s:\n", strchr(lines, '\n') ? "s" : "");
    while (*lines) {
        int size = (int)strcspn(lines, "\n");
        fprintf(file, "  %.*s\n", size, lines);
        lines += size + (lines[size] != '\0');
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
    print_examples(file, command->example);
    struct options options;
    command_options_init(&options, command);
    print_options(file, &options);
    options_free(&options);
}
