// From symbols on tracks to batches studied. Every decision depends on counts of symbols alone.
#include "daemon/math/hmm/learner/learner_state.h"
#include "daemon/math/hmm/learner/track.h"

enum { MOST_REPLAYS = 64, REPLAY_BUDGET = 65536, CHEAP_STATES = 16 };

// While the history holds everything, each new symbol earns replays of old ones: many at first,
// and fewer as the evidence grows or as more states make them dearer.
static double replays_earned(const struct learner *learner, size_t symbols)
{
    double budget = REPLAY_BUDGET / MAX((double)learner->states / CHEAP_STATES, 1);
    double rate = MIN(MOST_REPLAYS, budget / ((double)learner->evidence + 1));
    return learner->history.partial ? 0 : (double)symbols * rate;
}

static void study(struct learner *learner, const struct batch *batch, struct desk **desk)
{
    if (!batch->length)
        return;
    if (!*desk)
        *desk = desk_new(learner->states, learner->has_end);
    search_study(&learner->search, batch, learner_setting(learner), *desk);
}

// A young learner does not wait for a whole window.
static void catch_up(struct learner *learner, struct desk **desk)
{
    enum { LEAST_COST = 16 }; // of a batch, in symbols
    struct batch batch;
    while (history_unread(&learner->history) >= MIN(learner->evidence / 16 + 1, WINDOW)) {
        history_read(&learner->history, &batch);
        study(learner, &batch, desk);
        learner->credit += replays_earned(learner, batch.length);
    }
    while (learner->credit > 0) {
        history_replay(&learner->history, &batch);
        study(learner, &batch, desk);
        learner->credit -= MAX(batch.length, LEAST_COST);
    }
}

static void hand_over(struct learner *learner, struct track *track, bool ends, struct desk **desk)
{
    struct piece piece = {(uint32_t)track->held.count, !track->handed_up_to, ends};
    if (!piece.length)
        return;
    if (ends && !learner->has_end) {
        learner->has_end = true;
        desk_free(*desk);
        *desk = NULL;
    }
    bool joins = !piece.starts && track->handed_up_to == learner->history.written;
    history_add(&learner->history, track->held.items, piece, joins);
    track->handed_up_to = learner->history.written;
    track->held.count = 0;
    learner->evidence += piece.length;
    learner->backlog -= MIN(learner->backlog, piece.length);
    learner_drop_answer(learner);
    catch_up(learner, desk);
}

// A track holds a window, unless so much is held, on all tracks together, that the learner would
// be missing a good part of the evidence.
static bool is_due(const struct learner *learner, const struct track *track)
{
    size_t held = track->held.count;
    return held >= WINDOW || (held >= 2 && MIN(held, 8) * learner->backlog >= learner->evidence);
}

static void take_symbol(struct learner *learner, struct track *track, symbol_id id,
                        struct desk **desk)
{
    // Handing over first leaves the track a last symbol for its ending to follow.
    if (is_due(learner, track))
        hand_over(learner, track, false, desk);
    if (!alphabet_is_used_to(&learner->alphabet, id)) {
        alphabet_note(&learner->alphabet, id);
        learner_drop_answer(learner);
    }
    ARRAY_PUSH(track->held, id);
    learner->backlog++;
}

static void close_track(struct learner *learner, struct track *track, bool ends, struct desk **desk)
{
    hand_over(learner, track, ends, desk);
    track->handed_up_to = 0;
}

void learner_observe(struct learner *learner, struct track *track, const symbol_id *ids,
                     size_t count)
{
    struct desk *desk = NULL;
    for (size_t i = 0; i < count; i++)
        if (ids[i] == SYMBOL_END)
            close_track(learner, track, true, &desk);
        else
            take_symbol(learner, track, ids[i], &desk);
    desk_free(desk);
    if (!track->held.count)
        ARRAY_FREE(track->held);
}

void learner_cut(struct learner *learner, struct track *track)
{
    struct desk *desk = NULL;
    close_track(learner, track, false, &desk);
    desk_free(desk);
    ARRAY_FREE(track->held);
}
