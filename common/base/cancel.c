#include "common/base/cancel.h"

static _Thread_local const atomic_bool *watched;

void cancel_watch(const atomic_bool *flag)
{
    watched = flag;
}

bool cancel_requested(void)
{
    return watched && *watched;
}
