#include "client/bridge/bridge_options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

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

static const struct option OPTIONS[] = {
    {"model", required_argument, NULL, 'm'},   {"tokens", required_argument, NULL, 't'},
    {"connect", required_argument, NULL, 'c'}, {"system", no_argument, NULL, 's'},
    {"nats", required_argument, NULL, 'n'},    {"credentials", required_argument, NULL, 'u'},
    {"ca", required_argument, NULL, 'a'},      {"producer", required_argument, NULL, 'p'},
    {"drain", no_argument, NULL, 'd'},         {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},       {0},
};

static void name_producer(struct bridge_options *options, const char *prefix, const char *name)
{
    size_t room = sizeof options->producer;
    if ((size_t)snprintf(options->producer, room, "%s%s", prefix, name) >= room)
        errx(2, "a producer's name holds %zu bytes; give a shorter --producer", room - 1);
}

static void settings_take(struct bridge_options *options, int option)
{
    switch (option) {
    case 'm':
        options->model = optarg;
        break;
    case 't':
        options->tokens = optarg;
        break;
    case 'c':
        options->endpoint = optarg;
        break;
    case 's':
        options->endpoint = SYSTEM_ENDPOINT;
        break;
    case 'n':
        options->servers = optarg;
        break;
    case 'u':
        options->credentials = optarg;
        break;
    case 'a':
        options->authorities = optarg;
        break;
    case 'p':
        name_producer(options, "", optarg);
        break;
    case 'd':
        options->drain = true;
        break;
    case 'h':
    case 'v':
        fputs(option == 'h' ? HELP : "nextsym-bridge " NEXTSYM_VERSION "\n", stdout);
        exit(0);
    default:
        errx(2, "see nextsym-bridge --help");
    }
}

struct bridge_options bridge_options_parse(int argc, char **argv)
{
    struct bridge_options options = {.servers = getenv("NATS_URL")};
    for (int option; (option = getopt_long(argc, argv, "m:h", OPTIONS, NULL)) != -1;)
        settings_take(&options, option);
    if (!options.model || optind != argc - 1)
        errx(2, "give a model and one subject, as in: nextsym-bridge -m clicks 'clicks.0.>'");
    options.subject = argv[optind];
    if (!options.producer[0])
        name_producer(&options, "nats:", options.subject);
    return options;
}
