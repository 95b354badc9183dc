// Forward-backward in blocks. The forward pass keeps the rows of the last blocks only. Of the
// others it keeps the belief at the start, from which the backward pass works their rows out again,
// so a long sequence needs a small fraction of a row for each symbol.
#include "daemon/math/hmm/expectation.h"

#include <math.h>

#include "daemon/math/hmm/belief.h"

// The forward pass over one block.
struct block {
    struct sweep sweep;
    bool in_logs; // the kernel declined, and the rows are log beliefs
};

// The most memory for rows: about what the last cache holds.
enum { KEPT_BYTES = 16 << 20 };

struct smoother {
    uint32_t states, stride;
    size_t block_length, kept; // that the rows have room for
    struct block *blocks;      // block n is kept in place n % kept
    double *memory, *scratch;  // the blocks' rows follow the kernel's scratch
    double_array checkpoints;  // the row of the belief before each block that is not kept
    ARRAY(enum belief_form) forms;
};

struct smoother *smoother_new(uint32_t states)
{
    struct smoother *smoother = NEW(struct smoother);
    smoother->states = states;
    smoother->stride = hmm_stride(states);
    return smoother;
}

void smoother_free(struct smoother *smoother)
{
    if (!smoother)
        return;
    free(smoother->memory);
    free(smoother->blocks);
    ARRAY_FREE(smoother->checkpoints);
    ARRAY_FREE(smoother->forms);
    free(smoother);
}

// The doubles of a block: its alphas, the one before them, and its last prior.
static size_t block_size(const struct smoother *smoother)
{
    return (smoother->block_length + 2) * smoother->stride;
}

static void smoother_reserve(struct smoother *smoother, size_t length, size_t blocks)
{
    size_t most = KEPT_BYTES / (sizeof(double) * KERNEL_BLOCK * smoother->stride);
    if (MIN(length, KERNEL_BLOCK) <= smoother->block_length && MIN(blocks, most) <= smoother->kept)
        return;
    free(smoother->memory);
    free(smoother->blocks);
    smoother->block_length = MIN(MAX(length + length / 8, smoother->block_length), KERNEL_BLOCK);
    smoother->kept = MIN(MAX(blocks, smoother->kept), most);
    smoother->blocks = mem_new(smoother->kept, sizeof *smoother->blocks);
    smoother->scratch = scratch_new((smoother->kept + 1) * block_size(smoother), &smoother->memory);
    for (size_t i = 0; i < smoother->kept; i++) {
        struct sweep *sweep = &smoother->blocks[i].sweep;
        sweep->prior = smoother->scratch + (i + 1) * block_size(smoother);
        sweep->alphas = sweep->prior + smoother->stride;
    }
}

// One call's work.
struct pass {
    struct smoother *smoother;
    const struct hmm *hmm;
    struct evidence evidence;
    size_t blocks;
};

static double forward_in_logs(struct belief *belief, const struct hmm *hmm, struct sweep *sweep)
{
    double *row = sweep->alphas, log_prob = 0;
    if (!sweep->from_start)
        belief_logs(*belief, hmm, row);
    for (size_t t = 0; t < sweep->evidence.length; t++, row += hmm->stride)
        log_prob += hmm->derived->kernel->log_forward(
            &hmm->derived->chain, t == 0 && sweep->from_start ? NULL : row,
            evidence_row(sweep->evidence, hmm->stride, t), row + hmm->stride);
    memcpy(belief->row, row, hmm->stride * sizeof *row);
    belief->form = BELIEF_LOGS;
    return log_prob;
}

static double block_forward(const struct pass *pass, size_t number, struct belief *belief)
{
    struct block *block = &pass->smoother->blocks[number % pass->smoother->kept];
    size_t offset = number * KERNEL_BLOCK;
    block->sweep.evidence = evidence_slice(pass->evidence, pass->hmm->stride, offset,
                                           MIN(pass->evidence.length - offset, KERNEL_BLOCK));
    block->in_logs = !belief_sweep(belief, pass->hmm, &block->sweep);
    return block->in_logs ? forward_in_logs(belief, pass->hmm, &block->sweep)
                          : block->sweep.log_prob;
}

