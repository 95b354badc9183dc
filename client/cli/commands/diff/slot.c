#include "client/cli/commands/diff/slot.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SAMPLES = 64, MOST_DISTINCT = 256, LONGEST_VALUE = 200 };
// A slot has few values if each has come this often, on average.
enum { FEW_VALUES_REPEAT = 8 };
// A shift in numbers is reported from this many nats: by chance, once in 3,000 slots.
#define LEAST_EVIDENCE 8.0

static void set_value(struct slot_value *kept, double number, struct span text)
{
    kept->number = number;
    kept->text.count = 0;
    if (text.size <= LONGEST_VALUE)
        bytes_append(&kept->text, text);
    else
        bytes_append(&kept->text, span_of("(long)"));
}

static void free_values(struct slot_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARRAY_FREE(values[i].text);
}

static void add_distinct(struct slot *slot, enum side side, double number, struct span text,
                         struct excerpts *excerpts)
{
    uint64_t hash = XXH3_64bits(text.data, text.size);
    size_t at = 0;
    while (at < slot->distinct.count && slot->distinct.items[at].hash != hash)
        at++;
    if (at == MOST_DISTINCT) {
        slot->many = true;
        return;
    }
    if (at == slot->distinct.count) {
        ARRAY_PUSH(
            slot->distinct,
            (struct slot_value){.hash = hash,
                                .excerpt = side == SIDE_AFTER ? excerpts_keep(excerpts) : NULL});
        set_value(slot->distinct.items + at, number, text);
    }
    slot->distinct.items[at].counts[side]++;
}

// Reservoir sampling.
static void add_sample(struct slot *slot, enum side side, double number, struct span text,
                       struct excerpts *excerpts)
{
    uint64_t seen = ++slot->numbers[side];
    uint64_t at = seen <= SAMPLES ? seen - 1 : rng_next(&slot->rng) % seen;
    if (at >= SAMPLES)
        return;
    ARRAY_EXTEND(slot->samples[side], at + 1);
    struct slot_value *sample = slot->samples[side].items + at;
    set_value(sample, number, text);
    sample->excerpt = side == SIDE_AFTER ? excerpts_keep(excerpts) : NULL;
}

static void extend_range(struct slot *slot, double number)
{
    bool first = !slot->numbers[SIDE_BEFORE];
    slot->least = first ? number : fmin(slot->least, number);
    slot->most = first ? number : fmax(slot->most, number);
    slot->rises += !first && number > slot->latest;
    slot->falls += !first && number < slot->latest;
    slot->latest = number;
}

void slot_add(struct slot *slot, enum side side, const struct log_value *value,
              struct excerpts *excerpts)
{
    struct quantity quantity = log_value_quantity(value);
    if (quantity.unit == UNIT_DATE)
        return;
    double number = quantity.unit != UNIT_TEXT && isfinite(quantity.number) ? quantity.number : NAN;
    if (!slot->counts[SIDE_BEFORE] && !slot->counts[SIDE_AFTER])
        bytes_append(&slot->name, value->name);
    slot->counts[side]++;
    slot->measures |= quantity.unit > UNIT_NUMBER;
    if (!slot->many)
        add_distinct(slot, side, number, value->text, excerpts);
    if (isnan(number))
        return;
    if (side == SIDE_BEFORE)
        extend_range(slot, number);
    add_sample(slot, side, number, value->text, excerpts);
}

void slot_free(struct slot *slot)
{
    for (size_t side = 0; side < SIDES; side++) {
        free_values(slot->samples[side].items, slot->samples[side].count);
        ARRAY_FREE(slot->samples[side]);
    }
    free_values(slot->distinct.items, slot->distinct.count);
    ARRAY_FREE(slot->distinct);
    ARRAY_FREE(slot->name);
}

// ---- Numbers that have moved

static int by_number(const void *a, const void *b)
{
    double x = ((const struct slot_value *)a)->number, y = ((const struct slot_value *)b)->number;
    return (x > y) - (x < y);
}

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

// Minus the logarithm of the chance, were both sides alike, that at least `k` of the later `n`
// values lie beyond all but `beyond` of the earlier `m`. It is bounded by a sum over which `k` they
// are, of the hypergeometric chance that they do.
static double rank_evidence(double m, double beyond, double n, double k)
{
    return log_choose(m + k, k) - log_choose(beyond + k, k) - log_choose(n, k);
}

