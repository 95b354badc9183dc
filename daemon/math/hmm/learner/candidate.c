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
double setting_full_memory(struct setting setting)
{
    return sqrt(8.0 * MAX(setting.states, 8)) * (165 + 22 * sqrt(MIN(setting.symbols, 1024)));
}

// States that seldom stay are hard to tell apart and need many steps, so they begin with less.
static double recent_memory(struct setting setting)
{
    double share = MIN(0.4 + 0.6 * setting.stay + (double)setting.leader_age / 1.5e6, 1);
    return MIN(share * setting_full_memory(setting), (double)MAX(setting.evidence, 1));
}

// A third of the age, within bounds that suit the alphabet. Replays never pass for more evidence.
static double lasting_memory(const struct candidate *candidate, struct setting setting)
{
    double least = MAX(setting_full_memory(setting), 4.0 * setting.symbols);
    double memory = MIN(MAX((double)candidate->age / 3, least), 128 * least);
    return MIN(memory, (double)MAX(setting.evidence, 1));
}

struct estimate candidate_answer(const struct candidate *candidate, struct setting setting)
{
    return (struct estimate){
        .recent = &candidate->recent,
        .lasting = &candidate->lasting,
        .lasting_weight = 1 / candidate->lasting.unit,
        .move_prior = PRIOR_COUNT / setting.states,
        .symbol_prior = PRIOR_COUNT / setting.states,
        .symbols = MAX(setting.symbols, 1),
    };
}

// The recent sums, with a share of the answer for what they have not seen, and a share of uniform
// noise, without which a probability near 0 would take too long to grow again. Both shares rise as
// the recent counts get sparser, and the first also where a state may be absent for long.
static struct estimate working_estimate(const struct candidate *candidate, struct setting setting)
{
    struct estimate estimate = candidate_answer(candidate, setting);
    double sparsity = MIN(setting.symbols / setting_full_memory(setting), 1);
    double share = (0.01 + 0.04 * setting.stay + MIN(0.3 * sparsity, 0.05)) /
                   (sums_mass(&candidate->lasting) + 1);
    double noise = (0.0002 + 0.04 * sparsity) / setting.states;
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
    struct findings findings = desk_expect(desk, &estimate, batch);
    candidate->age += batch->length;
    sums_add(&candidate->recent, findings, recent_memory(setting));
    sums_add(&candidate->lasting, findings, lasting_memory(candidate, setting));
    return findings.log_prob;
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
