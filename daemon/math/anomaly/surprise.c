#include "daemon/math/anomaly/surprise.h"

#include <math.h>

// Added to the threshold, since the rarest normal event scores one more bit each time the input
// doubles.
#define MARGIN_BITS 1.0
// When `allowance` reaches this, it and the bins are halved, so that old scores fade.
#define MOST_ALLOWANCE 64.0
// The first BURST_ALERTS alerts of a burst do not raise the threshold. `excess` counts them, and
// falls by BURST_SHARE of each rise in `allowance`.
#define BURST_ALERTS 16.0
#define BURST_SHARE 0.1

double surprise_threshold(const struct surprise *surprise, double budget)
{
    size_t bin = SURPRISE_BINS;
    for (double above = 0; bin && (above += surprise->bins[bin - 1]) <= surprise->allowance;)
        bin--;
    return fmax(-log2(budget), (double)bin / 2 + MARGIN_BITS);
}

void surprise_allow(struct surprise *surprise, double alerts)
{
    surprise->allowance += alerts;
    surprise->excess = MAX(surprise->excess - BURST_SHARE * alerts, 0);
    if (surprise->allowance < MOST_ALLOWANCE)
        return;
    surprise->allowance /= 2;
    for (size_t bin = 0; bin < SURPRISE_BINS; bin++)
        surprise->bins[bin] /= 2;
}

void surprise_record(struct surprise *surprise, double bits, double budget)
{
    bits = fmin(bits, surprise_threshold(surprise, budget));
    surprise->bins[(size_t)fmin(fmax(2 * bits, 0), SURPRISE_BINS - 1)]++;
}

void surprise_record_alert(struct surprise *surprise, double budget)
{
    if (surprise->excess < BURST_ALERTS)
        surprise->excess++;
    else
        surprise_record(surprise, surprise_threshold(surprise, budget) - MARGIN_BITS, budget);
}

void surprise_merge(struct surprise *into, const struct surprise *from)
{
    for (size_t bin = 0; bin < SURPRISE_BINS; bin++)
        into->bins[bin] += from->bins[bin];
    into->allowance = fmin(into->allowance + from->allowance, MOST_ALLOWANCE);
}

void surprise_save(const struct surprise *surprise, struct writer *writer)
{
    write_doubles(writer, surprise->bins, SURPRISE_BINS);
    write_double(writer, surprise->allowance);
    write_double(writer, surprise->excess);
}

void surprise_load(struct surprise *surprise, struct reader *reader)
{
    read_doubles(reader, surprise->bins, SURPRISE_BINS);
    surprise->allowance = read_double(reader);
    surprise->excess = read_double(reader);
    for (size_t bin = 0; bin < SURPRISE_BINS; bin++)
        reader_require(reader, surprise->bins[bin] >= 0);
    reader_require(reader, surprise->allowance >= 0 && surprise->allowance <= MOST_ALLOWANCE);
}
