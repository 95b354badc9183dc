#include "daemon/model/hmm/hmm_input.h"

#include "common/base/quote.h"
#include "daemon/math/hmm/inference.h"

enum { WORK_PER_SYMBOL = 32, WORK_PER_DENSITY = 8 };

struct cost hmm_input_cost(const struct hidden *hidden, const struct corpus *corpus, double passes,
                           size_t cell_bytes)
{
    uint32_t states = hidden_state_count(hidden);
    size_t length = corpus->ids.count, rows = 2 * (size_t)corpus_distinct(corpus);
    size_t work =
        states * states + WORK_PER_SYMBOL + (size_t)corpus->width * states * WORK_PER_DENSITY;
    return (struct cost){passes * (double)length * (double)work,
                         hmm_stride(states) * (rows * sizeof(double) + length * cell_bytes)};
}

struct hmm_input hmm_input_new(struct hidden *hidden, const struct corpus *corpus,
                               bool skip_unknown, bool copy)
{
    struct hmm_input input = {.evidence = hidden_evidence(hidden, corpus, skip_unknown)};
    input.chain = hidden_chain(hidden);
    input.states = hidden_states(hidden);
    if (copy) {
        input.chain = input.chain_copy = hmm_copy(input.chain);
        input.states = input.states_copy = vocab_copy(input.states);
    }
    return input;
}

void hmm_input_free(struct hmm_input *input)
{
    hmm_free(input->chain_copy);
    vocab_free(input->states_copy);
    evidence_free(&input->evidence);
    *input = (struct hmm_input){0};
}

void hmm_input_refuse(const struct hmm_input *input, const struct corpus *corpus,
                      struct status *status)
{
    const struct hmm *chain = input->chain;
    struct evidence evidence = input->evidence;
    size_t at = hmm_first_impossible(chain, evidence);
    if (at >= evidence.length) {
        status_set(
            status, STATUS_IMPOSSIBLE,
            "no path of the HMM can end here: score or decode it as a prefix, with `end` false");
        return;
    }
    if (evidence.densities) {
        status_set(status, STATUS_IMPOSSIBLE, "no path of the HMM is as long as %zu", at + 1);
        return;
    }
    const double *row = evidence.rows + (size_t)evidence.index[at] * chain->stride;
    bool emitted = false;
    for (uint32_t state = 0; state < chain->states; state++)
        emitted |= row[state] > 0;
    status_set(status, STATUS_IMPOSSIBLE, "symbol %zu, %s, is impossible: %s", at + 1,
               quote(vocab_text(corpus->symbols, evidence.index[at])).text,
               emitted ? "no path of the HMM reaches it"
                       : "no state emits it; `skip_unknown` passes over unknown symbols");
}