static double evidence_of_shift(const struct slot *slot, double level, double direction)
{
    double counts[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++)
        ARRAY_EACH (sample, slot->samples[side])
            counts[side] += direction * (sample->number - level) >= 0;
    bool outside = level < slot->least || level > slot->most;
    double earlier =
        (double)(outside ? slot->numbers[SIDE_BEFORE] : slot->samples[SIDE_BEFORE].count);
    return rank_evidence(earlier, counts[SIDE_BEFORE], (double)slot->samples[SIDE_AFTER].count,
                         counts[SIDE_AFTER]);
}

// It has doubled or halved, or is further from its range than that is wide.
static bool is_far(const struct slot *slot, double usual, double now)
{
    double width = fmax(slot->most - slot->least, fabs(usual) / 4);
    return fabs(now - usual) >= fmin(fabs(usual), fabs(now)) || now > slot->most + width ||
           now < slot->least - width;
}

// A counter or a process id nearly always rises.
static bool only_rises(const struct slot *slot)
{
    return !slot->measures && slot->rises > 10 * slot->falls + 2;
}

static struct value_change shifted_number(struct slot *slot)
{
    struct value_change change = {0};
    if (!slot->numbers[SIDE_BEFORE] || !slot->numbers[SIDE_AFTER] || only_rises(slot))
        return change;
    for (size_t side = 0; side < SIDES; side++)
        qsort(slot->samples[side].items, slot->samples[side].count, sizeof(struct slot_value),
              by_number);
    const struct slot_value *later = slot->samples[SIDE_AFTER].items,
                            *before = slot->samples[SIDE_BEFORE].items +
                                      slot->samples[SIDE_BEFORE].count / 2;
    size_t last = slot->samples[SIDE_AFTER].count - 1;
    double direction = later[last / 2].number > before->number ? 1 : -1;
    const struct slot_value *after = later + (direction > 0 ? last / 2 : (last + 1) / 2);
    const struct slot_value *nearest = later + (direction > 0 ? last / 8 : last - last / 8);
    change.evidence = fmax(evidence_of_shift(slot, after->number, direction),
                           evidence_of_shift(slot, nearest->number, direction));
    if (change.evidence >= LEAST_EVIDENCE && is_far(slot, before->number, after->number)) {
        change.before = before;
        change.after = after;
    }
    return change;
}

// ---- Values that are new

// The earlier value that has lost the most.
static const struct slot_value *displaced_value(const struct slot *slot)
{
    const struct slot_value *found = NULL;
    double most = -INFINITY;
    ARRAY_EACH (value, slot->distinct) {
        double loss = (double)value->counts[SIDE_BEFORE] / (double)slot->counts[SIDE_BEFORE] -
                      (double)value->counts[SIDE_AFTER] / (double)slot->counts[SIDE_AFTER];
        if (value->counts[SIDE_BEFORE] && loss > most) {
            most = loss;
            found = value;
        }
    }
    return found;
}

// A new value tells something only where values recur. They may do so all the time, as statuses do,
// or from one log to the next, as the versions of packages do; ids do neither. Among numbers it
// must also stand apart.
static struct value_change new_value(const struct slot *slot)
{
    struct value_change change = {0};
    uint64_t earlier = 0, single = 0, shared = 0, unseen = 0;
    ARRAY_EACH (value, slot->distinct) {
        earlier += value->counts[SIDE_BEFORE] > 0;
        single += value->counts[SIDE_BEFORE] == 1;
        shared += value->counts[SIDE_BEFORE] && value->counts[SIDE_AFTER];
        unseen += !value->counts[SIDE_BEFORE];
        if (!value->counts[SIDE_BEFORE] &&
            (!change.after || value->counts[SIDE_AFTER] > change.after->counts[SIDE_AFTER]))
            change.after = value;
    }
    if (slot->many || slot->measures || !earlier || !change.after)
        return (struct value_change){0};
    bool is_number = !isnan(change.after->number);
    bool few = earlier * FEW_VALUES_REPEAT <= slot->counts[SIDE_BEFORE] && !single &&
               (shared || !is_number);
    bool lasting = !is_number && shared >= 4 * unseen && 4 * shared >= 3 * earlier;
    change.before = displaced_value(slot);
    change.from_zero = is_number && earlier == 1 && change.before->number == 0;
    change.evidence = log1p((double)slot->counts[SIDE_BEFORE] / (double)earlier);
    if (!change.from_zero && !lasting && !(few && (!is_number || earlier <= 3)))
        change.before = NULL;
    return change;
}

struct value_change slot_change(struct slot *slot)
{
    struct value_change change = shifted_number(slot);
    if (change.before)
        change.from_zero = slot->least == 0 && slot->most == 0;
    else
        change = new_value(slot);
    change.name = bytes_span(&slot->name);
    return change;
}
