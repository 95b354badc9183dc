#include "daemon/engine/follow.h"

#include <math.h>

// One stretch of input under one HMM.
struct follower {
    struct sequence *sequence;
    const struct hmm *chain;
    struct report *report;
    uint64_t position; // of the next symbol, in the stream
};

static void note_belief(struct report *report, const struct sequence *sequence)
{
    ARRAY_RESERVE(report->belief, sequence->states);
    if (filter_belief(sequence->filter, report->belief.items))
        report->belief.count = sequence->states;
}

// Turns the decoder's new positions, from `first` on, into the stream's.
static void place_impossible(const struct follower *follower, size_t first)
{
    struct decoded *decoded = &follower->report->decoded;
    for (size_t i = first; i < decoded->impossible.count; i++)
        decoded->impossible.items[i] +=
            follower->position - decoder_position(follower->sequence->decoder);
}

// The lines of a log belong to many sequences, so their states cannot wait to be certain. Each
// gets the likeliest one so far.
static void decode_at_once(struct follower *follower, struct evidence evidence, double *probs)
{
    struct report *report = follower->report;
    for (size_t t = 0; t < evidence.length; t++) {
        struct evidence one = {evidence.rows, evidence.row_count, evidence.index + t, 1};
        filter_push(follower->sequence->filter, follower->chain, one, probs ? probs + t : NULL);
        note_belief(report, follower->sequence);
        hmm_state best = 0;
        for (size_t state = 1; state < report->belief.count; state++)
            if (report->belief.items[state] > report->belief.items[best])
                best = (hmm_state)state;
        ARRAY_PUSH(report->decoded.states, best);
        report->decoded.forced++;
    }
}

static void follow_symbols(struct follower *follower, struct evidence evidence, double *probs)
{
    struct sequence *sequence = follower->sequence;
    size_t first = follower->report->decoded.impossible.count;
    follower->position += evidence.length;
    if (!sequence->decoder) {
        decode_at_once(follower, evidence, probs);
        return;
    }
    filter_push(sequence->filter, follower->chain, evidence, probs);
    decoder_push(sequence->decoder, follower->chain, evidence, &follower->report->decoded);
    place_impossible(follower, first);
}

static double follow_end(struct follower *follower)
{
    struct sequence *sequence = follower->sequence;
    size_t first = follower->report->decoded.impossible.count;
    note_belief(follower->report, sequence);
    if (sequence->decoder) {
        decoder_end(sequence->decoder, follower->chain, &follower->report->decoded);
        place_impossible(follower, first);
    }
    return exp(filter_end(sequence->filter, follower->chain));
}

static struct evidence evidence_of(const struct intake *intake, const struct corpus *corpus)
{
    return hidden_evidence(&intake->model->hidden, corpus,
                           model_skips_unknown(intake->model, intake->request));
}

void follow_cut(struct intake *intake, struct sequence *sequence)
{
    if (sequence->decoder)
        decoder_end(sequence->decoder, NULL, &intake->report.decoded);
    sequence_unfollow(sequence);
}

static void catch_up(struct intake *intake, struct sequence *sequence)
{
    struct corpus recent = sequence_recent(sequence, intake->model);
    struct evidence evidence = evidence_of(intake, &recent);
    struct follower follower = {sequence, hidden_chain(&intake->model->hidden), &intake->report,
                                intake->stream->position - evidence.length};
    follow_symbols(&follower, evidence, NULL);
    evidence_free(&evidence);
    corpus_free(&recent);
}

void follow_begin(struct intake *intake, struct sequence *sequence)
{
    struct model *model = intake->model;
    uint32_t states = hidden_state_count(&model->hidden);
    if (sequence->states != states) {
        bool given_out = sequence->filter; // under fewer labels: its states so far are settled
        follow_cut(intake, sequence);
        sequence->filter = model->templates || given_out ? sequence_filter(sequence, model) : NULL;
        sequence->states = states;
        if (!model->templates)
            sequence->decoder = decoder_new(states, (uint32_t)model->settings.max_lag);
        if (!sequence->filter) {
            sequence->filter = filter_new(states);
            catch_up(intake, sequence);
        }
    }
    note_belief(&intake->report, sequence);
}

// Only a learner's own sequences, and labelled ones, can be picked up later from recent symbols.
static bool must_follow(const struct intake *intake, const struct sequence *sequence,
                        const struct batch *batch)
{
    const struct hidden *hidden = &intake->model->hidden;
    if (sequence->filter || intake->request->decode)
        return true;
    return !hidden->learner && hidden_state_count(hidden) && !batch->labels &&
           !sequence->tag_plus_one && intake->stream->number != STREAM_UNNAMED;
}

void follow_batch(struct intake *intake, struct sequence *sequence, const struct batch *batch,
                  double *probs)
{
    if (!probs && !must_follow(intake, sequence, batch))
        return;
    follow_begin(intake, sequence);
    struct corpus corpus = {0};
    corpus_add_tokens(&corpus, batch->tokens, batch->count);
    struct evidence rest = evidence_of(intake, &corpus);
    struct follower follower = {sequence, hidden_chain(&intake->model->hidden), &intake->report,
                                intake->stream->position};
    for (size_t at = 0; at < batch->count; at++) {
        for (rest.length = 0; at < batch->count && batch->ids[at] != SYMBOL_END; at++)
            rest.length++;
        follow_symbols(&follower, rest, probs ? probs + at - rest.length : NULL);
        rest.index += rest.length;
        double ending = at < batch->count ? follow_end(&follower) : 0;
        if (probs && at < batch->count)
            probs[at] = ending;
    }
    note_belief(&intake->report, sequence);
    evidence_free(&rest);
    corpus_free(&corpus);
}
