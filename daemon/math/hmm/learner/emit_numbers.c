// Emissions of numbers, from their moments. Nothing here depends on their scale.
#include <math.h>

#include "common/base/bounds.h"
#include "daemon/math/hmm/learner/emitter.h"

// The moments of a rival's new states are worth this many numbers, so its first step is long.
static const double FIRST_WEIGHT = 4;
// A number this many standard deviations from every state may have a state proposed for it.
static const double UNEXPLAINED = 4;

// A distribution for each column of each state.
struct mixture {
    size_t states, width;
    struct distribution *cells;
};

static struct moment estimate_moment(const struct estimate *estimate, size_t at)
{
    const struct sums *recent = estimate->recent, *lasting = estimate->lasting;
    return moment_sum(
        moment_scaled(sums_moment(recent, at), estimate->recent_weight * recent->unit),
        moment_scaled(sums_moment(lasting, at), estimate->lasting_weight * lasting->unit));
}

static struct mixture mixture_of(const struct estimate *estimate)
{
    const struct emitter *emitter = estimate->emitter;
    struct mixture mixture = {estimate->lasting->states, emitter_width(emitter), NULL};
    mixture.cells = mem_new(mixture.states * mixture.width, sizeof *mixture.cells);
    for (size_t d = 0; d < mixture.width; d++) {
        struct moment moments[MAX_LEARNED_STATES] = {0};
        for (size_t i = 0; i < mixture.states; i++)
            moments[i] = estimate_moment(estimate, i * mixture.width + d);
        double least = resolution_variance(emitter->resolutions.items[d]);
        struct distribution typical = moments_typical(moments, mixture.states, least);
        for (size_t i = 0; i < mixture.states; i++) {
            double seen = sums_moment(estimate->lasting, i * mixture.width + d).weight;
            double wide = MAX(unsettled_variance(typical, seen), least);
            mixture.cells[i * mixture.width + d] =
                moments[i].weight > 0 ? moment_distribution(moments[i], wide) : typical;
        }
    }
    return mixture;
}

static struct mixture mixture_of_sums(const struct emitter *emitter, const struct sums *sums)
{
    return mixture_of(
        &(struct estimate){sums, sums, .lasting_weight = 1 / sums->unit, .emitter = emitter});
}

static void mixture_fill(struct mixture mixture, const struct family *family,
                         struct hmm_table *table)
{
    hmm_table_use_numbers(table, family, (uint32_t)mixture.width);
    for (size_t at = 0; at < mixture.states * mixture.width; at++)
        table->distributions[at] = family->nearest(mixture.cells[at]);
}

static void tabulate(const struct estimate *estimate, struct hmm_table *table)
{
    struct mixture mixture = mixture_of(estimate);
    mixture_fill(mixture, estimate->emitter->family, table);
    free(mixture.cells);
}

// The square of the most standard deviations by which a number of the vector is off.
static double distance(struct mixture mixture, size_t state, const double *x)
{
    double most = 0;
    for (size_t d = 0; d < mixture.width; d++) {
        struct distribution cell = mixture.cells[state * mixture.width + d];
        double square = (x[d] - cell.mean) * (x[d] - cell.mean) / cell.variance;
        most = square > most ? square : most; // which passes over NaN
    }
    return most;
}

// Finds the nearest state, or any within `enough`, and returns its distance. It tries `*state`
// first.
static double find_near(struct mixture mixture, const double *x, double enough, size_t *state)
{
    double least = distance(mixture, *state, x);
    for (size_t i = 0; i < mixture.states && least > enough; i++) {
        double own = distance(mixture, i, x);
        *state = own < least ? i : *state;
        least = MIN(own, least);
    }
    return least;
}

static void clamp_outliers(struct mixture mixture, double_array numbers)
{
    const double reach = OUTLIER_DEVIATIONS * OUTLIER_DEVIATIONS;
    size_t state = 0;
    for (double *x = numbers.items; x < numbers.items + numbers.count; x += mixture.width) {
        if (find_near(mixture, x, reach, &state) <= reach)
            continue;
        for (size_t d = 0; d < mixture.width; d++)
            if (!isnan(x[d]))
                x[d] = distribution_clamp(mixture.cells[state * mixture.width + d], x[d]);
    }
}

