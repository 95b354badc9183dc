// Forward-backward in blocks. The forward pass keeps the rows of the last blocks only. Of the
// others it keeps the belief at the start, from which the backward pass works their rows out again,
// so a long sequence needs a small fraction of a row for each symbol.
#include "daemon/math/hmm/expectation.h"

#include <math.h>

#include "common/base/cancel.h"
#include "daemon/math/hmm/belief.h"
#include "daemon/math/hmm/evidence.h"

// The forward pass over one block.
struct block {
    struct sweep sweep;
    double *room; // for the rows of numbers
    bool in_logs; // the kernel declined, and the rows are log beliefs
};

// The most memory for rows: about what the last cache holds.
// The rows of numbers take twice as much, and are quicker to work out again than to fetch.
enum { KEPT_BYTES = 16 << 20, KEPT_NUMBER_BYTES = 512 << 10 };

struct smoother {
    uint32_t states, stride;
    size_t block_length, kept; // that the rows have room for
    struct block *blocks;      // block n is kept in place n % kept
    double *memory, *scratch;  // the blocks' rows follow the kernel's scratch
    bool numbers;              // the blocks have `room`, and the scratch is followed by posteriors
    double_array checkpoints;  // the row of the belief before each block that is not kept
    ARRAY(enum belief_form) forms;
    id_array indexes; // of letters: the rows of those in the blocks that are kept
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
    ARRAY_FREE(smoother->indexes);
    free(smoother);
}

// The doubles of a block: its alphas, the one before them, and its last prior.
static size_t block_size(const struct smoother *smoother)
{
    return (smoother->block_length + 2) * smoother->stride;
}

static void smoother_reserve(struct smoother *smoother, size_t length, size_t blocks, bool numbers)
{
    size_t parts = numbers ? 2 : 1;
    size_t most = MAX((numbers ? KEPT_NUMBER_BYTES : KEPT_BYTES) /
                          (sizeof(double) * KERNEL_BLOCK * smoother->stride * parts),
                      1);
    if (MIN(length, KERNEL_BLOCK) <= smoother->block_length &&
        MIN(blocks, most) <= smoother->kept && numbers == smoother->numbers)
        return;
    free(smoother->memory);
    free(smoother->blocks);
    smoother->numbers = numbers;
    smoother->block_length = MIN(MAX(length + length / 8, smoother->block_length), KERNEL_BLOCK);
    smoother->kept = MIN(MAX(blocks, smoother->kept), most);
    smoother->blocks = mem_new(smoother->kept, sizeof *smoother->blocks);
    size_t size = parts * block_size(smoother);
    smoother->scratch = scratch_new((smoother->kept + 1) * size, &smoother->memory);
    for (size_t i = 0; i < smoother->kept; i++) {
        struct block *block = &smoother->blocks[i];
        block->sweep.prior = smoother->scratch + (i + 1) * size;
        block->sweep.alphas = block->sweep.prior + smoother->stride;
        block->room = block->sweep.prior + block_size(smoother);
    }
}

// One call's work.
struct pass {
    struct smoother *smoother;
    const struct hmm *hmm;
    struct evidence evidence;
    size_t blocks;
    const char *letters; // or NULL
};

static double forward_in_logs(struct belief *belief, const struct hmm *hmm, struct sweep *sweep)
{
    double *row = sweep->alphas, log_prob = 0;
    if (!sweep->from_start)
        belief_logs(*belief, hmm, row);
    for (size_t t = 0; t < sweep->evidence.length; t++, row += hmm->stride) {
        HMM_ROW(emitted);
        log_prob += evidence_log_row(hmm, sweep->evidence, t, emitted);
        log_prob += hmm->derived->kernel->log_forward(&hmm->derived->chain,
                                                      t == 0 && sweep->from_start ? NULL : row,
                                                      emitted, row + hmm->stride);
    }
    memcpy(belief->row, row, hmm->stride * sizeof *row);
    belief->form = BELIEF_LOGS;
    return log_prob;
}

