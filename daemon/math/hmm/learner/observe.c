// From symbols on tracks to batches learned. Every decision depends on counts of symbols alone.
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

double learner_replay_work(const struct learner *learner, size_t symbols)
{
    enum { PER_SYMBOL = 256, PER_PRODUCT = 6 };
    double states = learner->states;
    return replays_earned(learner, symbols) *
           (PER_SYMBOL + PER_PRODUCT * states * (states + learner->history.width));
}

static void learn_batch(struct learner *learner, const struct minibatch *batch,
                        struct workspace **workspace)
{
    if (!batch->length)
        return;
    if (!*workspace)
        *workspace = workspace_new(learner->states, learner->has_end);
    selection_learn(&learner->selection, batch, learner_pace(learner), *workspace);
}

// With little evidence so far, it learns before a whole window has come.
static void catch_up(struct learner *learner, struct workspace **workspace)
{
    enum { LEAST_COST = 16 }; // of a batch, in symbols
    struct minibatch batch;
    batch.numbers = (double_array){0};
    while (history_unread(&learner->history) >= MIN(learner->evidence / 16 + 1, WINDOW)) {
        history_read(&learner->history, &batch);
        learn_batch(learner, &batch, workspace);
        learner->credit += replays_earned(learner, batch.length);
    }
    while (learner->credit > 0) {
        history_replay(&learner->history, &batch);
        learn_batch(learner, &batch, workspace);
        learner->credit -= MAX(batch.length, LEAST_COST);
    }
    ARRAY_FREE(batch.numbers);
}

static void hand_over(struct learner *learner, struct track *track, bool ends,
                      struct workspace **workspace)
{
    struct piece piece = {(uint32_t)track->held.count, !track->handed_up_to, ends};
    if (!piece.length)
        return;
    if (ends && !learner->has_end) {
        learner->has_end = true;
        workspace_free(*workspace);
        *workspace = NULL;
    }
    bool joins = !piece.starts && track->handed_up_to == learner->history.written;
    history_add(&learner->history, track->held.items, track->numbers.items, piece, joins);
    for (size_t at = 0; at < track->numbers.count; at++)
        resolution_note(&learner->emitter.resolutions.items[at % learner->history.width],
                        track->numbers.items[at]);
    track->handed_up_to = learner->history.written;
    track->held.count = track->numbers.count = 0;
    learner->evidence += piece.length;
    learner->backlog -= MIN(learner->backlog, piece.length);
    learner_drop_answer(learner);
    catch_up(learner, workspace);
}

// A track holds a window, unless so much is held, on all tracks together, that the learner would
// be missing a good part of the evidence.
static bool is_due(const struct learner *learner, const struct track *track)
{
    size_t held = track->held.count;
    return held >= WINDOW || (held >= 2 && MIN(held, 8) * learner->backlog >= learner->evidence);
}

static void take_symbol(struct learner *learner, struct track *track, symbol_id id,
                        struct workspace **workspace)
{
    // Handing over first leaves the track a last symbol for its ending to follow.
    if (is_due(learner, track))
        hand_over(learner, track, false, workspace);
    if (!alphabet_has_twice(&learner->alphabet, id)) {
        alphabet_note(&learner->alphabet, id);
        learner_drop_answer(learner);
    }
    ARRAY_PUSH(track->held, id);
    learner->backlog++;
}

static void close_track(struct learner *learner, struct track *track, bool ends,
                        struct workspace **workspace)
{
    hand_over(learner, track, ends, workspace);
    track->handed_up_to = 0;
}

static void release_empty(struct track *track)
{
    if (track->held.count)
        return;
    ARRAY_FREE(track->held);
    ARRAY_FREE(track->numbers);
}

void learner_observe(struct learner *learner, struct track *track, const symbol_id *ids,
                     size_t count)
{
    struct workspace *workspace = NULL;
    for (size_t i = 0; i < count; i++)
        if (ids[i] == SYMBOL_END)
            close_track(learner, track, true, &workspace);
        else
            take_symbol(learner, track, ids[i], &workspace);
    workspace_free(workspace);
    release_empty(track);
}

void learner_observe_numbers(struct learner *learner, struct track *track, const symbol_id *ids,
                             size_t count, const double *numbers, uint32_t width)
{
    struct workspace *workspace = NULL;
    ARRAY_EXTEND(learner->emitter.resolutions, width);
    learner->history.width = width;
    for (size_t i = 0; i < count; i++, numbers += width) {
        if (ids[i] == SYMBOL_END) {
            close_track(learner, track, true, &workspace);
            continue;
        }
        take_symbol(learner, track, ANY_NUMBERS, &workspace);
        ARRAY_APPEND(track->numbers, numbers, width);
    }
    workspace_free(workspace);
    release_empty(track);
}

void learner_cut(struct learner *learner, struct track *track)
{
    struct workspace *workspace = NULL;
    close_track(learner, track, false, &workspace);
    workspace_free(workspace);
    release_empty(track);
}
