// The mixes of events that normal sequences have had, whatever their order. With x = log2(1 + n)
// for each event's count n, two mixes lie Σ|x - y| / Σmax(x, y) apart.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"

enum { MIX_EVENTS = 512, MOST_MIXES = 2048 };

struct mix {
    size_t kinds;
    struct tally {
        symbol_id id;
        uint32_t count;
    } tallies[MIX_EVENTS]; // in order of `id`
};

// `count` is at most MIX_EVENTS.
void mix_count(struct mix *mix, const symbol_id *ids, size_t count);

struct mixes;

struct mix_verdict {
    bool unusual;
    // The rest is set only if it is unusual.
    double bits;     // -log2 of the share of normal sequences that lie as far from all the others
    bool only_lacks; // it has no more of any event than the nearest normal mix
    symbol_id id;    // the event whose count differs most from that mix
    uint32_t usual, found;
};

struct mixes *mixes_new(void);
void mixes_free(struct mixes *mixes);

// Past MOST_MIXES distinct ones, it takes the place of a rare one.
void mixes_learn(struct mixes *mixes, const struct mix *mix);
// The same, but it stays open to doubt until `mixes_screen`.
void mixes_learn_history(struct mixes *mixes, const struct mix *mix);

// Sequences that were set aside for having a rare event, or for lacking a common one.
struct set_aside {
    symbol_id id;
    bool lacks;
    uint64_t sequences;
};
typedef ARRAY(struct set_aside) set_aside_array;

// Unlearns the history that stands out from all that it holds, and appends why. Returns how many
// sequences were open to doubt.
uint64_t mixes_screen(struct mixes *mixes, set_aside_array *reasons);
// `budget` is the share of normal sequences that may be called unusual.
struct mix_verdict mixes_judge(const struct mixes *mixes, const struct mix *mix, double budget);
// Whether it has seen enough sequences to know how they end.
bool mixes_ready(const struct mixes *mixes);
// Among the normal sequences that have the event, the share that have it `count` times; for a count
// of 0, the share of all that lack it.
double mixes_share(const struct mixes *mixes, symbol_id id, uint32_t count);

// Halves the weight of all that it has seen, but keeps every mix.
void mixes_fade(struct mixes *mixes);
// Leaves out the mixes with a symbol that the map drops.
void mixes_merge(struct mixes *into, const struct mixes *from, struct symbol_map map);

size_t mixes_bytes(const struct mixes *mixes);
void mixes_save(const struct mixes *mixes, struct writer *writer);
struct mixes *mixes_load(struct reader *reader, uint32_t symbol_limit, unsigned version);
