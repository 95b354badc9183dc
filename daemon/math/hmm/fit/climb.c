#include "daemon/math/hmm/fit/climb.h"

#include <math.h>

void climb_free(struct climb *climb)
{
    hmm_table_free(climb->table);
    ARRAY_FREE(climb->log_probs);
    free(climb->shares);
    *climb = (struct climb){0};
}

static double climb_height(const struct climb *climb)
{
    size_t steps = climb->log_probs.count;
    return steps && !climb->failed ? climb->log_probs.items[steps - 1] : -INFINITY;
}

void climb_on(struct climb *climb, struct sequences sequences, struct stopping stopping)
{
    if (!climb->shares)
        climb->shares = hmm_rows_new(climb->table->chain->states, 1);
    while (!climb->converged && !climb->failed && climb->log_probs.count < stopping.steps) {
        double log_prob = hmm_fit_step(climb->table, sequences, &climb->impossible, climb->shares);
        climb->converged = log_prob - climb_height(climb) < stopping.tolerance;
        climb->failed = log_prob == -INFINITY;
        ARRAY_PUSH(climb->log_probs, log_prob);
    }
}

// Best first, and equals in their order, which qsort does not promise.
static void sort_climbs(struct climb *climbs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct climb moved = climbs[i];
        size_t at = i;
        for (; at && climb_height(&climbs[at - 1]) < climb_height(&moved); at--)
            climbs[at] = climbs[at - 1];
        climbs[at] = moved;
    }
}

struct climb climb_race(struct climb *climbs, size_t count, size_t steps,
                        struct sequences sequences, struct stopping stopping)
{
    for (; count > 1; steps *= 2) {
        for (size_t i = 0; i < count; i++)
            climb_on(&climbs[i], sequences,
                     (struct stopping){MIN(steps, stopping.steps), stopping.tolerance});
        sort_climbs(climbs, count);
        for (size_t kept = (count + 1) / 2; count > kept;)
            climb_free(&climbs[--count]);
    }
    return climbs[0];
}
