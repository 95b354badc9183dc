#include "daemon/model/routing.h"

#include "daemon/model/detector/series/checks.h"
#include "daemon/model/keyed.h"
#include "daemon/model/pipeline.h"

static void close_sequence(struct ingest *ingest, struct keyed_sequence *entry,
                           enum closing closing)
{
    struct keyed *keyed = ingest->stream->keyed;
    if (closing != CLOSE_CUT && entry->sequence.length) {
        struct event end = {.id = SYMBOL_END, .when = log_clock_last(&keyed->clock, ingest->now)};
        keyed_describe(keyed, entry, &ingest->model->settings, &end);
        end.unjudged = closing == CLOSE_BY_CLIENT && !end.job;
        pipeline_batch(ingest, &entry->sequence,
                       &(struct batch){&(struct token){0}, &end.id, 1, .event = &end});
    }
    pipeline_cut(ingest, &entry->sequence);
    keyed_remove(keyed, entry);
}

void route_close_until(struct ingest *ingest, int64_t time, enum closing closing)
{
    for (struct keyed_sequence *entry = TAILQ_FIRST(&ingest->stream->keyed->open), *next;
         entry && entry->time <= time; entry = next) {
        next = TAILQ_NEXT(entry, link);
        close_sequence(ingest, entry, closing);
    }
}

void route_event(struct ingest *ingest, struct token token, struct event *event)
{
    struct keyed *keyed = ingest->stream->keyed;
    const struct settings *settings = &ingest->model->settings;
    event->when = log_clock_advance(&keyed->clock, &event->stamp, event->host, ingest->now);
    int64_t time = log_clock_read(&keyed->clock, ingest->now);
    route_close_until(ingest, time - keyed_idle_milliseconds(settings), CLOSE_BY_LOG);

    struct keyed_sequence *entry = keyed_find(keyed, event, time);
    if (registry_count(&keyed->names) > MOST_KEYED_SEQUENCES)
        close_sequence(ingest, TAILQ_FIRST(&keyed->open), CLOSE_CUT);
    keyed_describe(keyed, entry, settings, event);
    if (ingest->model->policy)
        checks_take_event(ingest, event, token);
    pipeline_batch(ingest, &entry->sequence,
                   &(struct batch){&token, &event->id, 1, .event = event});
    if (event->last)
        close_sequence(ingest, entry, CLOSE_BY_LOG);
}
