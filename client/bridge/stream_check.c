#include "client/bridge/stream_check.h"

#include <err.h>
#include <inttypes.h>

#include "client/bridge/nats_status.h"

struct loss {
    uint64_t first, last, count;
};

static bool find_name(struct stream_check *check, struct status *status)
{
    jsOptions options;
    jsOptions_Init(&options);
    options.Stream.Info.SubjectsFilter = check->subject;
    jsStreamNamesList *names = NULL;
    natsStatus result = js_StreamNames(&names, check->jetstream, &options, NULL);
    int count = result == NATS_OK ? names->Count : 0;
    if (count == 1)
        bytes_append(&check->name, (struct span){names->List[0], strlen(names->List[0]) + 1});
    jsStreamNamesList_Destroy(names);
    if (count > 1)
        return FAIL(status, BAD_REQUEST, "%s spans %d streams; run a bridge for each",
                    check->subject, count);
    if (result == NATS_NOT_FOUND || (result == NATS_OK && !count))
        return FAIL(status, UNAVAILABLE, "no JetStream stream has the subject %s", check->subject);
    return nats_check(result, "find the subject's JetStream stream", status);
}

bool stream_fail_replaced(struct position learned, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "the stream no longer has message %" PRIu64 " as it was learned, so it was made "
                "anew; to learn it from its start, give a new --producer",
                learned.seq);
}

// The learned message's number may now be another subject's, which the consumer never sees. But no
// message before it can be newer than it.
static bool check_identity(const jsStreamInfo *stream, struct position learned,
                           struct status *status)
{
    const jsStreamState *state = &stream->State;
    bool spans = state->Msgs && state->FirstSeq <= learned.seq && learned.seq <= state->LastSeq;
    if (spans ? state->FirstTime > learned.time
              : learned.seq > state->LastSeq && stream->Created > learned.time)
        return stream_fail_replaced(learned, status);
    return learned.seq <= state->LastSeq ||
           FAIL(status, UNAVAILABLE, "the stream ends before message %" PRIu64, learned.seq);
}

// NULL on failure.
static jsStreamInfo *look_at(const struct stream_check *check, struct position learned,
                             struct status *status)
{
    jsOptions options;
    jsOptions_Init(&options);
    options.Stream.Info.DeletedDetails = true;
    jsStreamInfo *stream = NULL;
    natsStatus result =
        js_GetStreamInfo(&stream, check->jetstream, check->name.items, &options, NULL);
    if (nats_check(result, "look at the stream", status) && check_identity(stream, learned, status))
        return stream;
    jsStreamInfo_Destroy(stream);
    return NULL;
}

bool stream_check_open(struct stream_check *check, struct position learned, struct status *status)
{
    jsStreamInfo *stream = find_name(check, status) ? look_at(check, learned, status) : NULL;
    if (!stream)
        return false;
    bool by_limits = stream->Config->Retention == js_LimitsPolicy;
    // A stream made anew that has already dropped the learned number has nothing to learn twice.
    bool anew = stream->Created > learned.time && stream->State.FirstSeq > learned.seq;
    check->checked = !learned.seq ? MAX(stream->State.FirstSeq, 1) - 1 : anew ? 0 : learned.seq;
    jsStreamInfo_Destroy(stream);
    return by_limits ||
           FAIL(status, BAD_REQUEST,
                "the stream %s has interest or work-queue retention, which drops messages before "
                "they are learned; use one with retention by limits",
                check->name.items);
}

void stream_check_close(struct stream_check *check)
{
    ARRAY_FREE(check->name);
}

static void add_loss(struct loss *loss, uint64_t first, uint64_t last)
{
    if (first > last)
        return;
    *loss = (struct loss){loss->count ? MIN(loss->first, first) : first, MAX(loss->last, last),
                          loss->count + last - first + 1};
}

static int compare_seq(const void *seq, const void *message)
{
    uint64_t a = *(const uint64_t *)seq, b = ((const struct message *)message)->position.seq;
    return (a > b) - (a < b);
}

// Of the messages after `after` and up to `end` that are not in the batch.
static struct loss find_loss(const jsStreamState *state, const struct batch *batch, uint64_t after,
                             uint64_t end)
{
    struct loss loss = {0};
    uint64_t gone = MIN(end, MAX(state->FirstSeq, 1) - 1), previous = after;
    ARRAY_EACH (message, batch->messages) {
        add_loss(&loss, previous + 1, MIN(message->position.seq - 1, gone));
        previous = MAX(previous, message->position.seq);
    }
    add_loss(&loss, previous + 1, gone);
    for (int i = 0; i < state->DeletedLen; i++) {
        uint64_t seq = state->Deleted[i];
        if (seq > MAX(after, gone) && seq <= end &&
            !(batch->messages.count && bsearch(&seq, batch->messages.items, batch->messages.count,
                                               sizeof(struct message), compare_seq)))
            add_loss(&loss, seq, seq);
    }
    return loss;
}

bool stream_check_batch(struct stream_check *check, struct position learned,
                        const struct batch *batch, struct status *status)
{
    size_t count = batch->messages.count;
    uint64_t end = count ? batch->messages.items[count - 1].position.seq : 0;
    if (!count || end > check->checked + count) {
        jsStreamInfo *stream = look_at(check, learned, status);
        if (!stream)
            return false;
        end = count ? end : stream->State.LastSeq;
        struct loss loss = find_loss(&stream->State, batch, check->checked, end);
        jsStreamInfo_Destroy(stream);
        if (loss.count)
            warnx("the stream has dropped messages %" PRIu64 " to %" PRIu64 " (%" PRIu64
                  " of them); any on %s are unlearned",
                  loss.first, loss.last, loss.count, check->subject);
    }
    check->checked = MAX(check->checked, end);
    return true;
}
