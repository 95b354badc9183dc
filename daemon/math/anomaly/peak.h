// The highest that something has been in normal times. A reading waits for two steps before it
// counts, so that the start of an incident can still be set aside once that is recognised.
//
// This and the states built on it hold only doubles, so that they are stored as arrays.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

struct peak {
    double usual;
    double older, newer; // the readings that wait
    double aside;        // the highest of the latest incident
};

// In each function, `base` is the level to which the peak would fall without readings.

static inline struct peak peak_at(double base)
{
    return (struct peak){base, base, base, base};
}

static inline void peak_offer(struct peak *peak, double reading, bool at_once)
{
    double *into = at_once ? &peak->usual : &peak->newer;
    *into = MAX(*into, reading);
}

// `kept` is the share of its height above `base` that the peak keeps.
static inline void peak_step(struct peak *peak, double base, double kept)
{
    peak->usual = MAX(base + (peak->usual - base) * kept, peak->older);
    peak->older = peak->newer;
    peak->newer = base;
}

// What the policy does with the readings that wait.
enum treatment {
    TREAT_AS_INCIDENT, // set them aside, in place of those of the incident before
    TREAT_AS_MORE,     // add them to those set aside
    TREAT_AS_NORMAL,   // make all that was set aside usual
};

static inline void peak_treat(struct peak *peak, double base, enum treatment treatment)
{
    if (treatment == TREAT_AS_NORMAL) {
        peak->usual = MAX(peak->usual, peak->aside);
        return;
    }
    double waiting = MAX(peak->older, peak->newer);
    peak->aside = treatment == TREAT_AS_MORE ? MAX(peak->aside, waiting) : waiting;
    peak->older = peak->newer = base;
}

// What a peak keeps over some seconds: half after two weeks. A long absence shows nothing of what
// is usual now, and so counts as a day.
static inline double peak_kept_over(double seconds)
{
    return exp2(-MIN(MAX(seconds, 0), 86400) / (14 * 86400.0));
}
