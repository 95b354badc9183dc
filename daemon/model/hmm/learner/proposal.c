#include "hmm/learner/proposal.h"

#include <math.h>

#include "bounds.h"

struct pair {
    uint32_t first, second;
};

// Positive, and as often small as large.
static double draw_weight(struct rng *rng)
{
    double uniform = rng_uniform(rng);
    return uniform * uniform * uniform + 0.02;
}

static void deal_row(double *row, uint32_t states, double total, struct rng *rng)
{
    double drawn = 0;
    for (uint32_t i = 0; i < states; i++)
        drawn += row[i] = rng ? draw_weight(rng) : 1;
    for (uint32_t i = 0; i < states; i++)
        row[i] *= total / drawn;
}

// Deals every count out again: evenly without `rng`. `stay` of the moves go to the same state.
static void deal_sums(struct sums *sums, double stay, struct rng *rng)
{
    uint32_t states = sums->states;
    double shares[MAX_LEARNED_STATES], moved = 0;
    for (size_t at = 0; at < sums->emitted.count; at += states) {
        float *row = sums->emitted.items + at;
        double total = 0;
        for (uint32_t i = 0; i < states; i++)
            total += row[i];
        deal_row(shares, states, total, rng);
        for (uint32_t i = 0; i < states; i++)
            row[i] = (float)shares[i];
    }
    sums_retotal(sums);
    for (size_t at = 0; at < (size_t)states * sums->stride; at++)
        moved += sums->moves[at];
    for (uint32_t i = 0; i < states; i++) {
        deal_row(sums_moves(sums, i), states, (1 - stay) * moved / states, rng);
        sums_moves(sums, i)[i] += stay * moved / states;
    }
    for (uint32_t extra = ROW_STARTS; extra <= ROW_ENDS; extra++) {
        double *row = sums_extra(sums, extra), total = 0;
        for (uint32_t i = 0; i < states; i++)
            total += row[i];
        deal_row(row, states, total, NULL);
    }
}

static struct candidate *upset_copy(const struct candidate *leader)
{
    struct candidate *rival = candidate_copy(leader);
    rival->age = 0;
    sums_limit(&rival->recent, 512);
    return rival;
}

struct candidate *propose_restart(const struct candidate *leader, struct rng *rng)
{
    struct candidate *rival = upset_copy(leader);
    deal_sums(&rival->recent, rng_below(rng, 2) ? 0.9 : 0, rng);
    deal_sums(&rival->lasting, 0, NULL);
    return rival;
}

// One column's part in the chi-squared statistic between two rows with these totals.
static double disagreement(double a, double b, double total_a, double total_b)
{
    double gap = a * total_b - b * total_a, spread = (a + b) * total_a * total_b;
    return spread > 0 ? gap * gap / spread : 0;
}

// For each distinct symbol of a sample, how many of the sums' symbols it stands for.
static void weigh_sample(const struct sums *sums, const struct batch *sample, double *weights)
{
    memset(weights, 0, sample->distinct * sizeof *weights);
    for (uint32_t t = 0; t < sample->length; t++)
        weights[sample->index[t]] += sums_mass(sums) * sums->unit / sample->length;
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *row = sums_row(sums, sample->symbols[k]);
        double total = 0;
        for (uint32_t i = 0; row && i < sums->states; i++)
            total += row[i];
        weights[k] = total > 0 ? weights[k] / total : 0;
    }
}

// About twice the log likelihood that is lost by merging the pair.
static double merge_cost(const struct sums *sums, struct pair pair, const struct batch *sample,
                         const double *weights)
{
    const double *totals = sums_extra(sums, ROW_EMITTED);
    double total_a = totals[pair.first], total_b = totals[pair.second], cost = 0;
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *row = sums_row(sums, sample->symbols[k]);
        if (row)
            cost += weights[k] * disagreement(row[pair.first], row[pair.second], total_a, total_b);
    }
    for (uint32_t i = 0; i < sums->states; i++)
        cost += 1 * disagreement(sums_moves(sums, pair.first)[i], sums_moves(sums, pair.second)[i],
                                 total_a, total_b);
    return cost;
}

// A cheap pair, but not always the cheapest.
static struct pair choose_merge(const struct sums *sums, const struct batch *sample,
                                struct rng *rng)
{
    double weights[MAX_BATCH], least = INFINITY;
    weigh_sample(sums, sample, weights);
    struct pair chosen = {0, 1};
    for (uint32_t i = 0; i < sums->states; i++)
        for (uint32_t j = i + 1; j < sums->states; j++) {
            double cost =
                merge_cost(sums, (struct pair){i, j}, sample, weights) * (0.3 + rng_uniform(rng));
            if (cost < least) {
                least = cost;
                chosen = (struct pair){i, j};
            }
        }
    return chosen;
}