static struct evidence lay_out(const struct estimate *estimate, const struct minibatch *batch,
                               struct layout *layout)
{
    const struct sums *sums = estimate->lasting;
    struct mixture mixture = mixture_of(estimate);
    struct hmm_table table = {.chain = &(struct hmm){sums->states, .stride = sums->stride}};
    mixture_fill(mixture, estimate->emitter->family, &table);
    free(layout->densities);
    layout->densities = hmm_densities(&table, table.width);
    layout->numbers.count = 0;
    ARRAY_APPEND(layout->numbers, batch->numbers.items, batch->numbers.count);
    if (sums->moments.count)
        clamp_outliers(mixture, layout->numbers);
    free(table.distributions);
    free(mixture.cells);
    return (struct evidence){layout->numbers.items, .length = batch->length,
                             .densities = layout->densities};
}

// Two states as one. What the lighter has far from the other counts as outliers.
static struct moment merged(struct moment a, struct moment b, double least)
{
    const struct moment heavy = a.weight < b.weight ? b : a, light = a.weight < b.weight ? a : b;
    struct distribution usual = moment_distribution(heavy, least);
    struct distribution rare = moment_distribution(light, 0);
    rare.mean = distribution_clamp(usual, rare.mean);
    rare.variance = MIN(rare.variance, OUTLIER_DEVIATIONS * OUTLIER_DEVIATIONS * usual.variance);
    return moment_sum(heavy, moment_of(rare, light.weight));
}

// Twice the negative log likelihood, but for a constant.
static double deviance(struct moment moment, double least)
{
    return moment.weight * log(moment_distribution(moment, least).variance);
}

static void compare(const struct emitter *emitter, const struct sums *sums,
                    const struct minibatch *sample, double *disagreements)
{
    (void)sample;
    size_t states = sums->states, width = emitter_width(emitter);
    for (size_t d = 0; d < width; d++) {
        double least = resolution_variance(emitter->resolutions.items[d]);
        for (size_t i = 0; i < states; i++)
            for (size_t j = i + 1; j < states; j++) {
                struct moment a = sums_moment(sums, i * width + d);
                struct moment b = sums_moment(sums, j * width + d);
                double loss =
                    deviance(merged(a, b, least), least) - deviance(a, least) - deviance(b, least);
                disagreements[i * states + j] += MAX(loss, 0);
            }
    }
}

static double log_overlap(struct distribution a, struct distribution b)
{
    double spread = a.variance + b.variance, gap = a.mean - b.mean;
    return log(2 * sqrt(a.variance) * sqrt(b.variance) / spread) / 2 - gap * gap / (4 * spread);
}

static void overlap(const struct emitter *emitter, const struct sums *leader,
                    const struct sums *rival, const struct minibatch *sample, double *overlaps)
{
    (void)sample;
    struct mixture old = mixture_of_sums(emitter, leader), new = mixture_of_sums(emitter, rival);
    for (size_t i = 0; i < old.states; i++)
        for (size_t j = 0; j < old.states; j++) {
            double logs = 0;
            for (size_t d = 0; d < old.width; d++)
                logs += log_overlap(old.cells[i * old.width + d], new.cells[j * old.width + d]);
            overlaps[i * old.states + j] = exp(logs);
        }
    free(old.cells);
    free(new.cells);
}

// Within the limits that keep squares from overflowing.
static struct distribution bounded(struct distribution distribution)
{
    return family_for(EMISSION_GAUSSIAN)->nearest(distribution);
}

static double draw_gaussian(struct distribution distribution, struct rng *rng)
{
    return family_for(EMISSION_GAUSSIAN)->draw(distribution, 1, rng);
}

