#include "client/bridge/source.h"

#include <err.h>
#include <inttypes.h>
#include <nats/nats.h>

#include "client/lib/clock.h"

enum {
    SILENCE_MS = 1000, // before the consumer is asked after
    MAX_SILENCES = 60,
    GATHER_MS = 20, // for others to join a message
    BATCH_BYTES = 256 << 10,
    BATCH_MESSAGES = 16 << 10,
};

struct source {
    const struct settings *settings;
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription;
    struct position last;
    uint64_t delivered; // by this consumer, which numbers its deliveries from 1
};

static bool nats_check(natsStatus result, const char *attempt, struct status *status)
{
    if (result == NATS_OK)
        return true;
    natsStatus last;
    const char *detail = nats_GetLastError(&last);
    const char *after_place =
        detail && last == result ? strstr(detail, "): ") : NULL; // "(file.c:12): text"
    bool lasting = result == NATS_CONNECTION_AUTH_FAILED || result == NATS_INVALID_ARG ||
                   result == NATS_INVALID_SUBJECT || result == NATS_SSL_ERROR;
    status_set(status, lasting ? STATUS_BAD_REQUEST : STATUS_UNAVAILABLE, "cannot %s: %s", attempt,
               after_place ? after_place + 3 : natsStatus_GetText(result));
    return false;
}

static natsStatus options_set_servers(natsOptions *options, const char *list)
{
    char *copy = mem_copy(list, strlen(list) + 1, 1), *rest = NULL;
    ARRAY(const char *) urls = {0};
    for (char *url = strtok_r(copy, ", ", &rest); url; url = strtok_r(NULL, ", ", &rest))
        ARRAY_PUSH(urls, url);
    natsStatus result = natsOptions_SetServers(options, urls.items, (int)urls.count);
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

static natsStatus options_fill(natsOptions *options, const struct settings *settings)
{
    natsOptions_SetName(options, "nextsym-bridge");
    natsOptions_SetAllowReconnect(options, false);
    natsOptions_SetErrorHandler(options, ignore_error, NULL);
    natsOptions_SetMaxPendingMsgs(options, 1 << 20); // so that flow control is the only limit
    natsStatus result =
        settings->servers ? options_set_servers(options, settings->servers) : NATS_OK;
    if (result == NATS_OK && settings->credentials)
        result = natsOptions_SetUserCredentialsFromFiles(options, settings->credentials, NULL);
    if (result == NATS_OK && settings->authorities)
        result = natsOptions_SetSecure(options, true);
    if (result == NATS_OK && settings->authorities)
        result = natsOptions_LoadCATrustedCertificates(options, settings->authorities);
    return result;
}

static bool source_connect(struct source *source, struct status *status)
{
    natsOptions *options = NULL;
    natsStatus result = natsOptions_Create(&options);
    if (result == NATS_OK)
        result = options_fill(options, source->settings);
    if (result == NATS_OK)
        result = natsConnection_Connect(&source->connection, options);
    if (result == NATS_OK)
        result = natsConnection_JetStream(&source->jetstream, source->connection, NULL);
    natsOptions_Destroy(options);
    return nats_check(result, "connect to the NATS servers that --nats names", status);
}

// Starts at the last message learned, not the next, to see that it is still the same message.
static bool source_subscribe(struct source *source, struct status *status)
{
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Ordered = true;
    options.Config.OptStartSeq = source->last.seq;
    return nats_check(js_SubscribeSync(&source->subscription, source->jetstream,
                                       source->settings->subject, NULL, &options, NULL),
                      "consume the subject from a JetStream stream", status);
}

static bool fail_replaced(const struct source *source, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "the stream no longer has message %" PRIu64 " as it was learned, so it was made "
                "anew; to learn it from its start, give a new --producer",
                source->last.seq);
}

static bool source_check_span(const struct source *source, const jsStreamInfo *stream,
                              struct status *status)
{
    uint64_t seq = source->last.seq;
    if (seq > stream->State.LastSeq && stream->Created > source->last.time)
        return fail_replaced(source, status);
    if (seq > stream->State.LastSeq)
        return FAIL(status, UNAVAILABLE, "the stream ends before message %" PRIu64, seq);
    if (seq && seq + 1 < stream->State.FirstSeq)
        warnx("the stream has dropped messages %" PRIu64 " to %" PRIu64 "; any on %s are unlearned",
              seq + 1, stream->State.FirstSeq - 1, source->settings->subject);
    return true;
}

