#include <inttypes.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/delivery.h"
#include "client/cli/commands/watch/phases.h"
#include "client/cli/feed/feed_logs.h"
#include "client/cli/moment.h"

// A daemon keeps the alerts of its timers for the stream's next reply, so an idle command sends
// empty requests. Only a request gives an event's state, so under --phases the first of those comes
// before the timer.
enum { POLL_MILLISECONDS = 1000, FIRST_POLL_MILLISECONDS = 100 };

struct watching {
    bool warm, with_phases;
    int64_t alerts, collapsed;
    int64_t latest; // the `number` of the last alert
    struct phases phases;
    struct feed feed;
};

// Several are joined into one.
static void put_ignored(struct cli *cli)
{
    const struct choice *ignore = option_find(&cli->options, "ignore");
    if (!ignore)
        return;
    byte_array joined = {0};
    ARRAY_EACH (text, ignore->texts)
        bytes_printf(&joined, ignore->texts.count > 1 && **text ? "|(?:%s)" : "|%s", *text);
    nextsym_put_bytes(cli->client, "ignore", joined.items + 1, joined.count - 1);
    ARRAY_FREE(joined);
}

static void add_fields(struct cli *cli, const struct batch *batch, void *context)
{
    struct watching *watching = context;
    bool poll = !batch->text.size && !batch->last;
    put_ignored(cli);
    if (poll)
        nextsym_put_bool(cli->client, "sync", false);
    if (watching->with_phases) {
        nextsym_put_bool(cli->client, "decode", true);
        nextsym_put_bool(cli->client, "numbers", true);
        nextsym_put_bool(cli->client, "flush", poll || batch->last);
        watching->feed.idle_ms = poll ? POLL_MILLISECONDS : FIRST_POLL_MILLISECONDS;
    }
}

static bool print_reply(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                        void *context)
{
    struct watching *watching = context;
    if (!watching->warm && nextsym_bool(nextsym_get(reply, "warm"))) {
        watching->warm = true;
        output_note(cli->out, "warmed up");
    }
    if (watching->with_phases)
        phases_add(&watching->phases, batch);
    VALUE_EACH(alert, nextsym_get(reply, "alerts"))
    {
        uint64_t line = batch->line_base + (uint64_t)nextsym_int(nextsym_get(alert, "line"));
        int64_t number = nextsym_int(nextsym_get(alert, "number"));
        // An engine in this process tells of a timer's alerts at once, and again in the next reply.
        if (cli->local && number <= watching->latest)
            continue;
        watching->latest = number;
        phases_print(&watching->phases, cli, &watching->feed, batch, reply, line);
        const char *file = feed_locate(cli, &watching->feed, batch, &line);
        watching->alerts += alert_deliver(cli, alert, (struct origin){"file", file, (int64_t)line});
    }
    phases_print(&watching->phases, cli, &watching->feed, batch, reply, UINT64_MAX);
    watching->collapsed += nextsym_int(nextsym_get(reply, "collapsed"));
    return true;
}

static bool check_model(struct cli *cli, struct watching *watching)
{
    bool frozen = option_flag(&cli->options, "frozen");
    if (frozen && option_flag(&cli->options, "accept"))
        return CLI_FAIL(cli, "--accept learns the input, and --frozen learns nothing: give one");
    bool since = option_given(&cli->options, "since");
    if (since && option_flag(&cli->options, "accept"))
        return CLI_FAIL(cli, "--accept judges nothing, so --since would change nothing: give one");
    if (!model_find(cli))
        return false;
    if (watching->with_phases && (cli->tokens != TOKENS_LOG || cli->hmm == HMM_KIND_NONE))
        return CLI_FAIL(
            cli, "--phases needs a `log` model with an HMM; for others, see `nextsym decode`");
    if (cli->model_exists) {
        cli_begin(cli, OP_info);
        const nextsym_value *info = cli_call(cli);
        if (!info)
            return false;
        if (!nextsym_bool(nextsym_get(info, "watch")))
            return CLI_FAIL(
                cli,
                "the model \"%s\" was created without --watch, so it raises no alerts; use another",
                cli->model);
        watching->warm = nextsym_bool(nextsym_get(info, "warm"));
    }
    return watching->warm || !frozen || (since && cli->throw_away) ||
           CLI_FAIL(cli, "--frozen needs something normal to compare with: give --train FILE, or "
                         "-m with a model that has warmed up");
}

