#include "daemon/math/anomaly/mix.h"

#include <math.h>

#include "common/base/vocab.h"
#include "daemon/math/anomaly/rare_variants.h"

enum { SLOTS = 128, STEPS_PER_BIT = 28, FEWEST_SEQUENCES = 20 };

// A mix that is closer than this to a normal one is never unusual. A new model has yet to meet
// much that is normal, so its bound starts higher and falls as it learns.
#define LEAST_DISTANCE 0.05
#define LEAST_DISTANCE_AT_FIRST 0.25

// x for each event in a byte, so that a distance is a few vector instructions. Events whose numbers
// are SLOTS apart share a slot.
struct sketch {
    uint8_t slots[SLOTS];
    uint32_t sum;
    uint64_t used; // a bit for each two slots. Sketches that share none lie 1 apart, the most.
};

struct normal {
    struct sketch sketch;
    uint64_t count;
    double nearest;   // the distance to the nearest other
    uint64_t history; // of `count`, those that are open to doubt
};

struct mixes {
    struct vocab *tallies; // the bytes of each mix's tallies, under its index in `normals`
    ARRAY(struct normal) normals;
    double sequences;    // that the mixes now held stand for
    double_array having; // how many of those have each event
    uint32_t next_victim;
    bool has_history; // some `history` may not be 0
};

static void mix_add(struct mix *mix, symbol_id id, uint32_t count)
{
    size_t at = 0;
    for (size_t end = mix->kinds; at < end;) {
        size_t middle = (at + end) / 2;
        if (mix->tallies[middle].id < id)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == mix->kinds || mix->tallies[at].id != id) {
        memmove(mix->tallies + at + 1, mix->tallies + at,
                (mix->kinds++ - at) * sizeof *mix->tallies);
        mix->tallies[at] = (struct tally){id, 0};
    }
    mix->tallies[at].count += count;
}

void mix_count(struct mix *mix, const symbol_id *ids, size_t count)
{
    mix->kinds = 0;
    for (size_t i = 0; i < count; i++)
        mix_add(mix, ids[i], 1);
}

static uint32_t mix_count_of(const struct mix *mix, symbol_id id)
{
    for (size_t i = 0; i < mix->kinds; i++)
        if (mix->tallies[i].id == id)
            return mix->tallies[i].count;
    return 0;
}

static struct span mix_bytes(const struct mix *mix)
{
    return (struct span){(const char *)mix->tallies, mix->kinds * sizeof *mix->tallies};
}

static void mix_at(const struct mixes *mixes, uint32_t index, struct mix *mix)
{
    struct span bytes = vocab_text(mixes->tallies, index);
    mem_move(mix->tallies, bytes.data, bytes.size);
    mix->kinds = bytes.size / sizeof *mix->tallies;
}

static struct sketch sketch_of(const struct mix *mix)
{
    double counts[SLOTS] = {0};
    for (size_t i = 0; i < mix->kinds; i++)
        counts[mix->tallies[i].id % SLOTS] += mix->tallies[i].count;
    struct sketch sketch = {0};
    for (size_t slot = 0; slot < SLOTS; slot++)
        if (counts[slot] > 0) {
            sketch.sum += sketch.slots[slot] =
                (uint8_t)fmin(STEPS_PER_BIT * log2(1 + counts[slot]) + 0.5, UINT8_MAX);
            sketch.used |= UINT64_C(1) << slot / 2;
        }
    return sketch;
}

static double distance_between(const struct sketch *a, const struct sketch *b)
{
    int apart = 0;
    for (size_t slot = 0; slot < SLOTS; slot++)
        apart += abs(a->slots[slot] - b->slots[slot]);
    // Σmax(x, y) = (Σx + Σy + Σ|x - y|) / 2
    return 2.0 * apart / ((double)a->sum + b->sum + apart);
}

struct mixes *mixes_new(void)
{
    struct mixes *mixes = NEW(struct mixes);
    mixes->tallies = vocab_new();
    return mixes;
}

