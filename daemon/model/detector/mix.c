// Finds sequences whose counts of symbols are far from those of every normal sequence.
#include <math.h>

#include "daemon/model/detector/detector.h"

// A sequence that only lacks symbols, and whose ending is less likely than this, ended early.
#define EARLY_ENDING 0.05

struct mix_detector {
    const struct settings *settings;
    const struct vocab *vocab;
    struct mixes *mixes;
};

static struct mixes *mixes_of(const void *state)
{
    return ((const struct mix_detector *)state)->mixes;
}

static void *create(const struct settings *settings, const struct vocab *vocab)
{
    struct mix_detector *detector = NEW(struct mix_detector);
    *detector = (struct mix_detector){settings, vocab, mixes_new()};
    return detector;
}

static void judge(const void *state, const struct subject *subject, struct finding *finding)
{
    const struct mix_detector *detector = state;
    if (subject->trusted || subject->unfamiliar)
        return;
    struct mix_verdict verdict =
        mixes_judge(detector->mixes, subject->mix, detector->settings->budget);
    if (!verdict.unusual)
        return;
    bool early = verdict.only_lacks && subject->ending < EARLY_ENDING;
    *finding = (struct finding){
        .reason = early ? "early_end" : "mix",
        .signature = signature_of(SIGNATURE_MIX, verdict.id, verdict.found > verdict.usual),
        .bits = early ? -log2(subject->ending) : verdict.bits,
        .counted = !early,
        .id = verdict.id,
        .usual = verdict.usual,
        .found = verdict.found,
        .usual_share = mixes_share(detector->mixes, verdict.id, verdict.usual),
    };
}

static void learn(void *state, const struct subject *subject, const struct finding *finding,
                  enum decision decision)
{
    (void)finding;
    if (decision == DECISION_NORMAL)
        (subject->history && subject->job ? mixes_learn_history : mixes_learn)(mixes_of(state),
                                                                               subject->mix);
}

static uint64_t screen(void *state, set_aside_array *reasons)
{
    return mixes_screen(mixes_of(state), reasons);
}

static bool knows_endings(const void *state)
{
    return mixes_ready(mixes_of(state));
}

static void free_state(void *state)
{
    mixes_free(mixes_of(state));
}

static void replace_mixes(struct mix_detector *detector, struct mixes *mixes)
{
    mixes_free(detector->mixes);
    detector->mixes = mixes;
}

static void prune(void *state, struct symbol_map map)
{
    struct mixes *kept = mixes_new();
    mixes_merge(kept, mixes_of(state), map);
    replace_mixes(state, kept);
}

static void fade(void *state, struct rng *rng)
{
    (void)rng;
    mixes_fade(mixes_of(state));
}

static void merge(void *state, const void *other, struct symbol_map map)
{
    mixes_merge(mixes_of(state), mixes_of(other), map);
}

static size_t bytes(const void *state)
{
    return sizeof(struct mix_detector) + mixes_bytes(mixes_of(state));
}

static void save(const void *state, struct writer *writer)
{
    mixes_save(mixes_of(state), writer);
}

static void load(void *state, struct reader *reader)
{
    struct mix_detector *detector = state;
    replace_mixes(detector, mixes_load(reader, vocab_limit(detector->vocab), reader->version));
}

const struct detector_kind mix_detector = {
    .part = {"mix", 2, .free = free_state, .prune = prune, .fade = fade, .merge = merge,
             .bytes = bytes, .save = save, .load = load},
    .create = create,
    .scopes[SCOPE_WINDOW] = {judge, learn},
    .knows_endings = knows_endings,
    .screen = screen,
};