static void row_add(double *sums, const double *row, size_t count)
{
    for (size_t i = 0; sums && i < count; i++)
        sums[i] += row[i];
}

static void backward_in_logs(const struct hmm *hmm, const struct sweep *sweep, double *posterior,
                             struct sweep_sums into)
{
    for (size_t t = sweep->evidence.length; t-- > 0;) {
        if (into.states)
            row_add(into.states + (into.index ? into.index[t] : t) * hmm->stride, posterior,
                    hmm->states);
        if (t > 0 || !sweep->from_start)
            hmm->derived->kernel->log_backward(
                &hmm->derived->chain, sweep->alphas + t * hmm->stride, posterior, into.transitions);
    }
}

static struct sweep_sums block_sums(const struct pass *pass, size_t number, struct expectation sums)
{

    struct sweep_sums into = {sums.emission, NULL, sums.transition};
    size_t offset = number * KERNEL_BLOCK;
    if (pass->evidence.index && !sums.by_position)
        into.index = pass->evidence.index + offset;
    else if (into.states)
        into.states += offset * pass->hmm->stride;
    return into;
}

static void block_backward(const struct pass *pass, size_t number, double *posterior,
                           struct sweep_sums into)
{
    const struct smoother *smoother = pass->smoother;
    const struct hmm_derived *derived = pass->hmm->derived;
    const struct block *block = &smoother->blocks[number % smoother->kept];
    if (number + smoother->kept < pass->blocks) {
        struct belief checkpoint = {smoother->forms.items[number],
                                    smoother->checkpoints.items + number * smoother->stride};
        block_forward(pass, number, &checkpoint);
    }
    if (block->in_logs)
        backward_in_logs(pass->hmm, &block->sweep, posterior, into);
    else
        derived->kernel->backward(&derived->chain, &block->sweep, posterior, into,
                                  smoother->scratch);
}

static double pass_forward(const struct pass *pass, struct belief *belief)
{
    struct smoother *smoother = pass->smoother;
    smoother->checkpoints.count = smoother->forms.count = 0;
    double log_prob = 0;
    for (size_t number = 0; number < pass->blocks && log_prob > -INFINITY; number++) {
        if (number + smoother->kept < pass->blocks) {
            ARRAY_APPEND(smoother->checkpoints, belief->row, smoother->stride);
            ARRAY_PUSH(smoother->forms, belief->form);
        }
        log_prob += block_forward(pass, number, belief);
    }
    return log_prob;
}

double smoother_expect(struct smoother *smoother, const struct hmm *hmm, struct stretch stretch,
                       struct expectation sums)
{
    size_t length = stretch.evidence.length;
    struct pass pass = {smoother, hmm, stretch.evidence,
                        (length + KERNEL_BLOCK - 1) / KERNEL_BLOCK};
    smoother_reserve(smoother, length, pass.blocks);

    HMM_ROW(row);
    HMM_ROW(posterior);
    struct belief belief = {stretch.before ? BELIEF_SCALED : BELIEF_START, row};
    for (size_t i = 0; i < hmm->stride; i++) {
        row[i] = stretch.before && i < hmm->states ? stretch.before[i] : 0;
        posterior[i] = 0;
    }
    bool ends = stretch.ends && hmm->end;
    double log_prob = pass_forward(&pass, &belief);
    if (ends)
        log_prob += belief_ending(belief, hmm, posterior);
    else
        belief_probabilities(belief, hmm->states, posterior);
    if (log_prob == -INFINITY)
        return log_prob;

    if (ends)
        row_add(sums.end, posterior, hmm->states);
    for (size_t number = pass.blocks; number-- > 0;)
        block_backward(&pass, number, posterior, block_sums(&pass, number, sums));
    if (!stretch.before)
        row_add(sums.start, posterior, hmm->states);
    return log_prob;
}
