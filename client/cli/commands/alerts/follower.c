#include "client/cli/commands/alerts/follower.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/alerts/position.h"
#include "client/cli/commands/shared/delivery.h"

enum { POLL_MS = 250, FIRST_RETRY_MS = 1000, LAST_RETRY_MS = 60000 };

struct follower {
    struct cli *cli;
    struct position position;
    bool follows;
    double since;
    int64_t printed; // the number of the alert printed last, which may await another try
    int64_t dropped; // as last reported
    int retry_ms;
    enum status_code trouble; // with the daemon, as last reported
};

enum progress {
    PROGRESS_MORE,
    PROGRESS_AT_END,
    PROGRESS_UNDELIVERED, // the next alert is to be tried again
    PROGRESS_UNSAVED,     // the daemon did not take the position
    PROGRESS_NO_REPLY,
};

static bool resumes(const struct follower *follower)
{
    return follower->position.producer[0];
}

// One that resumes takes an alert at a time, since it saves its position after each.
static const nextsym_value *fetch(const struct follower *follower)
{
    struct cli *cli = follower->cli;
    cli_begin(cli, OP_alerts);
    nextsym_put_int(cli->client, "after", follower->position.number);
    if (!isnan(follower->since))
        nextsym_put_real(cli->client, "since", follower->since);
    if (resumes(follower))
        nextsym_put_int(cli->client, "k", 1);
    return cli_call(cli);
}

static void note_loss(struct follower *follower, int64_t dropped)
{
    int64_t known = MAX(follower->position.number, follower->dropped);
    if (follower->position.number + follower->printed && dropped > known) {
        output_note(follower->cli->out,
                    "alerts between %" PRId64 " and %" PRId64
                    " left the full history before they were delivered",
                    known + 1, dropped);
        follower->cli->had_error = true;
    }
    follower->dropped = dropped;
}

static bool deliver(struct follower *follower, const nextsym_value *alert)
{
    struct cli *cli = follower->cli;
    struct origin origin = {.line = nextsym_int(nextsym_get(alert, "line"))};
    int64_t number = nextsym_int(nextsym_get(alert, "number"));
    if (number != follower->printed && option_flag(&cli->options, "journal"))
        alert_print_for_journal(cli->out, alert, cli->model);
    else if (number != follower->printed)
        alert_print(cli->out, alert, origin);
    follower->printed = number;
    output_flush(cli->out);
    const char *outcome = !resumes(follower)  ? "it is not tried again"
                          : follower->follows ? "trying again"
                                              : "the next run starts with it";
    return !output_closed(cli->out) && alert_exec(cli, alert, origin, outcome);
}

static void start_again(struct follower *follower)
{
    follower->position.number = follower->printed = follower->dropped = 0;
}

static enum progress take_reply(struct follower *follower, const nextsym_value *reply)
{
    struct cli *cli = follower->cli;
    int64_t latest = nextsym_int(nextsym_get(reply, "latest"));
    if (latest < follower->position.number) {
        output_note(cli->out, "the model has begun anew, and so have the numbers of its alerts");
        start_again(follower);
        return PROGRESS_MORE;
    }
    note_loss(follower, nextsym_int(nextsym_get(reply, "dropped")));
    VALUE_EACH(alert, nextsym_get(reply, "alerts"))
    {
        bool delivered = deliver(follower, alert);
        if (!delivered && (resumes(follower) || output_closed(cli->out)))
            return PROGRESS_UNDELIVERED;
        cli->had_error |= !delivered;
        follower->position.number = follower->printed;
        follower->retry_ms = 0;
        if (resumes(follower))
            return PROGRESS_MORE;
    }
    follower->position.number = latest;
    return PROGRESS_AT_END;
}

// A request to stop waits for the position to be saved, or the alert would be delivered again.
static enum progress step(struct follower *follower)
{
    const nextsym_value *reply = fetch(follower);
    if (!reply)
        return PROGRESS_NO_REPLY;
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, resumes(follower) ? &stops : NULL, &before);
    enum progress progress = take_reply(follower, reply);
    if (progress != PROGRESS_UNDELIVERED && !position_save(follower->cli, &follower->position))
        progress = PROGRESS_UNSAVED;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return progress;
}

static void note_trouble(struct follower *follower)
{
    struct cli *cli = follower->cli;
    enum status_code trouble = cli->status.code;
    if (trouble != follower->trouble && trouble == STATUS_OK)
        output_note(cli->out, "following again");
    else if (trouble != follower->trouble)
        output_note(cli->out, "%s; trying again", cli->status.message);
    if (trouble == STATUS_NOT_FOUND)
        start_again(follower);
    follower->trouble = trouble;
    cli->status.code = STATUS_OK;
}

// Returns false at once if the reader of the output has gone.
static bool pause_after(struct follower *follower, enum progress progress)
{
    int milliseconds = progress == PROGRESS_MORE ? 0 : POLL_MS;
    if (progress == PROGRESS_UNDELIVERED)
        milliseconds = follower->retry_ms =
            MIN(MAX(2 * follower->retry_ms, FIRST_RETRY_MS), LAST_RETRY_MS);
    return !output_closed(follower->cli->out) &&
           poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, milliseconds) <= 0;
}

bool follower_run(struct cli *cli, double since)
{
    struct follower follower = {cli, .follows = option_flag(&cli->options, "follow"),
                                .since = since};
    // What fails at the start is likely a mistake, and is not waited out.
    enum progress progress =
        position_load(cli, &follower.position) ? step(&follower) : PROGRESS_NO_REPLY;
    if (progress == PROGRESS_NO_REPLY)
        return false;
    while (!follower.follows && progress == PROGRESS_MORE)
        progress = step(&follower);
    if (!follower.follows)
        return output_closed(cli->out) ? delivery_may_stop(cli) : progress == PROGRESS_AT_END;
    for (note_trouble(&follower); pause_after(&follower, progress); note_trouble(&follower))
        progress = step(&follower);
    return delivery_may_stop(cli);
}
