#include "client/cli/commands/diff/changes.h"

#include <math.h>

// A count has changed if it is this many times past the baselines' range, with this much evidence.
// Less will do for a line that tells of trouble.
#define LEAST_FACTOR 1.5
#define LEAST_EVIDENCE 8.0
#define LEAST_EVIDENCE_OF_TROUBLE 4.0

struct expectation {
    double mean, least, most;
};

const char *change_name(enum change_kind kind)
{
    return (const char *[]){"new", "missing", "more", "fewer", "value"}[kind];
}

// Whether it comes all through the log, so that its count depends on the log's length. A step of a
// build comes as often in a quick run as in a slow one.
static bool is_steady(const struct comparison *comparison, const struct tally *tally)
{
    double rates[8];
    timeline_rates(&tally->timelines[SIDE_BEFORE], comparison->graphed, rates, COUNT_OF(rates));
    size_t empty = 0;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        empty += rates[i] == 0;
    return comparison->by_time || empty <= 1;
}

static double length_ratio(const struct comparison *comparison, const struct stretch *baseline)
{
    const struct stretch *after = &comparison->after;
    if (!comparison->by_time && !(stretch_is_timed(after) && stretch_is_timed(baseline)))
        return 1;
    return (double)(after->period.to - after->period.from) /
           (double)(baseline->period.to - baseline->period.from);
}

// Between logs, a count is usual if it is so either as it stands or as a rate.
static struct expectation expect(const struct comparison *comparison, const struct tally *tally)
{
    struct expectation expected = {0, INFINITY, 0};
    bool steady = is_steady(comparison, tally);
    for (size_t i = 0; i < comparison->baselines.count; i++) {
        double count = i < tally->in_baselines.count ? (double)tally->in_baselines.items[i] : 0;
        double scaled = count * length_ratio(comparison, comparison->baselines.items + i);
        double likelier = steady ? scaled : count;
        expected.mean += likelier / (double)comparison->baselines.count;
        expected.least = fmin(expected.least, fmin(scaled, likelier));
        expected.most = fmax(expected.most, fmax(scaled, likelier));
    }
    return expected;
}

// The logarithm of the likelihood ratio, for a Poisson count against its mean.
static double poisson_evidence(double count, double mean)
{
    return (count > 0 ? count * log(count / mean) : 0) - count + mean;
}

// Every good log has it. Or by time, it came too often or too regularly to be absent by chance.
static bool is_missed(const struct comparison *comparison, struct expectation expected)
{
    if (!comparison->by_time)
        return expected.least > 0;
    return expected.least >= LEAST_EVIDENCE / 2 ||
           (expected.least >= 1 && expected.most - expected.least <= expected.mean / 4 &&
            comparison->baselines.count >= 3);
}

static bool judge_count(const struct comparison *comparison, struct change *change)
{
    const struct tally *tally = change->tally;
    struct expectation expected = expect(comparison, tally);
    double count = (double)tally->counts[SIDE_AFTER], most = expected.most + 0.5;
    change->expected = expected.mean;
    change->excerpt = tally->excerpts[count > 0 ? SIDE_AFTER : SIDE_BEFORE];
    change->evidence = poisson_evidence(count, count > expected.most ? most : expected.least);
    if (!tally->counts[SIDE_BEFORE]) {
        change->kind = CHANGE_NEW;
        return count > 0;
    }
    if (count == 0) {
        change->kind = CHANGE_MISSING;
        return is_missed(comparison, expected);
    }
    change->kind = count > expected.most ? CHANGE_MORE : CHANGE_FEWER;
    if (change->kind == CHANGE_FEWER)
        return count * LEAST_FACTOR <= expected.least && change->evidence >= LEAST_EVIDENCE;
    change->precedented = count < LEAST_FACTOR * (double)tally->old_most;
    return count >= LEAST_FACTOR * most &&
           change->evidence >= (tally->trouble ? LEAST_EVIDENCE_OF_TROUBLE : LEAST_EVIDENCE);
}

// A template gets one row, for the slot with the most evidence.
static bool judge_values(struct tally *tally, struct change *change)
{
    ARRAY_EACH (slot, tally->slots) {
        struct value_change found = slot_change(slot);
        if (found.before && (!change->value.before || found.evidence > change->value.evidence))
            change->value = found;
    }
    if (!change->value.before)
        return false;
    change->kind = CHANGE_VALUE;
    change->excerpt = change->value.after->excerpt;
    change->evidence = change->value.evidence;
    return true;
}

void changes_find(struct comparison *comparison, change_array *changes)
{
    for (uint32_t number = 0; number < comparison->tallies.count; number++) {
        struct tally *tally = comparison->tallies.items + number;
        struct change count = {.template = number, .tally = tally}, value = count;
        if (judge_count(comparison, &count))
            ARRAY_PUSH(*changes, count);
        if (judge_values(tally, &value))
            ARRAY_PUSH(*changes, value);
    }
}
