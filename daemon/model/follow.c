#include "daemon/model/follow.h"

#include <math.h>

// One stretch of input under one HMM.
struct follower {
    struct sequence *sequence;
    const struct hmm *chain;
    struct sink *sink;
    uint64_t position; // of the next symbol, in the stream
};

static void note_belief(struct sink *sink, const struct sequence *sequence)
{
    ARRAY_RESERVE(sink->belief, sequence->states);
    if (filter_belief(sequence->filter, sink->belief.items))
        sink->belief.count = sequence->states;
}

// Turns the decoder's new positions, from `first` on, into the stream's.
static void place_impossible(const struct follower *follower, size_t first)
{
    struct decoded *decoded = &follower->sink->decoded;
    for (size_t i = first; i < decoded->impossible.count; i++)
        decoded->impossible.items[i] +=
            follower->position - decoder_position(follower->sequence->decoder);
}

// The lines of a log belong to many sequences, so their states cannot wait to be certain. Each
// gets the likeliest one so far.
static void decode_at_once(struct follower *follower, struct evidence evidence, double *probs)
{
    struct sink *sink = follower->sink;
    for (size_t t = 0; t < evidence.length; t++) {
        struct evidence one = evidence_slice(evidence, follower->chain->stride, t, 1);
        filter_push(follower->sequence->filter, follower->chain, one, probs ? probs + t : NULL);
        note_belief(sink, follower->sequence);
        hmm_state best = 0;
        for (size_t state = 1; state < sink->belief.count; state++)
            if (sink->belief.items[state] > sink->belief.items[best])
                best = (hmm_state)state;
        ARRAY_PUSH(sink->decoded.states, best);
        sink->decoded.forced++;
    }
}

static void follow_symbols(struct follower *follower, struct evidence evidence, double *probs)
{
    struct sequence *sequence = follower->sequence;
    size_t first = follower->sink->decoded.impossible.count;
    follower->position += evidence.length;
    if (!sequence->decoder) {
        decode_at_once(follower, evidence, probs);
        return;
    }
    filter_push(sequence->filter, follower->chain, evidence, probs);
    decoder_push(sequence->decoder, follower->chain, evidence, &follower->sink->decoded);
    place_impossible(follower, first);
}

// Returns the log probability of the ending.
static double follow_end(struct follower *follower)
{
    struct sequence *sequence = follower->sequence;
    size_t first = follower->sink->decoded.impossible.count;
    note_belief(follower->sink, sequence);
    if (sequence->decoder) {
        decoder_end(sequence->decoder, follower->chain, &follower->sink->decoded);
        place_impossible(follower, first);
    }
    return filter_end(sequence->filter, follower->chain);
}

static struct evidence evidence_of(const struct ingest *ingest, const struct corpus *corpus)
{
    return hidden_evidence(ingest->model->hidden, corpus, ingest->options.skip_unknown);
}

void follow_cut(struct ingest *ingest, struct sequence *sequence)
{
    if (sequence->decoder)
        decoder_end(sequence->decoder, NULL, &ingest->sink->decoded);
    sequence_unfollow(sequence);
}

static void catch_up(struct ingest *ingest, struct sequence *sequence)
{
    struct corpus recent = sequence_recent(sequence, ingest->model);
    struct evidence evidence = evidence_of(ingest, &recent);
    struct follower follower = {sequence, hidden_chain(ingest->model->hidden), ingest->sink,
                                ingest->stream->position - evidence.length};
    follow_symbols(&follower, evidence, NULL);
    evidence_free(&evidence);
    corpus_free(&recent);
}

void follow_begin(struct ingest *ingest, struct sequence *sequence)
{
    struct model *model = ingest->model;
    uint32_t states = hidden_state_count(model->hidden);
    if (sequence->states != states) {
        // If it has a filter, the HMM has gained states, and the sink has had those so far.
        bool decodes_recent = !sequence->filter && sequence_has_decoder(sequence, model);
        follow_cut(ingest, sequence);
        sequence->filter =
            decodes_recent ? NULL : sequence_filter(sequence, model, ingest->options.skip_unknown);
        sequence->states = states;
        if (sequence_has_decoder(sequence, model))
            sequence->decoder = decoder_new(states, (uint32_t)model->settings.max_lag);
        if (!sequence->filter) {
            sequence->filter = filter_new(states);
            catch_up(ingest, sequence);
        }
    }
    note_belief(ingest->sink, sequence);
}

// Following can begin later, from the recent symbols, if the HMM is learned or the input labelled.
// Otherwise a named stream is always followed, so that its belief is exact when it is asked for.
static bool must_follow(const struct ingest *ingest, const struct sequence *sequence,
                        const struct batch *batch)
{
    const struct hidden *hidden = ingest->model->hidden;
    if (sequence->filter || ingest->options.decode)
        return true;
    return !hidden->kind->learn && hidden_state_count(hidden) && !batch->labels &&
           !sequence->label_plus_one && ingest->stream->number != STREAM_UNNAMED;
}

static void add_symbols(struct corpus *corpus, const struct batch *batch)
{
    corpus_add_tokens(corpus, batch->tokens, batch->count);
}

static void add_values(struct corpus *corpus, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->ids[i] != SYMBOL_END)
            corpus_add_values(corpus, batch->values + i * batch->width, 1, batch->width);
}

void follow_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch,
                  double *probs)
{
    if (!probs && !must_follow(ingest, sequence, batch))
        return;
    follow_begin(ingest, sequence);
    struct corpus corpus = {0};
    (batch->values ? add_values : add_symbols)(&corpus, batch);
    struct evidence all = evidence_of(ingest, &corpus);
    struct follower follower = {sequence, hidden_chain(ingest->model->hidden), ingest->sink,
                                ingest->stream->position};
    for (size_t at = 0, done = 0, length; at < batch->count; at++, done += length) {
        for (length = 0; at < batch->count && batch->ids[at] != SYMBOL_END; at++)
            length++;
        if (length)
            follow_symbols(&follower, evidence_slice(all, follower.chain->stride, done, length),
                           probs ? probs + at - length : NULL);
        double ending = at < batch->count ? follow_end(&follower) : 0;
        if (probs && at < batch->count)
            probs[at] = batch->values ? ending : exp(ending);
    }
    note_belief(ingest->sink, sequence);
    evidence_free(&all);
    corpus_free(&corpus);
}