void mixes_free(struct mixes *mixes)
{
    if (!mixes)
        return;
    vocab_free(mixes->tallies);
    ARRAY_FREE(mixes->normals);
    ARRAY_FREE(mixes->having);
    free(mixes);
}

static void set_count(struct mixes *mixes, size_t index, uint64_t count)
{
    double change = (double)count - (double)mixes->normals.items[index].count;
    mixes->normals.items[index].count = count;
    mixes->normals.items[index].history = MIN(mixes->normals.items[index].history, count);
    mixes->sequences += change;
    struct mix mix;
    mix_at(mixes, (uint32_t)index, &mix);
    for (size_t i = 0; i < mix.kinds; i++) {
        ARRAY_EXTEND(mixes->having, (size_t)mix.tallies[i].id + 1);
        mixes->having.items[mix.tallies[i].id] += change;
    }
}

static void halve_count(struct mixes *mixes, size_t index)
{
    set_count(mixes, index, (mixes->normals.items[index].count + 1) / 2);
}

// Clock eviction: halves each count in turn, until it meets a count of 1.
static void evict(struct mixes *mixes)
{
    uint32_t index;
    while (mixes->normals.items[index = mixes->next_victim++ % MOST_MIXES].count > 1)
        halve_count(mixes, index);
    set_count(mixes, index, 0);
    vocab_remove(mixes->tallies, index);
}

static void learn_times(struct mixes *mixes, const struct mix *mix, uint64_t count)
{
    size_t index = vocab_find(mixes->tallies, mix_bytes(mix));
    if (index != SYMBOL_UNKNOWN) {
        set_count(mixes, index, mixes->normals.items[index].count + count);
        return;
    }
    if (mixes->normals.count == MOST_MIXES)
        evict(mixes);
    index = vocab_add(mixes->tallies, mix_bytes(mix));
    ARRAY_EXTEND(mixes->normals, index + 1);
    struct normal fresh = {sketch_of(mix), .nearest = 1};
    ARRAY_EACH (other, mixes->normals) {
        if (!(other->sketch.used & fresh.sketch.used) || other == &mixes->normals.items[index])
            continue;
        double distance = distance_between(&fresh.sketch, &other->sketch);
        fresh.nearest = MIN(fresh.nearest, distance);
        other->nearest = MIN(other->nearest, distance);
    }
    mixes->normals.items[index] = fresh;
    set_count(mixes, index, count);
}

void mixes_learn(struct mixes *mixes, const struct mix *mix)
{
    if (mix->kinds)
        learn_times(mixes, mix, 1);
}

void mixes_learn_history(struct mixes *mixes, const struct mix *mix)
{
    if (!mix->kinds)
        return;
    learn_times(mixes, mix, 1);
    mixes->normals.items[vocab_find(mixes->tallies, mix_bytes(mix))].history++;
    mixes->has_history = true;
}

static struct variant variant_at(const struct mixes *mixes, uint32_t index)
{
    struct mix mix;
    mix_at(mixes, index, &mix);
    struct variant variant = {.count = (double)mixes->normals.items[index].count};
    for (size_t i = 0; i < mix.kinds; i++)
        ARRAY_PUSH(variant.events, mix.tallies[i].id);
    return variant;
}

static void add_reason(set_aside_array *reasons, const struct variant *variant, uint64_t sequences)
{
    ARRAY_EACH (reason, *reasons)
        if (reason->id == variant->telling && reason->lacks == variant->lacks) {
            reason->sequences += sequences;
            return;
        }
    ARRAY_PUSH(*reasons, (struct set_aside){variant->telling, variant->lacks, sequences});
}

// Learns again what is trusted, since the distances between mixes change too.
static void keep_trusted(struct mixes *mixes, const struct variant *variants)
{
    struct mixes *kept = mixes_new(), old = *mixes;
    for (uint32_t index = 0; index < old.normals.count; index++) {
        const struct normal *normal = &old.normals.items[index];
        uint64_t count = normal->count - (variants[index].doubtful ? normal->history : 0);
        struct mix mix;
        mix_at(&old, index, &mix);
        if (count)
            learn_times(kept, &mix, count);
    }
    *mixes = *kept;
    *kept = old;
    mixes_free(kept);
}

