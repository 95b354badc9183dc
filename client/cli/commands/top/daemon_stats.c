#include "client/cli/commands/top/daemon_stats.h"

#include <math.h>
#include <stdio.h>

#include "client/lib/reply_value.h"

void daemon_stats_free(struct daemon_stats *daemon)
{
    ARRAY_EACH (trend, daemon->ranked)
        free(*trend);
    ARRAY_FREE(daemon->ranked);
    registry_free(&daemon->trends);
}

static double figure(const nextsym_value *map, const char *key)
{
    return nextsym_real(nextsym_get(map, key));
}

// Brings a counter up to date, and returns its rise. One that fell has started again from 0.
static double advance(double *counter, const nextsym_value *map, const char *key)
{
    double before = *counter;
    *counter = figure(map, key);
    return *counter < before ? *counter : *counter - before;
}

static struct trend *trend_new(const struct trend *earlier)
{
    if (earlier)
        return mem_copy(earlier, 1, sizeof *earlier);
    struct trend *trend = NEW(struct trend);
    trend->bits = NAN;
    for (size_t i = 0; i < TREND_LENGTH; i++)
        trend->past[i] = NAN;
    return trend;
}

// With no interval, `seconds` is NaN.
static void trend_update(struct trend *trend, const nextsym_value *model, double seconds)
{
    double symbols = advance(&trend->sampled_symbols, model, "sampled_symbols");
    double bits = advance(&trend->sampled_bits, model, "sampled_bits");
    trend->rate = advance(&trend->observed, model, "observed") / seconds;
    trend->alerted = advance(&trend->alerts, model, "alerts") / seconds > 0;
    trend->memory_bytes = figure(model, "memory_bytes");
    trend->bits = symbols > 0 ? bits / symbols : trend->bits;
    mem_move(trend->past, trend->past + 1, sizeof trend->past - sizeof *trend->past);
    trend->past[TREND_LENGTH - 1] = symbols > 0 && seconds > 0 ? (float)trend->bits : NAN;
}

static int compare_trends(const void *left, const void *right)
{
    const struct trend *a = *(struct trend *const *)left, *b = *(struct trend *const *)right;
    int by_rate = (a->rate < b->rate) - (a->rate > b->rate);
    return by_rate ? by_rate : strcmp(a->name, b->name);
}

// The trends are made afresh, so that those of dropped models go.
static void update_trends(struct daemon_stats *daemon, const nextsym_value *models, double seconds)
{
    struct daemon_stats earlier = {.trends = daemon->trends, .ranked = daemon->ranked};
    daemon->trends = (struct registry){0};
    daemon->ranked = (__typeof__(daemon->ranked)){0};
    VALUE_EACH(model, models)
    {
        struct span name = value_span(nextsym_get(model, "name"));
        struct trend *trend = trend_new(registry_find(&earlier.trends, name));
        trend_update(trend, model, seconds);
        snprintf(trend->name, sizeof trend->name, "%.*s", SPAN_ARGS(name));
        registry_add(&daemon->trends, name, trend);
        ARRAY_PUSH(daemon->ranked, trend);
    }
    daemon_stats_free(&earlier);
    if (daemon->ranked.count)
        qsort(daemon->ranked.items, daemon->ranked.count, sizeof(struct trend *), compare_trends);
}

void daemon_stats_update(struct daemon_stats *daemon, const nextsym_value *stats, int64_t time)
{
    // Across a restart, some counters start again and some do not.
    bool continues = daemon->time && figure(stats, "requests") > daemon->requests;
    double seconds = continues ? (double)MAX(time - daemon->time, 1) / 1000 : NAN;
    daemon->time = time;
    daemon->request_rate = advance(&daemon->requests, stats, "requests") / seconds;
    daemon->uptime_seconds = figure(stats, "uptime_seconds");
    daemon->memory_bytes = figure(stats, "memory_bytes");
    daemon->max_memory_bytes = figure(stats, "max_memory_bytes");
    daemon->connections = figure(stats, "connections");
    daemon->errors = figure(stats, "errors");
    update_trends(daemon, nextsym_get(stats, "models"), seconds);
}
