#include "client/cli/commands/predict/series.h"

#include <math.h>

#include "client/cli/feed/echo.h"
#include "client/cli/feed/record_codec.h"

// At least so many are kept. A filter has long forgotten those before.
enum { KEPT_OBSERVATIONS = 1024 };

static void ask_for_values(struct cli *cli, const struct batch *batch, void *context)
{
    (void)context;
    if (cli->tokens == TOKENS_NUMBERS)
        echo_request(cli, batch, false);
}

static void add_record(struct series *series, const struct record *record)
{
    // One NaN may stand for a whole row, so only those can have come before a wider one.
    if (record->value_count > series->width)
        series->latest.count = 0;
    series->width = MAX(series->width, record->value_count);
    size_t kept = KEPT_OBSERVATIONS * series->width;
    if (series->latest.count == 2 * kept)
        ARRAY_DROP(series->latest, kept);
    for (size_t i = 0; i < series->width; i++)
        ARRAY_PUSH(series->latest, i < record->value_count ? record->values[i] : NAN);
}

static bool take_values(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                        void *context)
{
    struct series *series = context;
    if (cli->tokens != TOKENS_NUMBERS)
        return true;
    for (struct echo echo = echo_begin(batch, reply); echo_next(&echo);) {
        series->sequences += echo.record && !series->open;
        series->open = echo.record;
        if (echo.record)
            add_record(series, echo.record);
    }
    return true;
}

struct feed series_hooks(struct series *series)
{
    return (struct feed){.request = ask_for_values, .reply = take_values, .context = series};
}

void series_put_context(const struct series *series, struct map *request)
{
    struct packer *packer = map_key(request, "context");
    pack_array(packer, series->latest.count / series->width);
    for (size_t at = 0; at < series->latest.count; at += series->width)
        record_pack(&(struct record){.values = series->latest.items + at, series->width}, packer);
}

void series_free(struct series *series)
{
    ARRAY_FREE(series->latest);
}
