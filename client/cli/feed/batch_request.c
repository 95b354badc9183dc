#include "client/cli/feed/batch_request.h"

#include <stdio.h>

#include "client/cli/feed/record_codec.h"
#include "client/cli/logs/merged_logs.h"
#include "client/cli/model_setup.h"

static void put_records(struct map *request, const struct batches *batches,
                        const struct batch *batch)
{
    records_put(request, batch);
    if (batches->feed->learn && batches->feed->labelled)
        records_put_labels(request, batch);
    if (!feed_raises_alerts(batches->cli))
        return;
    records_put_lines(request, batch);
    records_put_times(request, batch);
    const struct choice *columns = option_find(&batches->cli->options, "value-field");
    if (!columns)
        return;
    struct packer *names = map_key(request, "names");
    pack_array(names, columns->texts.count);
    ARRAY_EACH (name, columns->texts)
        pack_symbol(names, span_of(*name));
}

static void put_stream(struct cli *cli, unsigned number)
{
    char name[MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%s/%u", client_name(cli->client), number);
    nextsym_put_string(cli->client, "stream", name);
}

bool batch_request_send(struct batches *batches, const struct batch *batch)
{
    struct cli *cli = batches->cli;
    const struct feed *feed = batches->feed;
    if (!model_create_if_missing(cli))
        return false;
    if (feed->training)
        nextsym_begin(cli->client, "observe", cli->model);
    struct map *request =
        feed->training ? client_request(cli->client) : cli_begin_unopened(cli, OP_observe);
    cli->streams_made += batches->own_streams && !batches->begun;
    if (batches->own_streams)
        put_stream(cli, cli->streams_made);
    if (batch->ends_sequence || (batch->last && !feed->leave_open))
        nextsym_put_bool(cli->client, "end", true);
    // Lines before --since teach as --train does.
    bool early = feed->merged && merged_logs_early(feed->merged);
    if (feed->training || feed->history || early)
        nextsym_put_bool(cli->client, "train", true);
    if (!feed->learn && !(early && cli->throw_away))
        nextsym_put_bool(cli->client, "learn", false);
    if (feed->format->parse)
        put_records(request, batches, batch);
    else
        pack_bytes(map_key(request, "text"), batch->text);
    if (feed->request)
        feed->request(cli, batch, feed->context);
    return cli_send(cli);
}

void batch_request_erase_held(struct cli *cli, unsigned stream)
{
    nextsym_begin(cli->client, "observe", cli->model);
    put_stream(cli, stream);
    nextsym_put_int(cli->client, "erase", MAX_SYMBOL_BYTES);
    nextsym_call(cli->client);
}

bool batch_request_begin_release(struct batches *batches)
{
    if (batches->released == batches->cli->streams_made)
        return false;
    nextsym_begin(batches->cli->client, "release", batches->cli->model);
    put_stream(batches->cli, ++batches->released);
    return true;
}