static void print_summary(struct cli *cli, const struct watching *watching)
{
    const struct feed *feed = &watching->feed;
    const char *plural = feed->lines == 1 ? "" : "s";
    if (option_flag(&cli->options, "accept"))
        output_note(cli->out, "%" PRIu64 " line%s accepted as normal", feed->lines, plural);
    else if (!watching->warm)
        output_note(cli->out, "%" PRIu64 " line%s, too few to warm up; give more, or --train FILE",
                    feed->lines, plural);
    else
        output_note(cli->out,
                    "%" PRIu64 " line%s, %" PRId64 " alert%s, %" PRId64 " more collapsed%s",
                    feed->lines, plural, watching->alerts, watching->alerts == 1 ? "" : "s",
                    watching->collapsed, watching->collapsed ? " (--all shows them)" : "");
}

static bool run(struct cli *cli)
{
    struct watching watching = {.with_phases = option_flag(&cli->options, "phases")};
    cli->uses_hmm = watching.with_phases;
    option_default(&cli->options, "watch", "true");
    if (!delivery_check(cli) || !check_model(cli, &watching))
        return false;
    if (!watching.warm && !option_flag(&cli->options, "accept") &&
        !option_given(&cli->options, "since"))
        output_note(cli->out, "warming up on the first %s",
                    cli->tokens == TOKENS_NUMBERS ? "100 values"
                    : cli->tokens == TOKENS_LOG   ? "1,000 lines"
                                                  : "1,000 symbols");
    watching.feed = (struct feed){
        .learn = !option_flag(&cli->options, "frozen"),
        .format = watching.with_phases ? &whole_lines_format : &text_format,
        // The end of input is not judged as the end of a sequence, unless each line is a sequence.
        .leave_open = cli->tokens != TOKENS_SYMBOLS,
        .idle_ms = cli->tokens == TOKENS_LOG && !cli->local ? POLL_MILLISECONDS : 0,
        .request = add_fields,
        .reply = print_reply,
        .context = &watching,
    };
    bool ok = feed_operands(cli, &watching.feed);
    if (ok || cli->signal)
        print_summary(cli, &watching);
    ARRAY_FREE(watching.phases.text);
    return ok;
}

const struct command command_watch = {
    .name = "watch",
    .operands = "[FILE...]",
    .summary = "Raise alerts on what is unusual in a log.",
    .details = "It learns what is normal as it reads, and after 1,000 lines alerts on new kinds "
               "of line, rising errors, silences, odd values and odd orders of events. A `high` "
               "alert is worth waking someone, and a `low` one is worth a look.\n\n"
               "Several files, or a folder's, are merged by time. In a pipe, an alert is a row of "
               "line, reason, bits, text, expected, p, severity, time and summary; with several "
               "files, the file comes first.\n\n"
               "A TIME is such as " MOMENT_FORMS ".",
    .example = "journalctl -f -n 50000 | nextsym watch\n"
               "nextsym watch --follow --since -1m --severity high /var/log/nginx\n"
               "nextsym watch --key 'request=(\\w+)' --train monday.log --frozen tuesday.log",
    .reach = REACH_LEARNS,
    .reads_text = true,
    .options = OPTIONS(
        FLAG_OPTION("follow", "Keep reading as the files grow, and through their rotation."),
        TEXT_OPTION("since", "TIME",
                    "Alert only from this time on, and learn from the lines before it."),
        TEXT_OPTION("until", "TIME", "Stop at this time."), DELIVERY_OPTIONS,
        TEXT_OPTION("ignore", "REGEX", "Raise no alert for events that match. May be repeated."),
        FIELD_OPTION(observe, all, .help = "Show repeated alerts too."),
        SHARED_OPTION("train", .help = "Learn what is normal from this log first, and alert from "
                                       "the input's first line. May be repeated."),
        FLAG_OPTION("frozen", "Learn nothing from the input. This needs --train, --since or -m."),
        FIELD_OPTION(observe, accept),
        SHARED_OPTION("model",
                      .help = "Keep what is learned, and the alerts, in this stored model."),
        SHARED_OPTION("key", .help = "Log lines that agree in this pattern's first group are one "
                                     "sequence. Default: each program on each host."),
        SHARED_OPTION("key-field"), SHARED_OPTION("end-pattern"),
        SHARED_OPTION("tokens", .fallback = "log"),
        FLAG_OPTION("phases", "Print every event, with its hidden state beside it.")),
    .run = run,
};
