#include "daemon/model/detector/outlet.h"

#include "daemon/model/detector/policy_state.h"

bool outlet_mutes(const struct ingest *ingest, struct span text)
{
    (void)ingest, (void)text;
    return false;
}

// Input that is not learned is not journalled, so its alerts cannot use up the stored numbers.
static uint64_t next_number(struct policy *policy, bool stored)
{
    if (stored)
        return ++policy->last_number;
    policy->last_unsaved_number = MAX(policy->last_unsaved_number, policy->last_number) + 1;
    return policy->last_unsaved_number;
}

uint64_t outlet_send(struct ingest *ingest, struct alert alert)
{
    ingest->model->alerts++;
    if (ingest->key.size)
        alert.sequence = ingest->key;
    alert.number = next_number(ingest->model->policy, ingest->learn);
    if (ingest->sink->alert)
        ingest->sink->alert(ingest->sink, &alert);
    return alert.number;
}
