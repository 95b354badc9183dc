#include "daemon/server/config.h"

#include <grp.h>
#include <stdio.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/base/arguments.h"
#include "common/base/bounds.h"
#include "daemon/server/config_file.h"
#include "daemon/server/sizes.h"
#include "proto/codec/endpoint.h"

enum form { FORM_ACTION, FORM_STRING, FORM_LIST, FORM_SIZE };

struct option_spec {
    const char *name, *argument, *help;
    enum form form;
    size_t place; // the offset of its member, or its action
    bool (*check)(const char *value, struct status *status);
};

struct span pull_model(const char *pull)
{
    return (struct span){pull, (size_t)(pull_endpoint(pull) - pull) - 1};
}

// A model's name may hold `=` too.
const char *pull_endpoint(const char *pull)
{
    const char *scheme = strstr(pull, "://");
    const char *equals = scheme ? memrchr(pull, '=', (size_t)(scheme - pull)) : NULL;
    return equals && equals > pull && equals - pull <= MAX_NAME_BYTES ? equals + 1 : NULL;
}

static bool check_pull(const char *value, struct status *status)
{
    if (!pull_endpoint(value))
        return FAIL(status, BAD_REQUEST, "%s is not MODEL=ENDPOINT, such as logs=ipc://PATH",
                    value);
    return endpoint_check(pull_endpoint(value), status);
}

static bool check_group(const char *value, struct status *status)
{
    return getgrnam(value) || FAIL(status, BAD_REQUEST, "there is no group %s", value);
}

#define AT(member) offsetof(struct config, member)

static const struct option_spec options[] = {
    {"listen", "ENDPOINT",
     "Serve requests here (default: $XDG_RUNTIME_DIR/nextsym/socket and direct).", FORM_LIST,
     AT(listen), endpoint_check_requests},
    {"state", "PATH", "Keep the models in this folder (default: $XDG_STATE_HOME/nextsym).",
     FORM_STRING, AT(state), NULL},
    {"max-memory", "SIZE", "Refuse to grow past this, such as 512M (default: half there is).",
     FORM_SIZE, AT(max_memory), NULL},
    {"events", "ENDPOINT", "Publish alerts here.", FORM_STRING, AT(events), endpoint_check},
    {"pull", "MODEL=ENDPOINT", "Feed a model with lines pushed to this endpoint.", FORM_LIST,
     AT(pull), check_pull},
    {"group", "GROUP", "Let this group use the ipc sockets too.", FORM_STRING, AT(group),
     check_group},
    {"certificate", "PATH", "The daemon's keys for tcp, from `nextsym keygen`.", FORM_STRING,
     AT(certificate), NULL},
    {"allow", "PATH", "Admit over tcp the client of this certificate, or a folder of them.",
     FORM_LIST, AT(allow), NULL},
    {"config", "PATH", "Read further settings from this INI file.", FORM_STRING, AT(file), NULL},
    {"check-config", NULL, "Check the settings, print them and exit.", FORM_ACTION, ACTION_CHECK,
     NULL},
    {"help", NULL, "Print this and exit.", FORM_ACTION, ACTION_HELP, NULL},
    {"version", NULL, "Print the version and exit.", FORM_ACTION, ACTION_VERSION, NULL},
};
enum { OPTION_COUNT = COUNT_OF(options) };

static void *member(const struct config *config, const struct option_spec *option)
{
    return (char *)config + option->place;
}

static bool belongs_in_file(const struct option_spec *option)
{
    return option->argument && option->place != AT(file);
}

static char *string_copy(const char *text)
{
    return mem_copy(text, strlen(text) + 1, 1);
}

static bool option_set(struct config *config, const struct option_spec *option, const char *value,
                       struct status *status)
{
    if (option->form == FORM_ACTION) {
        config->action = (enum action)option->place;
        return true;
    }
    if (!value[0])
        return FAIL(status, BAD_REQUEST, "%s needs a value: %s", option->name, option->argument);
    if (option->check && !option->check(value, status))
        return false;
    if (option->form == FORM_SIZE)
        return size_parse(value, member(config, option), status);
    if (option->form == FORM_LIST) {
        ARRAY_PUSH(*(string_array *)member(config, option), string_copy(value));
        return true;
    }
    char **string = member(config, option);
    if (*string)
        return FAIL(status, BAD_REQUEST, "%s is given twice; keep one", option->name);
    *string = string_copy(value);
    return true;
}

struct config_parse {
    struct config *config;
    bool overridden[OPTION_COUNT]; // by the command line
};

static struct option_syntax syntax_of(const struct option_spec *option)
{
    return (struct option_syntax){option->name, option->argument ? OPTION_VALUE : OPTION_FLAG,
                                  strcmp(option->name, "help") == 0 ? 'h' : 0};
}

