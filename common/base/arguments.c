#include "common/base/arguments.h"

#include <getopt.h>
#include <stdio.h>

#include "common/base/quote.h"

// A long option's code is FIRST_CODE + 2 * its index, and 1 more for its `no-` form.
enum { FIRST_CODE = 256, NEGATION_BYTES = 64 };

struct getopt_tables {
    struct option *longs;
    char (*negations)[NEGATION_BYTES];
    char *letters;
};

static struct getopt_tables tables_new(const struct option_syntax *syntax, size_t count)
{
    struct getopt_tables tables = {mem_new(2 * count + 1, sizeof *tables.longs),
                                   mem_new(count, sizeof *tables.negations),
                                   mem_new(2 * count + 2, 1)};
    struct option *next = tables.longs;
    char *letter = tables.letters;
    *letter++ = ':'; // so that getopt prints nothing
    for (size_t i = 0; i < count; i++) {
        enum option_form form = syntax[i].form;
        bool negatable = form == OPTION_SWITCH || form == OPTION_BOOLEAN;
        int code = FIRST_CODE + 2 * (int)i;
        int value = form == OPTION_VALUE ? required_argument : no_argument;
        *next++ =
            (struct option){syntax[i].name, negatable ? optional_argument : value, NULL, code};
        snprintf(tables.negations[i], NEGATION_BYTES, "no-%s", syntax[i].name);
        if (negatable)
            *next++ = (struct option){tables.negations[i], no_argument, NULL, code + 1};
        if (syntax[i].letter)
            *letter++ = syntax[i].letter;
        if (syntax[i].letter && form == OPTION_VALUE)
            *letter++ = ':';
    }
    return tables;
}

static void tables_free(struct getopt_tables *tables)
{
    free(tables->longs);
    free(tables->negations);
    free(tables->letters);
}

static bool is_boolean(const char *word)
{
    return word && (strcmp(word, "true") == 0 || strcmp(word, "false") == 0);
}

static struct argument argument_of(int code, char **argv, const struct option_syntax *syntax)
{
    size_t index = code >= FIRST_CODE ? (size_t)(code - FIRST_CODE) / 2 : 0;
    while (code < FIRST_CODE && syntax[index].letter != code)
        index++;
    const char *value = optarg ? optarg : "true";
    if (code >= FIRST_CODE && (code - FIRST_CODE) % 2)
        value = "false";
    else if (!optarg && syntax[index].form == OPTION_BOOLEAN && is_boolean(argv[optind]))
        value = argv[optind++];
    return (struct argument){index, syntax[index].name, value};
}

static bool refuse(int code, const char *program, char **argv, struct status *status)
{
    char letter[] = {'-', (char)optopt, '\0'};
    struct span word = span_of(optopt && optopt < FIRST_CODE ? letter : argv[optind - 1]);
    if (code == ':')
        return FAIL(status, BAD_REQUEST, "%s needs a value; see `%s --help`", quote(word).text,
                    program);
    return FAIL(status, BAD_REQUEST, "there is no option %s; see `%s --help`", quote(word).text,
                program);
}

bool arguments_parse(struct arguments *arguments, const char *program, char **argv,
                     const struct option_syntax *syntax, size_t count, struct status *status)
{
    *arguments = (struct arguments){0};
    struct getopt_tables tables = tables_new(syntax, count);
    int argc = 0, code;
    while (argv[argc])
        argc++;
    optind = 0; // starts getopt afresh
    while ((code = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1 &&
           code != '?' && code != ':')
        ARRAY_PUSH(arguments->options, argument_of(code, argv, syntax));
    tables_free(&tables);
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    return code == -1 || refuse(code, program, argv, status);
}

void arguments_free(struct arguments *arguments)
{
    ARRAY_FREE(arguments->options);
}

const char *arguments_value(const struct arguments *arguments, const char *name,
                            const char *fallback)
{
    const char *value = fallback;
    ARRAY_EACH (option, arguments->options)
        if (strcmp(option->name, name) == 0)
            value = option->value;
    return value;
}
