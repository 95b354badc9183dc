#include "daemon/math/anomaly/recurrence.h"

#include <math.h>

enum {
    WAYS = 8,
    // An anomaly is taken as normal at LASTING_WEIGHT. A repeat adds 1, and a return after
    // QUIET_MILLISECONDS adds RETURN_WEIGHT, so that a nightly job is normal on its third return.
    LASTING_WEIGHT = 40,
    RETURN_WEIGHT = 13,
    QUIET_MILLISECONDS = 3600 * 1000,
    // Trouble gains only on occasions that are this far apart, and loses half its weight in a day.
    TROUBLE_WEIGHT = 7,
    TROUBLE_MILLISECONDS = 10 * 60 * 1000,
    UNLEVELLED_DAYS = 4, // in place of that day; what comes once a day stays just short
    HISTORY_WEIGHT = 14,
    HISTORY_MILLISECONDS = 60 * 1000,
    // A little under a day, so that what comes daily is never held back.
    DAY_MILLISECONDS = 20 * 3600 * 1000,
    // A leaky bucket: it holds FLOOD_REPORTS, and one leaks out for each EVENTS_PER_REPORT normal
    // events and for each MILLISECONDS_PER_REPORT.
    FLOOD_REPORTS = 16,
    EVENTS_PER_REPORT = 40,
    MILLISECONDS_PER_REPORT = 60 * 1000,
};

// Each whole sequence takes this from the weight, which so grows only if a greater share has the
// anomaly.
#define LASTING_SHARE 0.025

struct entry {
    uint64_t signature; // 0 in an empty entry
    int64_t time;
    uint64_t sequence, held;
    double weight;
    int64_t occasion, paged; // the times of the last
    double pages;            // a leaky bucket
    bool reported;
};

struct flood {
    double level;
    int64_t time;
    uint64_t events;
};

struct recurrences {
    struct entry *entries; // NULL until the first anomaly
    uint64_t sequences, events;
    struct flood floods[FLOOD_RANKS];
};

struct recurrences *recurrences_new(void)
{
    return NEW(struct recurrences);
}

void recurrences_free(struct recurrences *recurrences)
{
    if (recurrences)
        free(recurrences->entries);
    free(recurrences);
}

void recurrences_clear(struct recurrences *recurrences)
{
    free(recurrences->entries);
    recurrences->entries = NULL;
}

uint64_t recurrences_open(struct recurrences *recurrences)
{
    return ++recurrences->sequences;
}

void recurrences_pass(struct recurrences *recurrences, size_t events)
{
    recurrences->events += events;
}

// The signature's entry, or else the one that it would replace.
static struct entry *entry_for(struct entry *entries, uint64_t signature)
{
    struct entry *set = entries + (signature >> 32) % (MOST_ANOMALIES / WAYS) * WAYS, *victim = set;
    for (struct entry *entry = set; entry < set + WAYS; entry++) {
        if (entry->signature == signature)
            return entry;
        if (entry->weight < victim->weight)
            victim = entry;
    }
    return victim;
}

static double time_between(int64_t a, int64_t b)
{
    return fabs((double)a - (double)b);
}

static struct entry *entry_claim(struct recurrences *recurrences, struct occurrence occurrence)
{
    if (!recurrences->entries)
        recurrences->entries = mem_new(MOST_ANOMALIES, sizeof *recurrences->entries);
    struct entry *entry = entry_for(recurrences->entries, occurrence.signature);
    if (entry->signature == occurrence.signature)
        return entry;
    // Each eviction lowers the weights in the set, or old heavy entries could never be evicted.
    struct entry *set = entry - (entry - recurrences->entries) % WAYS;
    for (size_t way = 0; entry->signature && way < WAYS; way++)
        set[way].weight *= 0.99;
    *entry = (struct entry){.signature = occurrence.signature, .time = occurrence.time};
    return entry;
}

static void weigh_trouble(struct entry *entry, struct occurrence occurrence)
{
    double passed = time_between(occurrence.time, entry->occasion);
    if (occurrence.learning == LEARN_HISTORY && passed >= HISTORY_MILLISECONDS) {
        entry->weight += HISTORY_WEIGHT;
        entry->occasion = occurrence.time;
    } else if ((occurrence.learning == LEARN_TROUBLE || occurrence.learning == LEARN_UNLEVELLED) &&
               passed >= TROUBLE_MILLISECONDS) {
        double days = occurrence.learning == LEARN_UNLEVELLED ? UNLEVELLED_DAYS : 1;
        entry->weight = entry->weight * exp2(-passed / (days * DAY_MILLISECONDS)) + TROUBLE_WEIGHT;
        entry->occasion = occurrence.time;
    }
    entry->weight = fmax(entry->weight, 1);
}

enum recurrence recurrences_note(struct recurrences *recurrences, struct occurrence occurrence)
{
    struct entry *entry = entry_claim(recurrences, occurrence);
    bool known = entry->weight > 0;
    bool returns = time_between(occurrence.time, entry->time) > QUIET_MILLISECONDS;
    if (occurrence.learning != LEARN_ORDINARY) {
        if (entry->weight < LASTING_WEIGHT)
            weigh_trouble(entry, occurrence);
    } else if (!occurrence.sequence) {
        entry->weight += returns ? RETURN_WEIGHT : 1;
    } else if (occurrence.sequence != entry->sequence) {
        uint64_t since = occurrence.sequence - MIN(entry->sequence, occurrence.sequence);
        entry->weight = fmax(entry->weight - LASTING_SHARE * (double)since, 0) + 1;
        entry->sequence = occurrence.sequence;
    }
    // Hysteresis: a weight that reaches the bound is doubled, so that it does not fall straight
    // back.
    if (entry->weight >= LASTING_WEIGHT)
        entry->weight = 2 * LASTING_WEIGHT;
    entry->time = occurrence.time;
    entry->reported &= !returns;
    return entry->weight >= LASTING_WEIGHT ? RECURRENCE_LASTING
           : known                         ? RECURRENCE_REPEAT
                                           : RECURRENCE_NEW;
}