static bool source_check_stream(struct source *source, struct status *status)
{
    jsConsumerInfo *consumer = NULL;
    jsStreamInfo *stream = NULL;
    natsStatus result =
        natsSubscription_GetConsumerInfo(&consumer, source->subscription, NULL, NULL);
    if (result == NATS_OK)
        result = js_GetStreamInfo(&stream, source->jetstream, consumer->Stream, NULL, NULL);
    bool ok = result == NATS_OK ? source_check_span(source, stream, status)
                                : nats_check(result, "look at the stream", status);
    jsStreamInfo_Destroy(stream);
    jsConsumerInfo_Destroy(consumer);
    return ok;
}

struct source *source_open(const struct settings *settings, struct position after,
                           struct status *status)
{
    struct source *source = NEW(struct source);
    *source = (struct source){.settings = settings, .last = after};
    if (source_connect(source, status) && source_subscribe(source, status) &&
        source_check_stream(source, status))
        return source;
    source_close(source);
    return NULL;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    natsConnection_Close(source->connection); // first, so that nothing waits on a lost server
    natsSubscription_Destroy(source->subscription);
    jsCtx_Destroy(source->jetstream);
    natsConnection_Destroy(source->connection);
    free(source);
}

static bool source_take(struct source *source, natsMsg *message, struct batch *batch,
                        struct status *status)
{
    jsMsgMetaData *facts = NULL;
    if (!nats_check(natsMsg_GetMetaData(&facts, message), "place a message", status))
        return false;
    struct position position = {facts->Sequence.Stream, facts->Timestamp};
    bool in_turn = facts->Sequence.Consumer == ++source->delivered;
    jsMsgMetaData_Destroy(facts);
    if (!in_turn)
        return FAIL(status, UNAVAILABLE, "a delivery was lost");
    if (position.seq == source->last.seq && position.time != source->last.time)
        return fail_replaced(source, status);
    if (position.seq > source->last.seq) {
        size_t size = (size_t)natsMsg_GetDataLength(message);
        batch_add(batch, position, (struct span){natsMsg_GetData(message), size});
        source->last = position;
    }
    return true;
}

// After `silences` waits in a row, tells a quiet subject from a consumer that is still searching
// its stream, and from one that was lost with its server.
static bool source_check_idle(struct source *source, int silences, bool *idle,
                              struct status *status)
{
    jsConsumerInfo *consumer = NULL;
    natsStatus result =
        natsSubscription_GetConsumerInfo(&consumer, source->subscription, NULL, NULL);
    if (!nats_check(result, "find the consumer", status))
        return false;
    bool all_came = consumer->Delivered.Consumer == source->delivered;
    *idle = all_came && !consumer->NumPending;
    jsConsumerInfo_Destroy(consumer);
    return *idle || silences < (all_came ? MAX_SILENCES : 2) ||
           FAIL(status, UNAVAILABLE, "the consumer has stalled");
}

// Adds messages until the batch is full or the time is up. The first of them shortens the time.
static bool source_gather(struct source *source, struct batch *batch, struct status *status)
{
    int64_t left = SILENCE_MS, deadline = clock_ms() + left;
    while (left > 0 && batch->text.count < BATCH_BYTES && batch->messages.count < BATCH_MESSAGES) {
        natsMsg *message = NULL;
        natsStatus result = natsSubscription_NextMsg(&message, source->subscription, left);
        if (result == NATS_TIMEOUT)
            break;
        bool ok = nats_check(result, "read from NATS", status) &&
                  source_take(source, message, batch, status);
        natsMsg_Destroy(message);
        if (!ok)
            return false;
        int64_t now = clock_ms();
        deadline = MIN(deadline, now + GATHER_MS);
        left = deadline - now;
    }
    return true;
}

bool source_read(struct source *source, struct batch *batch, struct status *status)
{
    bool idle = false;
    for (int silences = 1; !idle; silences++) {
        if (!source_gather(source, batch, status))
            return false;
        if (batch->messages.count)
            break;
        if (!source_check_idle(source, silences, &idle, status))
            return false;
    }
    return true;
}