uint64_t mixes_screen(struct mixes *mixes, set_aside_array *reasons)
{
    if (!mixes->has_history)
        return 0;
    size_t count = mixes->normals.count, known = reasons->count;
    struct variant *variants = mem_new(count, sizeof *variants);
    for (uint32_t index = 0; index < count; index++)
        variants[index] = variant_at(mixes, index);
    variants_screen(variants, count, (symbol_id)mixes->having.count);
    uint64_t history = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t own = mixes->normals.items[index].history;
        history += own;
        if (variants[index].doubtful && own)
            add_reason(reasons, &variants[index], own);
        ARRAY_FREE(variants[index].events);
    }
    if (reasons->count > known)
        keep_trusted(mixes, variants);
    ARRAY_EACH (normal, mixes->normals)
        normal->history = 0;
    mixes->has_history = false;
    free(variants);
    return history;
}

bool mixes_ready(const struct mixes *mixes)
{
    return mixes->normals.count && mixes->sequences >= FEWEST_SEQUENCES;
}

// Cross-validation: left out, a sequence whose mix is held only once lies `nearest` from the rest,
// and any other lies at 0. Counts those that come near `distance`. The margin is there because a
// few sequences give only a rough idea of how far the tail reaches.
static double count_as_far(const struct mixes *mixes, double distance)
{
    double count = 0;
    ARRAY_EACH (normal, mixes->normals)
        count += normal->count == 1 &&
                 normal->nearest + MIN(normal->nearest, LEAST_DISTANCE) >= distance;
    return count;
}

static bool is_rare(double sequences, double allowed)
{
    return sequences > 0 && sequences <= allowed / 2;
}

// Whether it has an event that was seen too seldom to count as normal. That holds only where the
// sequences with such events would fit in the budget.
static bool has_rare_event(const struct mixes *mixes, const struct mix *mix, double allowed)
{
    bool has = false;
    for (size_t i = 0; i < mix->kinds; i++)
        has |= mix->tallies[i].id >= mixes->having.count ||
               mixes->having.items[mix->tallies[i].id] <= allowed / 2;
    double rare_sequences = 0;
    for (size_t id = 0; has && id < mixes->having.count && rare_sequences <= allowed; id++)
        rare_sequences += is_rare(mixes->having.items[id], allowed) ? mixes->having.items[id] : 0;
    return has && rare_sequences <= allowed && allowed >= 2;
}

static void find_difference(const struct mix *found, const struct mix *usual,
                            struct mix_verdict *verdict)
{
    double widest = -1;
    verdict->only_lacks = true;
    for (size_t i = 0; i < found->kinds + usual->kinds; i++) {
        symbol_id id = (i < found->kinds ? found->tallies[i] : usual->tallies[i - found->kinds]).id;
        uint32_t ours = mix_count_of(found, id), theirs = mix_count_of(usual, id);
        double gap = fabs(log2((1.0 + ours) / (1.0 + theirs)));
        verdict->only_lacks &= ours <= theirs;
        if (gap > widest) {
            widest = gap;
            verdict->id = id;
            verdict->found = ours;
            verdict->usual = theirs;
        }
    }
}

struct mix_verdict mixes_judge(const struct mixes *mixes, const struct mix *mix, double budget)
{
    struct mix_verdict verdict = {0};
    if (!mixes_ready(mixes) || !mix->kinds ||
        vocab_find(mixes->tallies, mix_bytes(mix)) != SYMBOL_UNKNOWN)
        return verdict;
    double allowed = budget * (mixes->sequences + 1), distance = INFINITY;
    double least = fmax(LEAST_DISTANCE, LEAST_DISTANCE_AT_FIRST * (1 - allowed / 2));
    bool rare = has_rare_event(mixes, mix, allowed);
    struct sketch sketch = sketch_of(mix);
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < mixes->normals.count && (rare || distance > least); i++) {
        double apart = distance_between(&sketch, &mixes->normals.items[i].sketch);
        nearest = apart < distance ? i : nearest;
        distance = MIN(distance, apart);
    }
    double as_far = distance > least ? count_as_far(mixes, distance) : INFINITY;
    if (as_far > allowed && !rare)
        return verdict;
    verdict.unusual = true;
    verdict.bits = log2((mixes->sequences + 1) / (fmin(as_far, allowed) + 1));
    struct mix usual;
    mix_at(mixes, nearest, &usual);
    find_difference(mix, &usual, &verdict);
    return verdict;
}