static bool read_arguments(struct config_parse *parse, char **argv, struct status *status)
{
    struct option_syntax syntax[OPTION_COUNT];
    for (size_t i = 0; i < OPTION_COUNT; i++)
        syntax[i] = syntax_of(&options[i]);
    struct arguments arguments;
    bool ok = arguments_parse(&arguments, "nextsymd", argv, syntax, OPTION_COUNT, status);
    ARRAY_EACH (argument, arguments.options) {
        parse->overridden[argument->index] = true;
        ok = ok && option_set(parse->config, &options[argument->index], argument->value, status);
    }
    if (ok && arguments.operand_count)
        ok = FAIL(status, BAD_REQUEST, "%s is not an option; see `nextsymd --help`",
                  arguments.operands[0]);
    arguments_free(&arguments);
    return ok;
}

static bool read_entry(void *context, const char *name, const char *value, struct status *status)
{
    struct config_parse *parse = context;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option_spec *option = &options[i];
        if (!belongs_in_file(option) || strcmp(name, option->name) != 0)
            continue;
        if (strcmp(option->argument, "PATH") == 0 && value[0] != '/')
            return FAIL(status, BAD_REQUEST, "%s must be a path from /, without quotes", name);
        return parse->overridden[i] || option_set(parse->config, option, value, status);
    }
    return FAIL(status, BAD_REQUEST, "there is no setting %s; nextsymd(8) lists them", name);
}

// systemd names a unit's folders in `variable`.
static bool default_folder(const char *variable, const char *xdg_variable, const char *fallback,
                           char folder[PATH_MAX], struct status *status)
{
    const char *given = getenv(variable);
    if (!given)
        return user_folder(xdg_variable, fallback, folder, status);
    snprintf(folder, PATH_MAX, "%.*s", (int)strcspn(given, ":"), given);
    return true;
}

// A daemon that is told where to listen is a private one, and leaves the usual file alone.
static void find_config(struct config *config)
{
    char folder[PATH_MAX], path[PATH_MAX + 16];
    struct status no_home;
    if (config->file || config->listen.count ||
        !default_folder("CONFIGURATION_DIRECTORY", "XDG_CONFIG_HOME", ".config", folder, &no_home))
        return;
    snprintf(path, sizeof path, "%s/nextsymd.conf", folder);
    if (access(path, F_OK) == 0)
        config->file = string_copy(path);
}

static bool fill_defaults(struct config *config, struct status *status)
{
    char text[PATH_MAX];
    if (!config->max_memory)
        config->max_memory = memory_available() / 2;
    if (!config->state) {
        if (!default_folder("STATE_DIRECTORY", "XDG_STATE_HOME", ".local/state", text, status))
            return false;
        config->state = string_copy(text);
    }
    if (!config->listen.count && sd_listen_fds(false) <= 0) {
        if (!endpoint_of_user(text, status))
            return false;
        char direct[PATH_MAX];
        endpoint_direct_beside(text, direct);
        ARRAY_PUSH(config->listen, string_copy(text));
        ARRAY_PUSH(config->listen, string_copy(direct));
    }
    return true;
}

bool config_read(struct config *config, char **argv, struct status *status)
{
    *config = (struct config){0};
    struct config_parse parse = {.config = config};
    if (!read_arguments(&parse, argv, status))
        return false;
    if (config->action == ACTION_HELP || config->action == ACTION_VERSION)
        return true;
    find_config(config);
    return (!config->file || config_file_read(config->file, read_entry, &parse, status)) &&
           fill_defaults(config, status);
}

void config_free(struct config *config)
{
    for (const struct option_spec *option = options; option < options + OPTION_COUNT; option++) {
        if (option->form == FORM_STRING)
            free(*(char **)member(config, option));
        if (option->form != FORM_LIST)
            continue;
        string_array *list = member(config, option);
        ARRAY_EACH (string, *list)
            free(*string);
        ARRAY_FREE(*list);
    }
}

static void option_print(const struct config *config, const struct option_spec *option)
{
    const void *value = member(config, option);
    if (option->form == FORM_SIZE)
        printf("%s = %zuM\n", option->name, *(const size_t *)value >> 20);
    else if (option->form == FORM_STRING && *(char *const *)value)
        printf("%s = %s\n", option->name, *(char *const *)value);
    else if (option->form == FORM_LIST)
        ARRAY_EACH (string, *(const string_array *)value)
            printf("%s = %s\n", option->name, *string);
}

void config_print(const struct config *config)
{
    printf("# The settings are sound. File read: %s\n", config->file ? config->file : "none");
    for (const struct option_spec *option = options; option < options + OPTION_COUNT; option++)
        if (belongs_in_file(option))
            option_print(config, option);
}

void config_print_help(void)
{
    puts("Usage: nextsymd [OPTIONS]\n\n"
         "Learns n-gram and hidden Markov models from streams of symbols, and answers questions\n"
         "about them. It stays in the foreground. An ENDPOINT is ipc://PATH or tcp://HOST:PORT.\n");
    for (const struct option_spec *option = options; option < options + OPTION_COUNT; option++)
        printf("  --%s%s%s%s\n        %s\n", option->name, option->argument ? " " : "",
               option->argument ? option->argument : "",
               option->form == FORM_LIST ? "  (repeatable)" : "", option->help);
    puts("\nExample:\n"
         "  nextsymd --listen ipc://./socket --state ./models &\n"
         "  nextsym learn -m book --tokens words --connect ipc://./socket book.txt");
}