// Any state but `spared`, and the busier the likelier.
static uint32_t choose_split(const struct sums *sums, uint32_t spared, struct rng *rng)
{
    uint32_t chosen = spared ? 0 : 1;
    double passed = 0;
    for (uint32_t i = 0; i < sums->states; i++) {
        double weight = i == spared ? 0 : pow(sums_extra(sums, ROW_EMITTED)[i], 2);
        passed += weight;
        if (rng_uniform(rng) * passed < weight)
            chosen = i;
    }
    return chosen;
}

static double draw_share(struct rng *rng)
{
    return rng ? 0.5 + 0.9 * (rng_uniform(rng) - 0.5) : 0.5;
}

// The freed state's count goes to `kept`, and then it takes a share of the split state's.
struct surgery {
    uint32_t kept, freed, split;
};

static void move_counts(double *counts, size_t step, struct surgery surgery, double share)
{
    counts[surgery.kept * step] += counts[surgery.freed * step];
    counts[surgery.freed * step] = share * counts[surgery.split * step];
    counts[surgery.split * step] *= 1 - share;
}

// Splits evenly without `rng`. `stay` of the moves between the halves are turned into stays.
static void operate(struct sums *sums, struct surgery surgery, double stay, struct rng *rng)
{
    for (size_t at = 0; at < sums->emitted.count; at += sums->states) {
        float *row = sums->emitted.items + at, share = (float)draw_share(rng);
        row[surgery.kept] += row[surgery.freed];
        row[surgery.freed] = share * row[surgery.split];
        row[surgery.split] *= 1 - share;
    }
    sums_retotal(sums);
    for (uint32_t from = 0; from < sums->states + ROW_EMITTED; from++)
        move_counts(sums_moves(sums, from), 1, surgery, draw_share(rng));
    for (uint32_t to = 0; to < sums->states; to++)
        move_counts(sums->moves + to, sums->stride, surgery, draw_share(rng));
    for (int half = 0; half < 2; half++) {
        uint32_t from = half ? surgery.split : surgery.freed;
        uint32_t to = half ? surgery.freed : surgery.split;
        sums_moves(sums, from)[from] += stay * sums_moves(sums, from)[to];
        sums_moves(sums, from)[to] *= 1 - stay;
    }
}

struct candidate *propose_split(const struct candidate *leader, const struct batch *sample,
                                struct rng *rng)
{
    struct pair pair = choose_merge(&leader->lasting, sample, rng);
    struct surgery surgery = {pair.first, pair.second,
                              choose_split(&leader->lasting, pair.second, rng)};
    struct candidate *rival = upset_copy(leader);
    operate(&rival->recent, surgery, rng_uniform(rng) < .7 ? 0.9 : 0, rng);
    operate(&rival->lasting, surgery, 0, NULL);
    return rival;
}

// overlaps[i * states + j] is the Bhattacharyya coefficient between the joint probabilities of
// the leader's state i and of the rival's state j with the symbols, up to a factor.
static double *measure_overlaps(const struct sums *leader, const struct sums *rival,
                                const struct batch *sample)
{
    uint32_t states = leader->states;
    double weights[MAX_BATCH], *overlaps = mem_new((size_t)states * states, sizeof *overlaps);
    weigh_sample(leader, sample, weights);
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *old = sums_row(leader, sample->symbols[k]);
        const float *new = sums_row(rival, sample->symbols[k]);
        for (uint32_t i = 0; old && new &&i < states; i++)
            for (uint32_t j = 0; j < states; j++)
                overlaps[i * states + j] += weights[k] * sqrt((double)old[i] * new[j]);
    }
    for (uint32_t i = 0; i < states; i++)
        for (uint32_t j = 0; j < states; j++)
            overlaps[i * states + j] /=
                sqrt(sums_extra(leader, ROW_EMITTED)[i] * sums_extra(rival, ROW_EMITTED)[j]) + 1;
    return overlaps;
}

void proposal_take_names(struct candidate *rival, const struct candidate *leader,
                         const struct batch *sample)
{
    uint32_t states = leader->lasting.states, sources[MAX_LEARNED_STATES];
    double *overlaps = measure_overlaps(&leader->lasting, &rival->lasting, sample);
    for (uint32_t matched = 0; matched < states; matched++) {
        uint32_t best = 0;
        for (uint32_t at = 0; at < states * states; at++)
            best = overlaps[at] > overlaps[best] ? at : best;
        uint32_t name = best / states;
        sources[name] = best % states;
        for (uint32_t i = 0; i < states; i++)
            overlaps[name * states + i] = overlaps[i * states + sources[name]] = -1;
    }
    free(overlaps);
    sums_permute(&rival->recent, sources);
    sums_permute(&rival->lasting, sources);
}
