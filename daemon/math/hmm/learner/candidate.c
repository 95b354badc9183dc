#include "daemon/math/hmm/learner/candidate.h"
#include <math.h>

// The answer's pseudo-counts, shared among the states: for each symbol, and for each row of moves.
static const double PRIOR_COUNT = 0.5;

struct candidate *candidate_new(uint32_t states)
{
    struct candidate *candidate = NEW(struct candidate);
    sums_init(&candidate->recent, states);
    sums_init(&candidate->lasting, states);
    return candidate;
}

void candidate_free(struct candidate *candidate)
{
    if (!candidate)
        return;
    sums_release(&candidate->recent);
    sums_release(&candidate->lasting);
    free(candidate);
}

// About 2,300 for 8 states and 32 symbols. More parameters need more, but every step is then
// shorter, so it grows slowly, and leaves the tail of a large alphabet to the lasting sums.
double pace_full_memory(struct pace pace)
{
    return sqrt(8.0 * MAX(pace.states, 8)) * (165 + 22 * sqrt(MIN(pace.symbols, 1024)));
}

// States that seldom stay are hard to tell apart and need many steps, so they begin with less.
static double recent_memory(struct pace pace)
{
    double share = MIN(0.4 + 0.6 * pace.stay + (double)pace.leader_age / 1.5e6, 1);
    return MIN(share * pace_full_memory(pace), (double)MAX(pace.evidence, 1));
}

// A third of the age, within bounds that suit the alphabet. Replayed symbols do not count as new
// evidence.
static double lasting_memory(const struct candidate *candidate, struct pace pace)
{
    double least = MAX(pace_full_memory(pace), 4.0 * pace.symbols);
    double memory = MIN(MAX((double)candidate->age / 3, least), 128 * least);
    return MIN(memory, (double)MAX(pace.evidence, 1));
}

struct estimate candidate_answer(const struct candidate *candidate, struct pace pace)
{
    return (struct estimate){
        .recent = &candidate->recent,
        .lasting = &candidate->lasting,
        .lasting_weight = 1 / candidate->lasting.unit,
        .move_prior = PRIOR_COUNT / pace.states,
        .symbol_prior = PRIOR_COUNT / pace.states,
        .symbols = MAX(pace.symbols, 1),
        .emitter = pace.emitter,
    };
}

// The recent sums, with a share of the answer for what they have not seen, and a share of uniform
// noise, without which a probability near 0 would take too long to grow again. Both shares rise as
// the recent counts get sparser, and the first also where a state may be absent for long.
static struct estimate working_estimate(const struct candidate *candidate, struct pace pace)
{
    struct estimate estimate = candidate_answer(candidate, pace);
    double sparsity = MIN(pace.symbols / pace_full_memory(pace), 1);
    double share = (0.01 + 0.04 * pace.stay + MIN(0.3 * sparsity, 0.05)) /
                   (sums_mass(&candidate->lasting) + 1);
    double noise = (0.0002 + 0.04 * sparsity) / pace.states;
    estimate.recent_weight = 1 / (sums_mass(&candidate->recent) + 1) / candidate->recent.unit;
    estimate.lasting_weight *= share;
    estimate.move_prior = estimate.move_prior * share + noise / pace.states;
    estimate.symbol_prior = estimate.symbol_prior * share + noise / estimate.symbols;
    return estimate;
}

double candidate_learn(struct candidate *candidate, const struct minibatch *batch, struct pace pace,
                       struct workspace *workspace)
{
    struct estimate estimate = working_estimate(candidate, pace);
    struct expected_counts expected_counts = workspace_expect(workspace, &estimate, batch);
    candidate->age += batch->length;
    sums_add(&candidate->recent, expected_counts, recent_memory(pace));
    sums_add(&candidate->lasting, expected_counts, lasting_memory(candidate, pace));
    return expected_counts.log_prob;
}

void candidate_renumber(struct candidate *candidate, struct symbol_map map)
{
    sums_renumber(&candidate->recent, map);
    sums_renumber(&candidate->lasting, map);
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