static struct entry *entry_find(const struct recurrences *recurrences, uint64_t signature)
{
    struct entry *entry = recurrences->entries ? entry_for(recurrences->entries, signature) : NULL;
    return entry && entry->signature == signature ? entry : NULL;
}

void recurrences_accept(struct recurrences *recurrences, uint64_t signature)
{
    struct entry *entry = entry_find(recurrences, signature);
    if (entry)
        entry->weight = 2 * LASTING_WEIGHT;
}

void recurrences_make_lasting(struct recurrences *recurrences, uint64_t signature)
{
    entry_claim(recurrences, (struct occurrence){.signature = signature});
    recurrences_accept(recurrences, signature);
}

bool recurrences_lasting(const struct recurrences *recurrences, uint64_t signature)
{
    const struct entry *entry = entry_find(recurrences, signature);
    return entry && entry->weight >= LASTING_WEIGHT;
}

static bool flood_admits(struct flood *flood, int64_t time, uint64_t events)
{
    double drained = time_between(time, flood->time) / MILLISECONDS_PER_REPORT +
                     (double)(events - flood->events) / EVENTS_PER_REPORT;
    *flood = (struct flood){fmax(flood->level - drained, 0), time, events};
    if (flood->level + 1 > FLOOD_REPORTS)
        return false;
    flood->level++;
    return true;
}

bool recurrences_report(struct recurrences *recurrences, struct occurrence occurrence,
                        unsigned rank, bool forced, uint64_t *held)
{
    struct entry *entry = entry_claim(recurrences, occurrence);
    if (!forced && (entry->reported || !flood_admits(&recurrences->floods[rank], occurrence.time,
                                                     recurrences->events))) {
        entry->held++;
        return false;
    }
    *held = entry->held;
    entry->held = 0;
    entry->reported = true;
    return true;
}

bool recurrences_flooded(const struct recurrences *recurrences, unsigned rank, int64_t time)
{
    const struct flood *flood = &recurrences->floods[rank];
    return 2 * flood->level > FLOOD_REPORTS &&
           time_between(time, flood->time) < MILLISECONDS_PER_REPORT;
}

bool recurrences_page(struct recurrences *recurrences, struct occurrence occurrence,
                      double pages_a_day)
{
    struct entry *entry = entry_claim(recurrences, occurrence);
    double drained = pages_a_day * time_between(occurrence.time, entry->paged) / DAY_MILLISECONDS;
    double pages = fmax(entry->pages - drained, 0) + 1;
    if (pages > pages_a_day)
        return false;
    entry->pages = pages;
    entry->paged = occurrence.time;
    return true;
}

size_t recurrences_bytes(const struct recurrences *recurrences)
{
    return sizeof *recurrences + (recurrences->entries ? MOST_ANOMALIES * sizeof(struct entry) : 0);
}

void recurrences_save(const struct recurrences *recurrences, struct writer *writer)
{
    write_uint(writer, recurrences->sequences);
    write_uint(writer, recurrences->events);
    for (size_t i = 0; i < COUNT_OF(recurrences->floods); i++) {
        write_double(writer, recurrences->floods[i].level);
        write_uint(writer, (uint64_t)recurrences->floods[i].time);
        write_uint(writer, recurrences->floods[i].events);
    }
    for (size_t i = 0; recurrences->entries && i < MOST_ANOMALIES; i++) {
        const struct entry *entry = &recurrences->entries[i];
        if (!entry->signature)
            continue;
        write_uint(writer, i + 1);
        write_uint(writer, entry->signature);
        write_uint(writer, (uint64_t)entry->time);
        write_uint(writer, entry->sequence);
        write_uint(writer, entry->held);
        write_double(writer, entry->weight);
        write_uint(writer, entry->reported);
        write_uint(writer, (uint64_t)entry->occasion);
        write_uint(writer, (uint64_t)entry->paged);
        write_double(writer, entry->pages);
    }
    write_uint(writer, 0);
}

struct recurrences *recurrences_load(struct reader *reader, unsigned version)
{
    struct recurrences *recurrences = recurrences_new();
    recurrences->sequences = read_uint(reader);
    recurrences->events = read_uint(reader);
    for (size_t i = 0; i < (version > 1 ? FLOOD_RANKS : 2); i++) {
        recurrences->floods[i].level = read_double(reader);
        recurrences->floods[i].time = (int64_t)read_uint(reader);
        recurrences->floods[i].events = read_uint(reader);
    }
    for (uint32_t place; (place = read_below(reader, MOST_ANOMALIES + 1));) {
        if (!recurrences->entries)
            recurrences->entries = mem_new(MOST_ANOMALIES, sizeof *recurrences->entries);
        struct entry *entry = &recurrences->entries[place - 1];
        entry->signature = read_uint(reader);
        entry->time = (int64_t)read_uint(reader);
        entry->sequence = read_uint(reader);
        entry->held = read_uint(reader);
        entry->weight = read_double(reader);
        entry->reported = read_bool(reader);
        if (version == 1)
            continue;
        entry->occasion = (int64_t)read_uint(reader);
        entry->paged = (int64_t)read_uint(reader);
        entry->pages = read_double(reader);
    }
    return recurrences;
}
