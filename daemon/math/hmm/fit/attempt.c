#include "daemon/math/hmm/fit/attempt.h"

#include <math.h>

#include "common/base/bounds.h"

void attempt_free(struct attempt *attempt)
{
    hmm_table_free(attempt->table);
    ARRAY_FREE(attempt->log_probs);
    free(attempt->shares);
    *attempt = (struct attempt){0};
}

static double attempt_log_prob(const struct attempt *attempt)
{
    size_t steps = attempt->log_probs.count;
    return steps && !attempt->failed ? attempt->log_probs.items[steps - 1] : -INFINITY;
}

void attempt_continue(struct attempt *attempt, struct sequences sequences, struct stopping stopping)
{
    if (!attempt->shares)
        attempt->shares = hmm_rows_new(attempt->table->chain->states, 1);
    while (!attempt->converged && !attempt->failed && attempt->log_probs.count < stopping.steps) {
        double log_prob =
            hmm_fit_step(attempt->table, sequences, &attempt->impossible, attempt->shares);
        attempt->converged = log_prob - attempt_log_prob(attempt) < stopping.tolerance;
        attempt->failed = log_prob == -INFINITY;
        ARRAY_PUSH(attempt->log_probs, log_prob);
    }
}

static double state_rank(const struct attempt *attempt, size_t state)
{
    const struct hmm_table *table = attempt->table;
    return table->family ? table->distributions[state * table->width].mean
                         : -attempt->shares[state];
}

void attempt_sort_states(struct attempt *attempt)
{
    uint32_t states = attempt->table->chain->states, order[MAX_STATES] = {0};
    for (uint32_t i = 0; i < states; i++) {
        uint32_t at = i;
        for (; at && state_rank(attempt, order[at - 1]) > state_rank(attempt, i); at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    struct hmm_table *table = hmm_table_permuted(attempt->table, order);
    double *shares = hmm_rows_new(states, 1);
    for (uint32_t i = 0; i < states; i++)
        shares[i] = attempt->shares[order[i]];
    hmm_table_free(attempt->table);
    free(attempt->shares);
    attempt->table = table;
    attempt->shares = shares;
}

// Best first, and equals in their order, which qsort does not promise.
static void sort_attempts(struct attempt *attempts, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct attempt moved = attempts[i];
        size_t at = i;
        for (; at && attempt_log_prob(&attempts[at - 1]) < attempt_log_prob(&moved); at--)
            attempts[at] = attempts[at - 1];
        attempts[at] = moved;
    }
}

struct attempt attempts_choose(struct attempt *attempts, size_t count, size_t steps,
                               struct sequences sequences, struct stopping stopping)
{
    for (; count > 1; steps *= 2) {
        for (size_t i = 0; i < count; i++)
            attempt_continue(&attempts[i], sequences,
                             (struct stopping){MIN(steps, stopping.steps), stopping.tolerance});
        sort_attempts(attempts, count);
        for (size_t kept = (count + 1) / 2; count > kept;)
            attempt_free(&attempts[--count]);
    }
    return attempts[0];
}