static struct evidence block_evidence(const struct pass *pass, size_t number)
{
    size_t offset = number * KERNEL_BLOCK;
    return evidence_slice(pass->evidence, pass->hmm->stride, offset,
                          MIN(pass->evidence.length - offset, KERNEL_BLOCK));
}

static uint32_t *block_index(const struct pass *pass, size_t number)
{
    return pass->smoother->indexes.items + number % pass->smoother->kept * KERNEL_BLOCK;
}

static struct evidence letter_evidence(const struct pass *pass, size_t number)
{
    struct evidence evidence = pass->evidence;
    const char *letters = pass->letters + number * KERNEL_BLOCK;
    uint32_t *index = block_index(pass, number);
    evidence.length = MIN(evidence.length - number * KERNEL_BLOCK, KERNEL_BLOCK);
    for (size_t t = 0; t < evidence.length; t++)
        index[t] = evidence.index[(size_t)letters[t]];
    evidence.index = index;
    return evidence;
}

static double block_forward(const struct pass *pass, size_t number, struct belief *belief)
{
    struct block *block = &pass->smoother->blocks[number % pass->smoother->kept];
    block->sweep.evidence = (pass->letters ? letter_evidence : block_evidence)(pass, number);
    block->in_logs = !belief_sweep(belief, pass->hmm, &block->sweep, block->room);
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
        into.index = pass->letters ? block_index(pass, number) : pass->evidence.index + offset;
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

// The block's posteriors are kept only long enough to weigh its numbers.
static void block_weigh(const struct pass *pass, size_t number, double *posterior,
                        struct expectation sums)
{
    const struct hmm *hmm = pass->hmm;
    struct evidence numbers = block_evidence(pass, number);
    size_t stride = hmm->stride, width = numbers.densities->width;
    double *weights = pass->smoother->scratch + block_size(pass->smoother);
    _Alignas(64) double found[3 * KERNEL_MAX_STRIDE];
    memset(weights, 0, numbers.length * stride * sizeof *weights);
    block_backward(pass, number, posterior, (struct sweep_sums){weights, NULL, sums.transition});
    for (size_t t = 0; sums.emission && t < numbers.length; t++)
        row_add(sums.emission, weights + t * stride, stride);
    for (size_t d = 0; sums.moments && d < width; d++) {
        hmm->derived->kernel->moments(&hmm->derived->chain, numbers, d, weights, found);
        for (size_t i = 0; i < hmm->states; i++)
            sums.moments[i * width + d] =
                moment_sum(sums.moments[i * width + d],
                           (struct moment){found[i], found[stride + i], found[2 * stride + i]});
    }
}

static void pass_backward(const struct pass *pass, double *posterior, struct expectation sums)
{
    for (size_t number = pass->blocks; number-- > 0 && !cancel_requested();)
        if (pass->evidence.densities && !sums.by_position)
            block_weigh(pass, number, posterior, sums);
        else
            block_backward(pass, number, posterior, block_sums(pass, number, sums));
}

static double pass_forward(const struct pass *pass, struct belief *belief)
{
    struct smoother *smoother = pass->smoother;
    smoother->checkpoints.count = smoother->forms.count = 0;
    double log_prob = 0;
    for (size_t number = 0; number < pass->blocks && log_prob > -INFINITY; number++) {
        if (number && cancel_requested())
            return -INFINITY;
        if (number + smoother->kept < pass->blocks) {
            ARRAY_APPEND(smoother->checkpoints, belief->row, smoother->stride);
            ARRAY_PUSH(smoother->forms, belief->form);
        }
        log_prob += block_forward(pass, number, belief);
    }
    return log_prob;
}

static struct pass pass_begin(struct smoother *smoother, const struct hmm *hmm,
                              struct evidence evidence, const char *letters)
{
    struct pass pass = {smoother, hmm, evidence,
                        (evidence.length + KERNEL_BLOCK - 1) / KERNEL_BLOCK, letters};
    smoother_reserve(smoother, evidence.length, pass.blocks, evidence.densities);
    if (letters)
        ARRAY_RESERVE(smoother->indexes, smoother->kept * KERNEL_BLOCK);
    return pass;
}

// Fills the posterior at the last symbol, and returns the log probability of any ending there.
static double pass_turn(const struct hmm *hmm, struct belief belief, bool ends, double *posterior)
{
    memset(posterior, 0, hmm->stride * sizeof *posterior);
    if (ends && hmm->end)
        return belief_ending(belief, hmm, posterior);
    belief_probabilities(belief, hmm->states, posterior);
    return 0;
}

double smoother_expect(struct smoother *smoother, const struct hmm *hmm, struct stretch stretch,
                       struct expectation sums)
{
    return smoother_expect_letters(smoother, hmm, stretch, NULL, sums);
}

double smoother_expect_letters(struct smoother *smoother, const struct hmm *hmm,
                               struct stretch stretch, const char *letters, struct expectation sums)
{
    HMM_ROW(row);
    HMM_ROW(posterior);
    struct pass pass = pass_begin(smoother, hmm, stretch.evidence, letters);
    struct belief belief = {stretch.before ? BELIEF_SCALED : BELIEF_START, row};
    for (size_t i = 0; i < hmm->stride; i++)
        row[i] = stretch.before && i < hmm->states ? stretch.before[i] : 0;
    double log_prob = pass_forward(&pass, &belief);
    log_prob += pass_turn(hmm, belief, stretch.ends, posterior);
    if (log_prob == -INFINITY)
        return log_prob;

    if (stretch.ends && hmm->end)
        row_add(sums.end, posterior, hmm->states);
    pass_backward(&pass, posterior, sums);
    if (!stretch.before)
        row_add(sums.start, posterior, hmm->states);
    return log_prob;
}

double smoother_expect_piece(struct smoother *smoother, const struct hmm *hmm,
                             struct stretch stretch, struct piece_edges edges,
                             struct expectation sums)
{
    HMM_ROW(row);
    struct pass pass = pass_begin(smoother, hmm, stretch.evidence, NULL);
    struct belief belief = {edges.log_before ? BELIEF_LOGS : BELIEF_START, row};
    for (size_t i = 0; i < hmm->stride; i++)
        row[i] = edges.log_before ? edges.log_before[i] : 0;
    double log_prob = pass_forward(&pass, &belief);
    log_prob += pass_turn(hmm, belief, stretch.ends && !edges.last, edges.earlier);
    if (log_prob == -INFINITY)
        return log_prob;

    belief_logs(belief, hmm, edges.log_belief);
    if (edges.last)
        memcpy(edges.earlier, edges.last, hmm->states * sizeof *edges.last);
    pass_backward(&pass, edges.earlier, sums);
    return log_prob;
}

double hmm_expect(const struct hmm *hmm, struct evidence evidence, struct sequences sequences,
                  bool ends, struct expectation sums, size_t *failed)
{
    struct smoother *smoother = smoother_new(hmm->states);
    double log_prob = 0;
    for (size_t i = 0, from = 0; i < sequences.count && log_prob > -INFINITY;
         from = sequences.ends[i++]) {
        size_t length = sequences.ends[i] - from;
        struct stretch stretch = {evidence_slice(evidence, hmm->stride, from, length), NULL, ends};
        log_prob += smoother_expect(smoother, hmm, stretch, sums);
        if (cancel_requested())
            log_prob = -INFINITY;
        for (size_t t = 0; sums.by_position && t < length; t++, sums.emission += hmm->stride)
            row_normalise(sums.emission, hmm->states); // so that none rounds past 1
        *failed = i;
    }
    smoother_free(smoother);
    return log_prob;
}
