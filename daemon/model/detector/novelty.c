// Finds symbols that have never been learned.
#include <math.h>
#include <xxhash.h>

#include "daemon/model/detector/detector.h"

// Where more of the symbols than this are new, as in prose, being new is no anomaly by itself.
#define MOST_NEW_SHARE 0.01
#define SHARE_STEP (1.0 / 256)
// So that one failure with a few new symbols does not hide the failures just after it.
#define FLAGGED_WEIGHT 0.25

struct novelty {
    double share; // of recent symbols, those that were new
};

static void *create(const struct settings *settings, const struct vocab *vocab)
{
    (void)settings, (void)vocab;
    return NEW(struct novelty);
}

static void judge(const void *state, const struct subject *subject, struct finding *finding)
{
    const struct novelty *novelty = state;
    if (subject->count || subject->id == SYMBOL_END ||
        (!subject->event && novelty->share > MOST_NEW_SHARE))
        return;
    struct token token = subject->token;
    finding->reason = subject->templated ? "new_template" : "new_symbol";
    uint64_t name =
        subject->id == SYMBOL_UNKNOWN ? XXH3_64bits(token.text, token.size) : subject->id;
    finding->signature = signature_of_new(subject->name ? subject->name : name);
    finding->bits = -log2(subject_probability(subject, subject->id));
    finding->novel = true;
}

// A flagged symbol is not learned, so it counts toward the share only the first time.
static void learn(void *state, const struct subject *subject, const struct finding *finding,
                  enum decision decision)
{
    struct novelty *novelty = state;
    if (subject->id == SYMBOL_END)
        return;
    if (!subject->count && (!finding->reason || subject->trusted))
        novelty->share += SHARE_STEP;
    else if (!subject->count && decision == DECISION_FIRST)
        novelty->share += FLAGGED_WEIGHT * SHARE_STEP;
    // Left to itself it would sink into the denormal numbers, which are slow.
    novelty->share = novelty->share > 1e-9 ? novelty->share * (1 - SHARE_STEP) : 0;
}

static void save(const void *state, struct writer *writer)
{
    write_double(writer, ((const struct novelty *)state)->share);
}

static void load(void *state, struct reader *reader)
{
    ((struct novelty *)state)->share = read_double(reader);
}

const struct detector_kind novelty_detector = {
    .part = {"novelty", 1, .save = save, .load = load},
    .create = create,
    .scopes[SCOPE_SYMBOL] = {judge, learn},
};
