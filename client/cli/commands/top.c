#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/top/view.h"
#include "client/cli/terminal/keys.h"
#include "client/lib/clock.h"

// Keys wait this long for a daemon that does not answer, unless --timeout is given.
enum { USUAL_TIMEOUT_MS = 1000 };

struct top {
    struct cli *cli;
    struct daemon_stats daemon;
    int interval;        // in milliseconds
    double updates_left; // perhaps infinite
};

static bool update(struct top *top)
{
    cli_begin(top->cli, OP_stats);
    const nextsym_value *stats = cli_call(top->cli);
    if (stats)
        daemon_stats_update(&top->daemon, stats, clock_ms());
    return stats;
}

// Shows the figures for one interval. Returns false if the user leaves.
static bool show(struct top *top, struct canvas *canvas, struct keyboard *keyboard, bool answering)
{
    int64_t due = clock_ms() + top->interval;
    for (;;) {
        view_draw(canvas, &top->daemon, answering);
        enum key key = keyboard_read(keyboard, (int)MAX(0, due - clock_ms()));
        if (key == KEY_END || (key == KEY_TEXT && keyboard->text[0] == 'q'))
            return false;
        if (key == KEY_TIMEOUT)
            return true;
    }
}

static bool watch_screen(struct top *top)
{
    struct cli *cli = top->cli;
    if (!terminal_open(SCREEN_FULL, &cli->status))
        return false;
    if (!option_given(&cli->options, "timeout"))
        nextsym_set_timeout(cli->client, USUAL_TIMEOUT_MS);
    struct canvas canvas = {.screen = SCREEN_FULL};
    struct keyboard keyboard = {0};
    for (bool answering = true;
         show(top, &canvas, &keyboard, answering) && top->updates_left-- > 0;)
        answering = update(top);
    cli->signal = terminal_close();
    canvas_free(&canvas);
    return true;
}

static void print_row(struct output *out, const struct trend *trend)
{
    row_text(out, "model", span_of(trend->name));
    row_real(out, "rate", trend->rate);
    row_int(out, "observed", (int64_t)trend->observed);
    row_int(out, "memory_bytes", (int64_t)trend->memory_bytes);
    row_int(out, "alerts", (int64_t)trend->alerts);
    if (isnan(trend->past[TREND_LENGTH - 1]))
        row_value(out, "bits", NULL);
    else
        row_real(out, "bits", trend->bits);
    row_end(out);
}

static bool watch_rows(struct top *top)
{
    struct output *out = top->cli->out;
    while (top->updates_left-- > 0 && !output_closed(out)) {
        poll(NULL, 0, top->interval);
        if (!update(top))
            return false;
        ARRAY_EACH (trend, top->daemon.ranked)
            if (!isnan((*trend)->rate))
                print_row(out, *trend);
        output_flush(out);
    }
    return true;
}

static bool run(struct cli *cli)
{
    struct top top = {.cli = cli,
                      .interval = (int)(1000 * option_number(&cli->options, "interval", 1)),
                      .updates_left = option_number(&cli->options, "count", INFINITY)};
    bool on_screen = output_is_terminal(cli->out) && isatty(STDIN_FILENO);
    bool ok = update(&top) && (on_screen ? watch_screen(&top) : watch_rows(&top));
    daemon_stats_free(&top.daemon);
    return ok;
}

const struct command command_top = {
    .name = "top",
    .summary = "Show each model's rate, memory, alerts and surprise, live.",
    .details = "The busiest models come first, and one that has just raised an alert is red. "
               "`bits` is the mean surprise of a sample of the symbols just learned, so a rise in "
               "its graph means that the input has changed. Press q to quit.\n\n"
               "In a pipe, it prints `model`, `rate`, `observed`, `memory_bytes`, `alerts` and "
               "`bits` for each model after each interval.",
    .example = "nextsym top\n"
               "nextsym top --interval 60 --count 1 --json",
    .reach = REACH_ENGINE,
    .options = OPTIONS(OWN_OPTION("interval", REAL, .value = "SECONDS", .least = 0.01,
                                  .most = 86400, .help = "Time between updates. Default: 1."),
                       INT_OPTION("count", 1, 1e15, "Stop after this many updates."),
                       SHARED_OPTION("system"), SHARED_OPTION("connect")),
    .run = run,
};
