#include <inttypes.h>

#include "client/cli/cli_model.h"
#include "common/base/counters.h"

struct metric {
    const char *name, *kind, *help;
};

#define X(name, kind, help) {#name, #kind, help},
static const struct metric daemon_metrics[] = {DAEMON_COUNTERS(X)};
static const struct metric model_metrics[] = {MODEL_COUNTERS(X)};
#undef X

// Prometheus wants base units in names, and takes bits for a fraction of bytes. These are
// information, whose unit is also called the shannon.
static void print_name(struct output *out, const char *before, const char *prefix,
                       const struct metric *metric)
{
    bool bits = strcmp(metric->name, "sampled_bits") == 0;
    output_printf(out, "%snextsym_%s%s%s", before, prefix, bits ? "sampled_shannons" : metric->name,
                  strcmp(metric->kind, "counter") == 0 ? "_total" : "");
}

static void print_heading(struct output *out, const char *prefix, const struct metric *metric)
{
    print_name(out, "# HELP ", prefix, metric);
    output_printf(out, " %s\n", metric->help);
    print_name(out, "# TYPE ", prefix, metric);
    output_printf(out, " %s\n", metric->kind);
}

// A model's name has no control characters.
static void print_label(struct output *out, const char *name)
{
    output_printf(out, "{model=\"");
    for (; *name; name++)
        output_printf(out, "%s%c", strchr("\"\\", *name) ? "\\" : "", *name);
    output_printf(out, "\"}");
}

static void print_prometheus(struct output *out, const nextsym_value *stats)
{
    for (size_t i = 0; i < COUNT_OF(daemon_metrics); i++) {
        const struct metric *metric = &daemon_metrics[i];
        print_heading(out, "", metric);
        print_name(out, "", "", metric);
        output_printf(out, " %" PRId64 "\n", nextsym_int(nextsym_get(stats, metric->name)));
    }
    for (size_t i = 0; i < COUNT_OF(model_metrics); i++) {
        const struct metric *metric = &model_metrics[i];
        print_heading(out, "model_", metric);
        VALUE_EACH(model, nextsym_get(stats, "models"))
        {
            print_name(out, "", "model_", metric);
            print_label(out, nextsym_text(nextsym_get(model, "name")));
            output_printf(out, " %" PRId64 "\n", nextsym_int(nextsym_get(model, metric->name)));
        }
    }
}

static void print_tables(struct output *out, const nextsym_value *stats)
{
    const nextsym_value *models = nextsym_get(stats, "models");
    output_entries(out, stats, "models");
    if (nextsym_size(models))
        row_end(out);
    output_new_table(out);
    VALUE_EACH(model, models)
    {
        row_entries(out, model);
        row_end(out);
    }
}

static bool run(struct cli *cli)
{
    if (option_flag(&cli->options, "prometheus") && output_is_json(cli->out))
        return CLI_FAIL(cli, "give only one of --prometheus and --json");
    cli_begin(cli, OP_stats);
    const nextsym_value *stats = cli_call(cli);
    if (!stats)
        return false;
    if (option_flag(&cli->options, "prometheus"))
        print_prometheus(cli->out, stats);
    else if (output_is_json(cli->out))
        output_entries(cli->out, stats, NULL);
    else
        print_tables(cli->out, stats);
    return true;
}

const struct command command_stats = {
    .name = "stats",
    .summary = "Show the daemon's counters, and each model's.",
    .example = "nextsym stats --prometheus > nextsym.prom",
    .reach = REACH_ENGINE,
    .options = OPTIONS(FLAG_OPTION("prometheus", "Print them in Prometheus's text format."),
                       SHARED_OPTION("system"), SHARED_OPTION("connect")),
    .run = run,
};
