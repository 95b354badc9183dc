// A predictor scores, ranks and draws symbols, from the counts or from the HMM of a model.
#pragma once

#include "daemon/model/hmm/hmm_input.h"
#include "daemon/model/stream.h"

// What a prediction is conditioned on. Set `model`, `predictor` and `skip_unknown`, and zero the
// rest: it is then at the start of a sequence.
struct conditioning {
    struct model *model;
    const struct predictor *predictor;
    bool skip_unknown;
    struct context context;
    double *belief; // in the HMM's states; NULL at the start of a sequence
    const struct recency *recency;
    struct span prefix;
    bool loose;              // as `loose_predict` takes the prefix
    struct token_list texts; // the symbols that held text completes, and the prefix's storage
};

// The scores of a corpus's sequences, one by one. Set the first three members, and zero the rest.
struct scoring {
    const struct corpus *corpus;
    bool ends, skip_unknown;
    double log_prob;
    symbol_id *ids;      // the model's number for each distinct symbol
    size_t scored, stop; // where in the corpus the sequence has got to, and where it stops
    struct context context;
    struct hmm_input input;
};

// Symbols drawn so far. Their numbers may change between calls, so they are kept as text.
struct draws {
    struct rng rng;
    double temperature;
    byte_array text; // end to end; it stops growing once it is past MAX_GENERATED_BYTES
    ARRAY(uint32_t) sizes;
    state_array states; // behind each symbol, from a predictor with `hidden_states`
    bool ended;
};

// A copy of a predictor's Markov chain, which needs no model. Zeroed, it is empty.
struct chain_copy {
    struct matrix *matrix; // of the steps within a sequence
    struct vocab *names;
    uint32_t size; // of the names, those that are in use

    // For each state. A forecast has none, and `counts` is NULL for a hidden chain.
    double *start, *ending, *counts;
    double sequences; // that were counted
    bool restarts;    // by default
};

// A prediction several steps ahead, on copies. Zeroed, it is empty.
struct forecast {
    struct named_hmm hmm;
    struct chain_copy chain;
    const struct vocab *states, *symbols; // what `distribution` and the ranking are over
    double *distribution;                 // NULL at the start of a sequence
    uint64_t steps_taken;                 // to get to that distribution
    double step_work;
    byte_array prefix;
};

// Where in the pipeline the probability of each symbol comes from.
enum scoring_stage {
    SCORED_NEVER,
    SCORED_APART,           // a look-up in `estimator`
    SCORED_WHILE_FOLLOWING, // from the sequence's filter
    SCORED_WHILE_LEARNING,  // from the counts as they learn, and otherwise apart
};

struct predictor {
    enum scoring_stage stage;
    const struct estimator *estimator; // if it uses the counts
    bool hidden_states; // its chain is over states, not symbols, so observations may be missing

    // Whether the model has what it needs. NULL if every model has.
    bool (*check)(const struct model *model, struct status *status);
    // Sets whether each token of a batch, which is not yet learned, is a symbol that it lacks.
    void (*find_unknown)(const struct model *model, const struct batch *batch, bool *unknown);

    // What its one `score_step` takes; NULL if it works in many, each of which is short.
    struct cost (*score_cost)(const struct model *model, const struct corpus *corpus);
    // Gathers what the steps need, which with `copy` is not the model. NULL if they need nothing.
    void (*score_begin)(struct scoring *scoring, struct model *model, bool copy);
    // True once `log_prob` is complete, and `scored` is at `stop`.
    bool (*score_step)(const struct predictor *predictor, struct scoring *scoring,
                       struct model *model);

    // These two set a conditioning's belief: after a corpus, or after a sequence and the
    // conditioning's `texts`. They are NULL if the context is all that it needs.
    bool (*seek)(struct conditioning *conditioning, const struct corpus *corpus,
                 struct status *status);
    void (*resume)(struct conditioning *conditioning, const struct sequence *sequence);
    // Offers the next symbols, and returns the vocabulary that numbers them.
    const struct vocab *(*rank)(const struct conditioning *conditioning, struct ranking *ranking);
    // Draws at most `wanted` more, in about a millisecond, and moves the conditioning on.
    void (*draw)(struct conditioning *conditioning, struct draws *draws, size_t wanted);

    // The rest are NULL unless it is a first-order chain. The others need the first to pass.
    bool (*check_chain)(const struct model *model, struct status *status);
    struct chain_copy (*copy_chain)(struct model *model);
    void (*forecast_begin)(struct forecast *forecast, const struct conditioning *conditioning);
    // Offers the symbols `steps` on from the distribution, on any thread.
    void (*forecast)(struct forecast *forecast, uint64_t steps, struct ranking *ranking);
};

void conditioning_free(struct conditioning *conditioning);
// These three move a conditioning from the start: past its own `texts`, which a predictor with
// `seek` does not allow; past the last sequence of a corpus; and to where a stream is.
void conditioning_after_texts(struct conditioning *conditioning);
bool conditioning_after_corpus(struct conditioning *conditioning, const struct corpus *corpus,
                               struct status *status);
void conditioning_after_stream(struct conditioning *conditioning, const struct stream *stream);
// Or to where one of its sequences is.
void conditioning_after_sequence(struct conditioning *conditioning,
                                 const struct sequence *sequence);

// Makes it ready for `score_step`, and returns how many symbols the predictor does not know.
size_t scoring_begin(const struct predictor *predictor, struct scoring *scoring,
                     struct model *model, bool copy);
// Begins the sequence that goes from the last one's stop to this one.
void scoring_next(struct scoring *scoring, size_t stop);
void scoring_free(struct scoring *scoring);
// The sum of the logarithms, with few calls to log().
double log_product(const double *probs, size_t count);
// The same for those of numbers, which are logarithms already.
double log_sum(const double *logs, size_t count);

void draws_keep(struct draws *draws, struct span symbol);
void draws_free(struct draws *draws);
// The most that a copy of the bigram chain takes, with two distributions over it.
size_t chain_copy_bytes(const struct model *model);
void chain_copy_free(struct chain_copy *chain);
void forecast_free(struct forecast *forecast);
