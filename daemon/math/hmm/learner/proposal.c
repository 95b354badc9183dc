#include "daemon/math/hmm/learner/proposal.h"

#include <math.h>

#include "common/base/bounds.h"

enum { COUNTS_PER_STEP = 16384 };
// A rival's recent sums are worth this many symbols, so that its first steps are long.
static const double FIRST_MASS = 512;
static const double BIAS = 0.9; // the share of moves that is turned

// Positive, but large for only two or three of the states: near-uniform starts fail.
static double draw_weight(uint32_t states, struct rng *rng)
{
    double sharpness = MAX(states, 8) / 8.0;
    return pow(rng_uniform(rng), 3 * sharpness) + 0.02 / sharpness;
}

// Shares out again one count for each state, `step` apart: evenly without `rng`.
static void reshare(const struct proposal *proposal, double *counts, size_t step, uint32_t states,
                    struct rng *rng)
{
    if (!proposal->restarts) {
        double share = rng ? 0.01 + 0.98 * rng_uniform(rng) : 0.5;
        counts[proposal->kept * step] += counts[proposal->freed * step];
        counts[proposal->freed * step] = share * counts[proposal->split * step];
        counts[proposal->split * step] *= 1 - share;
        return;
    }
    double total = 0, drawn = 0;
    for (size_t i = 0; i < states; i++) {
        total += counts[i * step];
        drawn += counts[i * step] = rng ? draw_weight(states, rng) : 1;
    }
    for (size_t i = 0; i < states; i++)
        counts[i * step] *= total / drawn;
}

// Returns whether no symbols are left.
static bool build_emitted(const struct proposal *proposal, struct sums *sums,
                          const struct sums *source, struct rng *rng)
{
    double counts[MAX_LEARNED_STATES], scale = 1 / source->unit;
    symbol_id stop = MIN(sums_symbols(sums) + COUNTS_PER_STEP / sums->states, sums_symbols(source));
    for (symbol_id id = sums_symbols(sums); id < stop; id++) {
        const float *row = sums_row(source, id);
        for (uint32_t i = 0; i < sums->states; i++)
            counts[i] = row[i] * scale;
        reshare(proposal, counts, 1, sums->states, rng);
        sums_add_symbol(sums, id, counts);
    }
    return stop == sums_symbols(source);
}

static void build_moves(const struct proposal *proposal, struct sums *sums,
                        const struct sums *source, struct rng *rng)
{
    for (uint32_t from = 0; from < sums->states + ROW_EMITTED; from++) {
        for (uint32_t to = 0; to < sums->states; to++)
            sums_moves(sums, from)[to] = sums_moves(source, from)[to] / source->unit;
        reshare(proposal, sums_moves(sums, from), 1, sums->states, rng);
    }
    for (uint32_t to = 0; to < sums->states; to++)
        reshare(proposal, sums->moves + to, sums->stride, sums->states, rng);
}

static bool is_new(const struct proposal *proposal, uint32_t state)
{
    return proposal->restarts || state == proposal->freed || state == proposal->split;
}

// Turns most moves between new states into stays.
static void make_sticky(const struct proposal *proposal, struct sums *sums)
{
    for (uint32_t from = 0; from < sums->states; from++) {
        double *row = sums_moves(sums, from);
        for (uint32_t to = 0; to < sums->states; to++)
            if (to != from && is_new(proposal, from) && is_new(proposal, to)) {
                row[from] += BIAS * row[to];
                row[to] *= 1 - BIAS;
            }
    }
}

// Turns most of their stays into moves to the next new state. EM cannot pass from sticky states to
// cycling ones, since midway the states tell nothing.
static void make_cycling(const struct proposal *proposal, struct sums *sums)
{
    for (uint32_t from = 0; from < sums->states; from++) {
        if (!is_new(proposal, from))
            continue;
        uint32_t to = (from + 1) % sums->states;
        while (!is_new(proposal, to))
            to = (to + 1) % sums->states;
        double *row = sums_moves(sums, from);
        row[to] += BIAS * row[from];
        row[from] *= 1 - BIAS;
    }
}

bool proposal_build(const struct proposal *proposal, struct candidate *rival,
                    const struct candidate *leader, const struct emitter *emitter,
                    const struct minibatch *sample, struct rng *rng)
{
    bool has_recent = build_emitted(proposal, &rival->recent, &leader->recent, rng);
    bool has_lasting = build_emitted(proposal, &rival->lasting, &leader->lasting, NULL);
    if (!has_recent || !has_lasting)
        return false;
    build_moves(proposal, &rival->recent, &leader->recent, rng);
    build_moves(proposal, &rival->lasting, &leader->lasting, NULL);
    if (emitter->ops->propose) {
        struct rng same = {rng_next(rng)};
        emitter->ops->propose(emitter, proposal, &leader->recent, sample, same, &rival->recent);
        emitter->ops->propose(emitter, proposal, &leader->lasting, sample, same, &rival->lasting);
    }
    if (proposal->sticky)
        make_sticky(proposal, &rival->recent);
    else
        make_cycling(proposal, &rival->recent);
    sums_limit(&rival->recent, FIRST_MASS);
    return true;
}

void proposal_save(const struct proposal *proposal, struct writer *writer)
{
    write_uint(writer, proposal->restarts);
    write_uint(writer, proposal->sticky);
    write_uint(writer, proposal->kept);
    write_uint(writer, proposal->freed);
    write_uint(writer, proposal->split);
}

struct proposal proposal_load(struct reader *reader, uint32_t states)
{
    struct proposal proposal;
    proposal.restarts = read_bool(reader);
    proposal.sticky = read_bool(reader);
    proposal.kept = read_below(reader, states);
    proposal.freed = read_below(reader, states);
    proposal.split = read_below(reader, states);
    return proposal;
}
