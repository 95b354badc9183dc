#include "client/bridge/bridge_options.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/arguments.h"
#include "proto/codec/endpoint.h"

static const char HELP[] =
    "Usage: nextsym-bridge -m MODEL [OPTIONS] SUBJECT\n"
    "\n"
    "Feed the messages of a NATS JetStream subject to a model, in order and exactly once.\n"
    "Each message is text: one or more whole sequences, or lines of a log.\n"
    "\n"
    "Options:\n"
    "  -m, --model MODEL    The model, which is created if it is missing.\n"
    "  --tokens KIND        Its tokenizer. Default for a new model: symbols.\n"
    "  --connect ENDPOINT   The daemon: otherwise $NEXTSYM_ENDPOINT, or the user's socket.\n"
    "  --system             Use the system's daemon.\n"
    "  --nats URL,...       The servers: otherwise $NATS_URL, or nats://localhost:4222.\n"
    "  --credentials FILE   A NATS user's credentials.\n"
    "  --ca FILE            Use TLS, and trust these authorities.\n"
    "  --producer NAME      Under which the daemon keeps the position. Default: nats:SUBJECT.\n"
    "  --drain              Exit once every message so far is learned.\n"
    "  -h, --help           Show this help.\n"
    "  --version            Show the version.\n"
    "\n"
    "Example:\n"
    "  nextsym-bridge -m clicks --nats nats://n1,nats://n2,nats://n3 'clicks.0.>'\n";

static const struct option_syntax SYNTAX[] = {
    {"model", OPTION_VALUE, 'm'}, {"tokens", OPTION_VALUE, 0},   {"connect", OPTION_VALUE, 0},
    {"system", OPTION_FLAG, 0},   {"nats", OPTION_VALUE, 0},     {"credentials", OPTION_VALUE, 0},
    {"ca", OPTION_VALUE, 0},      {"producer", OPTION_VALUE, 0}, {"drain", OPTION_FLAG, 0},
    {"help", OPTION_FLAG, 'h'},   {"version", OPTION_FLAG, 0},
};

static void name_producer(struct bridge_options *options, const char *prefix, const char *name)
{
    size_t room = sizeof options->producer;
    if ((size_t)snprintf(options->producer, room, "%s%s", prefix, name) >= room)
        errx(2, "a producer's name holds %zu bytes; give a shorter --producer", room - 1);
}

// Of --connect and --system, the last counts.
static const char *endpoint_of(const struct arguments *arguments)
{
    const char *endpoint = NULL;
    ARRAY_EACH (option, arguments->options) {
        if (strcmp(option->name, "connect") == 0)
            endpoint = option->value;
        else if (strcmp(option->name, "system") == 0)
            endpoint = SYSTEM_ENDPOINT;
    }
    return endpoint;
}

static struct bridge_options options_of(const struct arguments *arguments)
{
    struct bridge_options options = {
        .model = arguments_value(arguments, "model", NULL),
        .subject = arguments->operands[0],
        .drain = arguments_value(arguments, "drain", NULL),
        .endpoint = endpoint_of(arguments),
        .tokens = arguments_value(arguments, "tokens", NULL),
        .servers = arguments_value(arguments, "nats", getenv("NATS_URL")),
        .credentials = arguments_value(arguments, "credentials", NULL),
        .authorities = arguments_value(arguments, "ca", NULL),
    };
    if (!options.model || arguments->operand_count != 1)
        errx(2, "give a model and one subject, as in: nextsym-bridge -m clicks 'clicks.0.>'");
    name_producer(&options, "", arguments_value(arguments, "producer", ""));
    if (!options.producer[0])
        name_producer(&options, "nats:", options.subject);
    return options;
}

struct bridge_options bridge_options_parse(char **argv)
{
    struct arguments arguments;
    struct status status;
    if (!arguments_parse(&arguments, "nextsym-bridge", argv, SYNTAX, COUNT_OF(SYNTAX), &status))
        errx(2, "%s", status.message);
    if (arguments_value(&arguments, "help", NULL))
        exit(fputs(HELP, stdout) < 0);
    if (arguments_value(&arguments, "version", NULL))
        exit(puts("nextsym-bridge " NEXTSYM_VERSION) < 0);
    struct bridge_options options = options_of(&arguments);
    arguments_free(&arguments);
    return options;
}
