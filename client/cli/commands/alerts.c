#include <math.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/alerts/follower.h"
#include "client/cli/commands/shared/delivery.h"
#include "client/cli/moment.h"
#include "common/base/quote.h"

static const char *const listing_options[] = {"since", "follow",  "severity", "exec",
                                              "name",  "journal", NULL};
static const char *const changing_options[] = {"accept", "mute", "unmute", "mutes", "budget", NULL};

// NULL if none of them was given.
static const char *first_given(const struct cli *cli, const char *const *names)
{
    while (*names && !option_given(&cli->options, *names))
        names++;
    return *names;
}

static bool accept_alert(struct cli *cli, const char *number)
{
    cli_begin(cli, OP_alerts);
    nextsym_put_bool(cli->client, "accept", true);
    nextsym_put_int(cli->client, "number", strtoll(number, NULL, 10));
    return cli_call(cli);
}

static bool mute(struct cli *cli, const char *pattern)
{
    cli_begin(cli, OP_alerts);
    nextsym_put_string(cli->client, "mute", pattern);
    return cli_call(cli);
}

static const nextsym_value *fetch_mutes(struct cli *cli)
{
    cli_begin(cli, OP_alerts);
    nextsym_put_int(cli->client, "k", 0);
    return nextsym_get(cli_call(cli), "mutes");
}

// The op lets a missing mute pass, so that it is safe to send again. Here that is a slip.
static bool unmute(struct cli *cli, const char *pattern)
{
    const nextsym_value *mutes = fetch_mutes(cli);
    VALUE_EACH(each, mutes)
    {
        if (!span_equal(value_span(each), span_of(pattern)))
            continue;
        cli_begin(cli, OP_alerts);
        nextsym_put_string(cli->client, "unmute", pattern);
        return cli_call(cli);
    }
    return mutes && CLI_FAIL(cli, "%s is not muted; --mutes lists those that are",
                             quote(span_of(pattern)).text);
}

static bool set_budget(struct cli *cli)
{
    cli_begin(cli, OP_configure);
    return cli_call(cli);
}

// As they were given, so that each can be handed to --unmute.
static bool print_mutes(struct cli *cli)
{
    const nextsym_value *mutes = fetch_mutes(cli);
    VALUE_EACH(each, mutes)
    {
        if (output_is_json(cli->out)) {
            row_value(cli->out, "mute", each);
            row_end(cli->out);
        } else {
            output_text(cli->out, value_span(each));
            output_printf(cli->out, "\n");
        }
    }
    return mutes;
}

static bool for_each(struct cli *cli, const char *name, bool (*act)(struct cli *, const char *))
{
    const struct choice *choice = option_find(&cli->options, name);
    for (size_t i = 0; choice && i < choice->texts.count; i++)
        if (!act(cli, choice->texts.items[i]))
            return false;
    return true;
}

static bool change(struct cli *cli)
{
    return for_each(cli, "unmute", unmute) && for_each(cli, "mute", mute) &&
           for_each(cli, "accept", accept_alert) &&
           (!option_given(&cli->options, "budget") || set_budget(cli)) &&
           (!option_flag(&cli->options, "mutes") || print_mutes(cli));
}

static bool list(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (option_flag(options, "follow") && cli->local)
        return CLI_FAIL(cli, "--follow needs a daemon: nothing else can reach an open --state");
    if (option_flag(options, "journal") && option_flag(options, "json"))
        return CLI_FAIL(cli, "give only one of --journal and --json");
    const char *since = option_text(options, "since");
    struct moment moment = {0};
    return (!since || moment_parse("since", since, &moment, &cli->status)) && delivery_check(cli) &&
           follower_run(cli, since ? (double)moment_instant(moment) / 1000 : NAN);
}

static bool run(struct cli *cli)
{
    const char *lists = first_given(cli, listing_options);
    const char *changes = first_given(cli, changing_options);
    if (lists && changes)
        return CLI_FAIL(cli, "--%s lists no alerts, so it does not go with --%s", changes, lists);
    return changes ? change(cli) : list(cli);
}

const struct command command_alerts = {
    .name = "alerts",
    .summary = "List, follow, deliver or mute a stored model's alerts.",
    .details = "A model keeps its latest 1,000 alerts. They are printed oldest first, in the same "
               "form as by `watch`.\n\n"
               "With --follow and --exec, each alert is tried again until the command succeeds, "
               "and a later run with the same command resumes where this one stopped.",
    .example = "nextsym alerts --system -m journal --since -2h\n"
               "nextsym alerts -m app --follow --severity high --exec 'mail -s alert root'\n"
               "nextsym alerts -m app --mute 'probe from 10\\.0\\.'",
    .reach = REACH_NAMED,
    .options = OPTIONS(
        TEXT_OPTION("since", "TIME", "Only alerts from this time on: " MOMENT_FORMS "."),
        OWN_OPTION("follow", BOOL, .letter = 'f', .help = "Go on with new alerts as they come."),
        DELIVERY_OPTIONS,
        OWN_OPTION("name", NAME, .help = "Resume where the last run of this name stopped."),
        FLAG_OPTION("journal", "Print a line for each alert, after a priority that systemd reads."),
        OWN_OPTION("accept", INT, .value = "NUMBER", .least = 1, .most = 1e15,
                   .help = "Take what that alert showed as normal."),
        TEXT_OPTION("mute", "REGEX", "From now on, raise no alert for events that match."),
        TEXT_OPTION("unmute", "REGEX", "Remove that mute."),
        FLAG_OPTION("mutes", "List the mutes."), FIELD_OPTION(configure, budget),
        SHARED_OPTION("system")),
    .run = run,
};