double mixes_share(const struct mixes *mixes, symbol_id id, uint32_t count)
{
    double matching = 0, all = 0;
    for (uint32_t index = 0; index < mixes->normals.count; index++) {
        struct mix mix;
        mix_at(mixes, index, &mix);
        uint32_t has = mix_count_of(&mix, id);
        double weight = (double)mixes->normals.items[index].count;
        matching += has == count ? weight : 0;
        all += has || !count ? weight : 0;
    }
    return all > 0 ? matching / all : 0;
}

void mixes_fade(struct mixes *mixes)
{
    for (size_t index = 0; index < mixes->normals.count; index++)
        halve_count(mixes, index);
}

void mixes_merge(struct mixes *into, const struct mixes *from, struct symbol_map map)
{
    for (uint32_t index = 0; index < from->normals.count; index++) {
        struct mix theirs, ours;
        mix_at(from, index, &theirs);
        ours.kinds = 0;
        for (size_t i = 0; i < theirs.kinds; i++)
            mix_add(&ours, symbol_mapped(map, theirs.tallies[i].id), theirs.tallies[i].count);
        if (!mix_count_of(&ours, SYMBOL_UNKNOWN))
            learn_times(into, &ours, from->normals.items[index].count);
    }
}

size_t mixes_bytes(const struct mixes *mixes)
{
    return sizeof *mixes + vocab_bytes(mixes->tallies) + ARRAY_BYTES(mixes->normals) +
           ARRAY_BYTES(mixes->having);
}

void mixes_save(const struct mixes *mixes, struct writer *writer)
{
    write_uint(writer, mixes->next_victim);
    write_uint(writer, mixes->normals.count);
    for (uint32_t index = 0; index < mixes->normals.count; index++) {
        struct mix mix;
        mix_at(mixes, index, &mix);
        write_uint(writer, mix.kinds);
        for (size_t i = 0; i < mix.kinds; i++) {
            write_uint(writer, mix.tallies[i].id);
            write_uint(writer, mix.tallies[i].count - 1);
        }
        write_uint(writer, mixes->normals.items[index].count);
        write_double(writer, mixes->normals.items[index].nearest);
        write_uint(writer, mixes->normals.items[index].history);
    }
}

struct mixes *mixes_load(struct reader *reader, uint32_t symbol_limit, unsigned version)
{
    struct mixes *mixes = mixes_new();
    mixes->next_victim = read_below(reader, UINT64_MAX);
    for (uint32_t left = read_below(reader, MOST_MIXES + 1); left; left--) {
        struct mix mix;
        mix.kinds = 0;
        for (uint32_t kinds = read_below(reader, MIX_EVENTS + 1); kinds; kinds--) {
            symbol_id id = read_below(reader, symbol_limit);
            mix_add(&mix, id, read_below(reader, MIX_EVENTS) + 1);
        }
        uint64_t count = read_uint(reader);
        struct normal normal = {sketch_of(&mix), .nearest = read_double(reader)};
        normal.history = version > 1 ? read_uint(reader) : 0;
        mixes->has_history |= normal.history > 0;
        if (!reader_require(reader,
                            mix.kinds && count && count < 1ULL << 53 &&
                                vocab_add(mixes->tallies, mix_bytes(&mix)) == mixes->normals.count))
            break;
        ARRAY_PUSH(mixes->normals, normal);
        set_count(mixes, mixes->normals.count - 1, count);
    }
    return mixes;
}
