// Reading a learner.
#include "daemon/math/hmm/learner/learner_state.h"

void learner_drop_answer(struct learner *learner)
{
    struct answer *answer = learner->answer;
    if (!answer)
        return;
    hmm_free(answer->chain);
    free(answer->scales);
    hmm_table_free(answer->table);
    free(answer);
    learner->answer = NULL;
}

static struct answer *current_answer(struct learner *learner)
{
    if (learner->answer)
        return learner->answer;
    struct answer *answer = NEW(struct answer);
    answer->chain = hmm_new(learner->states, learner->has_end);
    answer->estimate = candidate_answer(learner->selection.leader, learner_pace(learner));
    answer->scales = hmm_rows_new(learner->states, 1);
    answer->novelty = alphabet_novelty(&learner->alphabet, learner->evidence);
    estimate_chain(&answer->estimate, answer->chain, NULL);
    estimate_scales(&answer->estimate, 1 - answer->novelty, answer->scales);
    return learner->answer = answer;
}

const struct hmm *learner_chain(struct learner *learner)
{
    return current_answer(learner)->chain;
}

void learner_emission(struct learner *learner, symbol_id id, double *row)
{
    const struct answer *answer = current_answer(learner);
    if (learner_knows(learner, id))
        estimate_emission(&answer->estimate, answer->scales, id, row);
    else
        for (uint32_t i = 0; i < learner->states; i++)
            row[i] = answer->novelty;
}

const struct hmm_table *learner_table(struct learner *learner)
{
    struct answer *answer = current_answer(learner);
    if (answer->table)
        return answer->table;
    const struct emitter_ops *emitter = learner->emitter.ops;
    uint32_t symbols = emitter->tabulate ? 0 : (uint32_t)learner->alphabet.occurrences.count;
    struct hmm_table *table = hmm_table_new(learner->states, symbols, false);
    hmm_free(table->chain);
    table->chain = hmm_copy(answer->chain);
    if (emitter->tabulate)
        emitter->tabulate(&answer->estimate, table);
    for (symbol_id id = 0; !emitter->tabulate && id <= symbols; id++)
        if (id == symbols || learner_knows(learner, id))
            learner_emission(learner, id, table->emission + (size_t)id * table->chain->stride);
    return answer->table = table;
}

bool learner_has_table(const struct learner *learner)
{
    return learner->answer && learner->answer->table;
}

bool learner_knows(const struct learner *learner, symbol_id id)
{
    return alphabet_has(&learner->alphabet, id);
}

uint64_t learner_epoch(const struct learner *learner)
{
    return learner->selection.epoch;
}

uint64_t learner_evidence(const struct learner *learner)
{
    return learner->evidence + learner->backlog;
}
