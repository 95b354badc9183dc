#include "daemon/model/detector/outlet.h"

#include "daemon/model/alerts/alert_history.h"

bool outlet_mutes(const struct ingest *ingest, struct span text)
{
    return mutes_match(ingest->model->mutes, text) || mutes_match(&ingest->stream->ignored, text);
}

uint64_t outlet_send(struct ingest *ingest, struct alert alert)
{
    ingest->model->alerts++;
    if (ingest->key.size)
        alert.sequence = ingest->key;
    alert.unstored = !ingest->learn;
    alert_history_add(ingest->model->history, &alert);
    if (ingest->sink->alert)
        ingest->sink->alert(ingest->sink, &alert);
    return alert.number;
}

void outlet_set_aside(struct ingest *ingest, struct span summary)
{
    if (ingest->sink->set_aside)
        ingest->sink->set_aside(ingest->sink, summary);
}