// Each state gets its own slice of a column's range, in a random order.
static void restart(struct mixture old, struct rng *rng, struct sums *sums)
{
    for (size_t d = 0; d < old.width; d++) {
        struct moment all = {0};
        for (size_t i = 0; i < old.states; i++)
            all = moment_sum(all, moment_of(old.cells[i * old.width + d],
                                            sums->moments.items[i * old.width + d].weight));
        struct distribution whole = moment_distribution(all, LEAST_VARIANCE);
        struct moment *column = sums->moments.items + d;
        for (size_t i = 0; i < old.states; i++) {
            double place = 2 * ((double)i + rng_uniform(rng)) / (double)old.states - 1;
            struct distribution slice = {whole.mean + place * sqrt(3 * whole.variance),
                                         whole.variance / (double)old.states};
            size_t other = rng_below(rng, (uint32_t)i + 1);
            column[i * old.width] = column[other * old.width];
            column[other * old.width] = moment_of(bounded(slice), FIRST_WEIGHT);
        }
    }
}

// The vector of the sample that is furthest from every state, if it is far.
static const double *find_unexplained(struct mixture mixture, const struct minibatch *sample)
{
    const double *worst = NULL;
    double most = UNEXPLAINED * UNEXPLAINED;
    for (size_t at = 0, state = 0; at < sample->numbers.count; at += mixture.width) {
        double own = find_near(mixture, sample->numbers.items + at, most, &state);
        worst = own > most ? sample->numbers.items + at : worst;
        most = MAX(own, most);
    }
    return worst;
}

// The halves move apart in a random direction, or the freed state goes where none is.
static void split(const struct emitter *emitter, const struct proposal *proposal,
                  struct mixture old, const double *unexplained, struct rng *rng, struct sums *sums)
{
    for (size_t d = 0; d < old.width; d++) {
        struct moment *kept = &sums->moments.items[proposal->kept * old.width + d];
        struct moment *freed = &sums->moments.items[proposal->freed * old.width + d];
        *kept = merged(*kept, *freed, resolution_variance(emitter->resolutions.items[d]));
        struct distribution one = old.cells[proposal->split * old.width + d], other = one;
        if (unexplained) {
            other.mean = isnan(unexplained[d]) ? one.mean : unexplained[d];
        } else {
            double shift = draw_gaussian((struct distribution){0, one.variance / 2}, rng);
            double ratio = 1 + rng_uniform(rng);
            other = (struct distribution){one.mean + shift, one.variance / ratio};
            one = (struct distribution){one.mean - shift, one.variance * ratio / 2};
        }
        *freed = moment_of(bounded(other), FIRST_WEIGHT);
        sums->moments.items[proposal->split * old.width + d] =
            moment_of(bounded(one), FIRST_WEIGHT);
    }
}

static void propose(const struct emitter *emitter, const struct proposal *proposal,
                    const struct sums *source, const struct minibatch *sample, struct rng rng,
                    struct sums *sums)
{
    struct mixture old = mixture_of_sums(emitter, source);
    ARRAY_EXTEND(sums->moments, old.states * old.width);
    for (size_t at = 0; at < sums->moments.count; at++)
        sums->moments.items[at] = sums_moment(source, at);
    if (proposal->restarts)
        restart(old, &rng, sums);
    else
        split(emitter, proposal, old, rng_below(&rng, 2) ? find_unexplained(old, sample) : NULL,
              &rng, sums);
    free(old.cells);
}

// The resolution becomes as fine as the table needs.
static void adopt(struct emitter *emitter, const struct hmm_table *table, const double *visits,
                  struct sums *sums)
{
    ARRAY_EXTEND(emitter->resolutions, table->width);
    for (size_t at = 0; at < (size_t)sums->states * table->width; at++) {
        struct distribution cell = table->distributions[at];
        ARRAY_PUSH(sums->moments, moment_of(cell, MAX(visits[at / table->width], 1)));
        resolution_merge(&emitter->resolutions.items[at % table->width],
                         (struct resolution){true, cell.mean, distribution_clamp(cell, -MAX_VALUE),
                                             distribution_clamp(cell, MAX_VALUE),
                                             MIN(sqrt(12 * cell.variance), MAX_VALUE)});
    }
}

const struct emitter_ops number_emitter = {lay_out, compare, overlap, propose, tabulate, adopt};
