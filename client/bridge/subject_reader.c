#include "client/bridge/subject_reader.h"

#include "client/bridge/nats_status.h"
#include "client/bridge/stream_check.h"
#include "client/lib/clock.h"

enum {
    SILENCE_MS = 1000, // without a message, before the consumer's state is checked
    MAX_SILENCES = 60,
    BATCH_WAIT_MS = 20, // after a first message, for more to fill its batch
    BATCH_BYTES = 256 << 10,
    BATCH_MESSAGES = 16 << 10,
};

struct subject_reader {
    const struct bridge_options *options;
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription;
    struct stream_check stream;
    struct position last;
    uint64_t delivered; // by this consumer, which numbers its deliveries from 1
};

static natsStatus options_set_servers(natsOptions *nats, const char *list)
{
    char *copy = mem_copy(list, strlen(list) + 1, 1), *rest = NULL;
    ARRAY(const char *) urls = {0};
    for (char *url = strtok_r(copy, ", ", &rest); url; url = strtok_r(NULL, ", ", &rest))
        ARRAY_PUSH(urls, url);
    natsStatus result = natsOptions_SetServers(nats, urls.items, (int)urls.count);
    ARRAY_FREE(urls);
    free(copy);
    return result;
}

// The library would print these; each also shows as a failed read.
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus error, void *closure)
{
    (void)connection, (void)subscription, (void)error, (void)closure;
}

static natsStatus options_fill(natsOptions *nats, const struct bridge_options *options)
{
    natsOptions_SetName(nats, "nextsym-bridge");
    natsOptions_SetAllowReconnect(nats, false);
    natsOptions_SetErrorHandler(nats, ignore_error, NULL);
    natsOptions_SetMaxPendingMsgs(nats, 1 << 20); // so that flow control is the only limit
    natsStatus result = options->servers ? options_set_servers(nats, options->servers) : NATS_OK;
    if (result == NATS_OK && options->credentials)
        result = natsOptions_SetUserCredentialsFromFiles(nats, options->credentials, NULL);
    if (result == NATS_OK && options->authorities)
        result = natsOptions_SetSecure(nats, true);
    if (result == NATS_OK && options->authorities)
        result = natsOptions_LoadCATrustedCertificates(nats, options->authorities);
    return result;
}

static bool connect(struct subject_reader *reader, struct status *status)
{
    natsOptions *nats = NULL;
    natsStatus result = natsOptions_Create(&nats);
    if (result == NATS_OK)
        result = options_fill(nats, reader->options);
    if (!nats_check(result, "use --nats, --credentials or --ca", status)) {
        status->code = STATUS_BAD_REQUEST;
        natsOptions_Destroy(nats);
        return false;
    }
    result = natsConnection_Connect(&reader->connection, nats);
    if (result == NATS_OK)
        result = natsConnection_JetStream(&reader->jetstream, reader->connection, NULL);
    natsOptions_Destroy(nats);
    return nats_check(result, "connect to the NATS servers that --nats names", status);
}

// Starts at the last message learned, not the next, to see that it is still the same message.
static bool subscribe(struct subject_reader *reader, struct status *status)
{
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = reader->stream.name.items;
    options.Ordered = true;
    options.Config.OptStartSeq = reader->last.seq;
    return nats_check(js_SubscribeSync(&reader->subscription, reader->jetstream,
                                       reader->options->subject, NULL, &options, NULL),
                      "consume the subject from a JetStream stream", status);
}

static bool find_stream(struct subject_reader *reader, struct status *status)
{
    reader->stream = (struct stream_check){reader->jetstream, .subject = reader->options->subject};
    return stream_check_open(&reader->stream, reader->last, status);
}

struct subject_reader *subject_reader_open(const struct bridge_options *options,
                                           struct position after, struct status *status)
{
    struct subject_reader *reader = NEW(struct subject_reader);
    *reader = (struct subject_reader){.options = options, .last = after};
    if (connect(reader, status) && find_stream(reader, status) && subscribe(reader, status))
        return reader;
    subject_reader_close(reader);
    return NULL;
}

void subject_reader_close(struct subject_reader *reader)
{
    if (!reader)
        return;
    natsConnection_Close(reader->connection); // first, so that nothing waits on a lost server
    natsSubscription_Destroy(reader->subscription);
    stream_check_close(&reader->stream);
    jsCtx_Destroy(reader->jetstream);
    natsConnection_Destroy(reader->connection);
    free(reader);
}

static bool take(struct subject_reader *reader, natsMsg *message, struct batch *batch,
                 struct status *status)
{
    jsMsgMetaData *metadata = NULL;
    if (!nats_check(natsMsg_GetMetaData(&metadata, message), "place a message", status))
        return false;
    struct position position = {metadata->Sequence.Stream, metadata->Timestamp};
    bool in_turn = metadata->Sequence.Consumer == ++reader->delivered;
    jsMsgMetaData_Destroy(metadata);
    if (!in_turn)
        return FAIL(status, UNAVAILABLE, "a delivery was lost");
    if (position.seq == reader->last.seq && position.time != reader->last.time)
        return stream_fail_replaced(reader->last, status);
    if (position.seq > reader->last.seq) {
        size_t size = (size_t)natsMsg_GetDataLength(message);
        batch_add(batch, position, (struct span){natsMsg_GetData(message), size});
        reader->last = position;
    }
    return true;
}

// After `silences` waits in a row, tells a quiet subject from a consumer that is still scanning
// its stream, and from one that was lost with its server.
static bool check_idle(struct subject_reader *reader, int silences, bool *idle,
                       struct status *status)
{
    jsConsumerInfo *consumer = NULL;
    natsStatus result =
        natsSubscription_GetConsumerInfo(&consumer, reader->subscription, NULL, NULL);
    if (!nats_check(result, "find the consumer", status))
        return false;
    bool all_came = consumer->Delivered.Consumer == reader->delivered;
    *idle = all_came && !consumer->NumPending;
    jsConsumerInfo_Destroy(consumer);
    return *idle || silences < (all_came ? MAX_SILENCES : 2) ||
           FAIL(status, UNAVAILABLE, "the consumer has stalled");
}

// Adds messages until the batch is full or the time is up. The first of them shortens the time.
static bool fill_batch(struct subject_reader *reader, struct batch *batch, struct status *status)
{
    int64_t left = SILENCE_MS, deadline = clock_ms() + left;
    while (left > 0 && batch->text.count < BATCH_BYTES && batch->messages.count < BATCH_MESSAGES) {
        natsMsg *message = NULL;
        natsStatus result = natsSubscription_NextMsg(&message, reader->subscription, left);
        if (result == NATS_TIMEOUT)
            break;
        bool ok =
            nats_check(result, "read from NATS", status) && take(reader, message, batch, status);
        natsMsg_Destroy(message);
        if (!ok)
            return false;
        int64_t now = clock_ms();
        deadline = MIN(deadline, now + BATCH_WAIT_MS);
        left = deadline - now;
    }
    return true;
}

bool subject_reader_read(struct subject_reader *reader, struct batch *batch, struct status *status)
{
    struct position learned = reader->last;
    bool idle = false;
    for (int silences = 1; !idle; silences++) {
        if (!fill_batch(reader, batch, status))
            return false;
        if (batch->messages.count)
            break;
        if (!check_idle(reader, silences, &idle, status))
            return false;
    }
    return stream_check_batch(&reader->stream, learned, batch, status);
}
