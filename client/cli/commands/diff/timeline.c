#include "client/cli/commands/diff/timeline.h"

#include <math.h>

enum { MOST_TIMES = 1024 };

void period_extend(struct period *period, int64_t time)
{
    period->from = period->begun ? MIN(period->from, time) : time;
    period->to = period->begun ? MAX(period->to, time) : time;
    period->begun = true;
}

void timeline_add(struct timeline *timeline, int64_t time)
{
    if (timeline->count++ & (((uint64_t)1 << timeline->halvings) - 1))
        return;
    if (timeline->times.count == MOST_TIMES) {
        timeline->times.count /= 2;
        timeline->halvings++;
        for (size_t i = 0; i < timeline->times.count; i++)
            timeline->times.items[i] = timeline->times.items[2 * i];
    }
    ARRAY_PUSH(timeline->times, time);
}

void timeline_rates(const struct timeline *timeline, struct period period, double *rates,
                    size_t parts)
{
    double width = (double)(period.to - period.from + 1) / (double)parts;
    memset(rates, 0, parts * sizeof *rates);
    ARRAY_EACH (time, timeline->times)
        if (*time >= period.from && *time <= period.to)
            rates[MIN((size_t)((double)(*time - period.from) / width), parts - 1)] +=
                ldexp(1, (int)timeline->halvings) / width;
}
