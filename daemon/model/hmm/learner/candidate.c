#include "hmm/learner/candidate.h"

#include "hmm/expectation.h"

// Pseudo-counts of the answer, shared among the states: for each symbol, and for each state left.
#define SYMBOL_PRIOR 0.5
#define MOVE_PRIOR 0.5
// The shares of the lasting sums and of pure noise in what the E-step goes by. Without the noise,
// a probability near 0 would take too long to grow again.
#define LASTING_SHARE 0.05
#define NOISE_SHARE 0.001

struct desk {
    struct smoother *smoother;
    struct hmm *chain;
    double *midway, *scales, *moves;
    double *emission, *emitted; // a row for each distinct symbol of a batch
    uint32_t rows;
};

struct desk *desk_new(struct setting setting)
{
    struct desk *desk = NEW(struct desk);
    desk->smoother = smoother_new(setting.states);
    desk->chain = hmm_new(setting.states, setting.has_end);
    desk->midway = hmm_rows_new(setting.states, 1);
    desk->scales = hmm_rows_new(setting.states, 1);
    desk->moves = hmm_rows_new(setting.states, setting.states + EXTRA_ROWS);
    return desk;
}

void desk_free(struct desk *desk)
{
    if (!desk)
        return;
    smoother_free(desk->smoother);
    hmm_free(desk->chain);
    free(desk->midway);
    free(desk->scales);
    free(desk->moves);
    free(desk->emission);
    free(desk->emitted);
    free(desk);
}

static void desk_lay_out(struct desk *desk, const struct estimate *estimate,
                         const struct batch *batch)
{
    if (batch->distinct > desk->rows) {
        desk->rows = MIN(2 * batch->distinct, MAX_BATCH);
        free(desk->emission);
        free(desk->emitted);
        desk->emission = hmm_rows_new(desk->chain->states, desk->rows);
        desk->emitted = hmm_rows_new(desk->chain->states, desk->rows);
    }
    estimate_chain(estimate, desk->chain, desk->midway);
    estimate_scales(estimate, 1, desk->scales);
    for (size_t k = 0; k < batch->distinct; k++)
        estimate_emission(estimate, desk->scales, batch->symbols[k],
                          desk->emission + k * desk->chain->stride);
}

static double desk_expect(struct desk *desk, const struct batch *batch, struct expectation sums)
{
    struct evidence evidence = {desk->emission, batch->distinct, batch->index, 0};
    double log_prob = 0;
    for (const struct piece *piece = batch->pieces; piece < batch->pieces + batch->piece_count;
         piece++) {
        evidence.length = piece->length;
        struct stretch stretch = {evidence, piece->starts ? NULL : desk->midway, piece->length,
                                  piece->ends};
        log_prob += smoother_expect(desk->smoother, desk->chain, stretch, sums, NULL);
        evidence.index += piece->length;
    }
    return log_prob;
}

struct candidate *candidate_new(uint32_t states)
{
    struct candidate *candidate = NEW(struct candidate);
    sums_init(&candidate->recent, states);
    sums_init(&candidate->lasting, states);
    return candidate;
}

struct candidate *candidate_copy(const struct candidate *candidate)
{
    struct candidate *copy = NEW(struct candidate);
    sums_init_copy(&copy->recent, &candidate->recent);
    sums_init_copy(&copy->lasting, &candidate->lasting);
    copy->age = candidate->age;
    return copy;
}

void candidate_free(struct candidate *candidate)
{
    if (!candidate)
        return;
    sums_release(&candidate->recent);
    sums_release(&candidate->lasting);
    free(candidate);
}

double setting_recent_memory(struct setting setting)
{
    double memory = MAX(256 * MAX(setting.states, 8), 0.5 * setting.symbols);
    return MIN(memory, (double)MAX(setting.evidence, 1));
}

// Replays must not pass for new evidence, and a large alphabet needs a long memory.
static double lasting_memory(const struct candidate *candidate, struct setting setting)
{
    double least = MAX(setting_recent_memory(setting), 4 * setting.symbols);
    double memory = MIN(MAX((double)candidate->age / 3, least), 128 * least);
    return MIN(memory, (double)MAX(setting.evidence, 1));
}

struct estimate candidate_answer(const struct candidate *candidate, struct setting setting)
{
    return (struct estimate){
        .recent = &candidate->recent,
        .lasting = &candidate->lasting,
        .lasting_weight = 1 / candidate->lasting.unit,
        .move_prior = MOVE_PRIOR / setting.states,
        .symbol_prior = SYMBOL_PRIOR / setting.states,
        .symbols = MAX(setting.symbols, 1),
    };
}

// Mostly the recent sums, with a little of the answer for what they have not seen.
static struct estimate working_estimate(const struct candidate *candidate, struct setting setting)
{
    struct estimate estimate = candidate_answer(candidate, setting);
    double share = LASTING_SHARE / (sums_mass(&candidate->lasting) + 1);
    double noise = NOISE_SHARE / setting.states;
    estimate.recent_weight = 1 / (sums_mass(&candidate->recent) + 1) / candidate->recent.unit;
    estimate.lasting_weight *= share;
    estimate.move_prior = estimate.move_prior * share + noise / setting.states;
    estimate.symbol_prior = estimate.symbol_prior * share + noise / estimate.symbols;
    return estimate;
}

double candidate_study(struct candidate *candidate, const struct batch *batch,
                       struct setting setting, struct desk *desk)
{
    struct estimate estimate = working_estimate(candidate, setting);
    desk_lay_out(desk, &estimate, batch);
    size_t stride = desk->chain->stride;
    double *extra = desk->moves + setting.states * stride;
    memset(desk->moves, 0, (setting.states + EXTRA_ROWS) * stride * sizeof(double));
    memset(desk->emitted, 0, batch->distinct * stride * sizeof(double));
    struct expectation sums = {.start = extra + ROW_STARTS * stride,
                               .transition = desk->moves,
                               .end = extra + ROW_ENDS * stride,
                               .emission = desk->emitted};
    double log_prob = desk_expect(desk, batch, sums);

    candidate->age += batch->length;
    struct findings findings = {batch, desk->moves, desk->emitted};
    sums_add(&candidate->recent, findings, setting_recent_memory(setting));
    sums_add(&candidate->lasting, findings, lasting_memory(candidate, setting));
    return log_prob;
}

double candidate_judge(const struct candidate *candidate, const struct batch *batch,
                       struct setting setting, struct desk *desk)
{
    struct estimate estimate = candidate_answer(candidate, setting);
    desk_lay_out(desk, &estimate, batch);
    return desk_expect(desk, batch, (struct expectation){0});
}

size_t candidate_bytes(const struct candidate *candidate)
{
    return sizeof *candidate + sums_bytes(&candidate->recent) + sums_bytes(&candidate->lasting);
}

void candidate_save(const struct candidate *candidate, struct writer *writer)
{
    sums_save(&candidate->recent, writer);
    sums_save(&candidate->lasting, writer);
    write_uint(writer, candidate->age);
}

struct candidate *candidate_load(struct reader *reader, uint32_t states, uint32_t symbol_limit)
{
    struct candidate *candidate = candidate_new(states);
    sums_load(&candidate->recent, reader, symbol_limit);
    sums_load(&candidate->lasting, reader, symbol_limit);
    candidate->age = read_uint(reader);
    return candidate;
}
