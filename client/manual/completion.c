#include "client/cli/command_table.h"
#include "client/cli/help.h"
#include "client/manual/manual.h"

static bool value_is(const struct choice *choice, const char *name)
{
    return choice->spec.value && strcmp(choice->spec.value, name) == 0;
}

static void write_choices(const struct choice *choice, FILE *out)
{
    const char *const *names = field_choices(choice->param->field);
    for (size_t i = 0; names[i]; i++)
        fprintf(out, "%s%s", i ? " " : "", names[i]);
}

static bool takes_files(const struct command *command)
{
    return command->operands &&
           (strstr(command->operands, "FILE") || strstr(command->operands, "DIR"));
}

// Calls `write` for each way to spell the option.
static void each_spelling(const struct choice *choice,
                          void (*write)(const struct choice *, const char *spelling, FILE *),
                          FILE *out)
{
    char spelling[64];
    snprintf(spelling, sizeof spelling, "-%c", choice->spec.letter);
    if (choice->spec.letter)
        write(choice, spelling, out);
    snprintf(spelling, sizeof spelling, "--%s", choice->name);
    if (choice->name[1])
        write(choice, spelling, out);
    snprintf(spelling, sizeof spelling, "--no-%s", choice->name);
    if (choice_negatable(choice))
        write(choice, spelling, out);
}

static void each_option(const struct command *command,
                        void (*write)(const struct choice *, const char *spelling, FILE *),
                        FILE *out)
{
    struct options options;
    command_options_init(&options, command);
    ARRAY_EACH (choice, options.choices)
        each_spelling(choice, write, out);
    options_free(&options);
}

// ---- bash

static void write_bash_option(const struct choice *choice, const char *spelling, FILE *out)
{
    fprintf(out, " [%s]='", spelling);
    if (choice->spec.type == TYPE_CHOICE)
        write_choices(choice, out);
    else
        fputs(choice->spec.value ? choice->spec.value : "", out);
    fputc('\'', out);
}

// A model's name may be any text, so it never passes through `compgen -W`, which expands words.
static const char bash_tail[] =
    "    esac\n"
    "    [[ $word == = ]] && word=\n"
    "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
    "    [[ $previous == -* ]] && value=${options[$previous]-}\n"
    "    COMPREPLY=()\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        value=$commands\n"
    "    elif [[ ! $value && $word == -* ]]; then\n"
    "        value=${!options[*]}\n"
    "    fi\n"
    "    case ${value:-$operands} in\n"
    "    FILE) compopt -o default 2>/dev/null ;;\n"
    "    DIR) compopt -o dirnames 2>/dev/null ;;\n"
    "    MODEL)\n"
    "        [[ \" ${COMP_WORDS[*]} \" == *' --system '* ]] && place=(--system)\n"
    "        while IFS= read -r name; do\n"
    "            [[ $name == \"$word\"* ]] && COMPREPLY+=(\"$(printf %q \"$name\")\")\n"
    "        done < <(\"$1\" list --timeout 0.2 \"${place[@]}\" 2>/dev/null) ;;\n"
    "    [A-Z]*) ;;\n"
    "    *) mapfile -t COMPREPLY < <(compgen -W \"$value\" -- \"$word\") ;;\n"
    "    esac\n"
    "    return 0\n"
    "}\n"
    "complete -F _nextsym nextsym\n";

void completion_bash(FILE *out)
{
    fputs("# shellcheck shell=bash\n_nextsym() {\n"
          "    local word=$2 previous=$3 value='' operands='' name place=()\n"
          "    local -A options=()\n    local commands='",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "%s ", (*command)->name);
    fputs("--help --version'\n    case ${COMP_WORDS[1]} in\n", out);
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(out, "    %s) operands=%s options=(", (*command)->name,
                takes_files(*command) ? "FILE" : "NONE");
        each_option(*command, write_bash_option, out);
        fputs(" ) ;;\n", out);
    }
    fputs(bash_tail, out);
}

// ---- zsh

// Its first sentence, for use inside single quotes.
static void write_zsh_text(const char *text, FILE *out)
{
    for (; *text && !(*text == '.' && (!text[1] || text[1] == ' ')); text++) {
        if (*text == '\'')
            fputs("'\\''", out);
        else if (*text != '`')
            fprintf(out, "%s%c", strchr("[]:\\$", *text) ? "\\" : "", *text);
    }
}

static void write_zsh_option(const struct choice *choice, const char *spelling, FILE *out)
{
    const char *joint = spelling[1] == '-' ? "=" : "+";
    fprintf(out, " \\\n        '*%s%s[%s", spelling, choice->spec.value ? joint : "",
            strncmp(spelling, "--no-", 5) == 0 ? "Do not\\: " : "");
    write_zsh_text(choice->spec.help, out);
    fputc(']', out);
    if (choice->spec.value)
        fprintf(out, ":%s:", choice->spec.value);
    if (choice->spec.type == TYPE_CHOICE) {
        fputc('(', out);
        write_choices(choice, out);
        fputc(')', out);
    } else if (value_is(choice, "FILE") || value_is(choice, "DIR")) {
        fputs(value_is(choice, "DIR") ? "_files -/" : "_files", out);
    } else if (value_is(choice, "MODEL")) {
        fputs("_nextsym_models", out);
    }
    fputc('\'', out);
}

void completion_zsh(FILE *out)
{
    fputs(
        "#compdef nextsym\n\n_nextsym_models() {\n"
        "    compadd -- ${(f)\"$(nextsym list --timeout 0.2 ${(M)words:#--system} 2>/dev/null)\"}\n"
        "}\n\nif ((CURRENT == 2)); then\n    local -a names=(",
        out);
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(out, "\n        '%s:", (*command)->name);
        write_zsh_text((*command)->summary, out);
        fputc('\'', out);
    }
    fputs(")\n    _describe command names\n    return\nfi\n"
          "shift words\n((CURRENT--))\ncase $words[1] in\n",
          out);
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(out, "%s)\n    _arguments -S '*:argument:%s'", (*command)->name,
                takes_files(*command) ? "_files" : "()");
        each_option(*command, write_zsh_option, out);
        fputs(" ;;\n", out);
    }
    fputs("esac\n", out);
}
