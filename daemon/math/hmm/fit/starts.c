#include "daemon/math/hmm/fit/starts.h"

#include <math.h>

#include "daemon/math/hmm/derived.h"
#include "daemon/math/hmm/moments.h"

// A sample has about this many multiplications in a forward pass, in this many windows.
enum { SAMPLE_WORK = 8 << 20, WORK_PER_SYMBOL = 64, LEAST_SAMPLE = 8192, WINDOWS = 16 };
// Steps in the first round of halving: within a group of starts, and among the groups' best.
enum { GROUP_STEPS = 8, FINAL_STEPS = 64 };
// Of the positions from which the means of numbers are chosen.
enum { SEED_POINTS = 1024 };

// Sequences that own their memory.
struct sample {
    id_array symbols;
    double_array numbers;
    ARRAY(size_t) ends;
};

static void sample_add(struct sample *sample, struct sequences all, size_t width, size_t from,
                       size_t length)
{
    if (width) {
        ARRAY_APPEND(sample->numbers, all.numbers + from * width, length * width);
    } else {
        ARRAY_RESERVE(sample->symbols, length);
        sequences_read(all, from, length, sample->symbols.items + sample->symbols.count);
        sample->symbols.count += length;
    }
    size_t end = width ? sample->numbers.count / width : sample->symbols.count;
    ARRAY_PUSH(sample->ends, end);
}

// Evenly spaced windows, each cut where its sequences end; or all, if that is not much more.
static struct sequences sample_take(struct sample *sample, const struct hmm_table *like,
                                    struct sequences all)
{
    size_t states = like->chain->states, total = sequences_length(all);
    size_t window = MAX(SAMPLE_WORK / (states * states + WORK_PER_SYMBOL), LEAST_SAMPLE) / WINDOWS;
    if (total <= window * WINDOWS)
        return all;
    for (size_t k = 0, number = 0; k < WINDOWS; k++) {
        size_t at = total / WINDOWS * k, stop = at + window;
        for (size_t length; at < stop; at += length) {
            while (all.ends[number] <= at)
                number++;
            length = MIN(all.ends[number], stop) - at;
            sample_add(sample, all, like->width, at, length);
        }
    }
    return (struct sequences){sample->symbols.items, sample->ends.items,  sample->ends.count,
                              sample->numbers.items, all.least_variances, NULL};
}

static size_t draw_position(size_t length, struct rng *rng)
{
    return (size_t)(rng_uniform(rng) * (double)length);
}

// From 2 up to a state's share of a sequence, with each order of magnitude as likely.
static double draw_stay(struct sequences sequences, size_t states, struct rng *rng)
{
    double longest = (double)sequences_length(sequences) / (double)(sequences.count * states);
    return 2 * pow(MAX(longest / 8, 1), rng_uniform(rng));
}

// With a `stay` of 0, the states have random moves instead of lasting so many steps.
static void draw_chain(struct hmm *chain, double stay, struct rng *rng)
{
    for (size_t i = 0; i < chain->states; i++) {
        double *row = chain->transition + i * chain->stride;
        for (size_t j = 0; j < chain->states; j++)
            row[j] = stay > 0 ? 1 : pow(rng_uniform(rng), 3) + 0.02;
        if (stay > 0)
            row[i] = (stay - 1) * MAX(chain->states - 1, 1);
        row_normalise(row, chain->states);
        chain->start[i] = 1.0 / chain->states;
    }
}

// Adds `weight` for each symbol of a stretch to its row of a column of the table.
static void add_symbols(struct hmm_table *table, double *column, size_t stride,
                        struct sequences sequences, size_t from, size_t to, double weight)
{
    symbol_id symbols[KERNEL_BLOCK];
    for (size_t length; from < to; from += length) {
        length = MIN(to - from, COUNT_OF(symbols));
        sequences_read(sequences, from, length, symbols);
        for (size_t t = 0; t < length; t++)
            if (symbols[t] < table->symbols)
                column[symbols[t] * stride] += weight;
    }
}

// Mixes `weight` of the symbols' overall frequencies into every state.
static void smooth_symbols(struct hmm_table *table, struct sequences sequences, double weight)
{
    size_t stride = table->chain->stride, length = sequences_length(sequences);
    double *counts = mem_new(table->symbols, sizeof *counts);
    add_symbols(table, counts, 1, sequences, 0, length, 1);
    for (size_t i = 0; i < table->chain->states; i++) {
        double sum = 0, *column = table->emission + i;
        for (size_t k = 0; k < table->symbols; k++)
            sum += column[k * stride] += weight * counts[k] / (double)length;
        for (size_t k = 0; sum > 0 && k < table->symbols; k++)
            column[k * stride] /= sum;
    }
    free(counts);
}

// Each state begins like a random stretch of the input, as long as it is to stay.
static void draw_symbols(struct hmm_table *table, struct sequences sequences, double stay,
                         struct rng *rng)
{
    size_t total = sequences_length(sequences), length = MIN((size_t)MAX(stay, 3), total);
    for (size_t i = 0; i < table->chain->states; i++) {
        size_t from = draw_position(total - length + 1, rng);
        add_symbols(table, table->emission + i, table->chain->stride, sequences, from,
                    from + length, 1 / (double)length);
    }
    smooth_symbols(table, sequences, 0.5);
}

// Positions of the sample, and how far each is from the nearest mean so far.
struct seeding {
    size_t width;
    const double *points[SEED_POINTS];
    double distances[SEED_POINTS];
    struct distribution *columns;
};

static void seeding_add(struct seeding *seeding, const struct distribution *state)
{
    for (size_t k = 0; k < SEED_POINTS; k++) {
        double distance = 0;
        for (size_t d = 0; d < seeding->width; d++) {
            double gap = seeding->points[k][d] - state[d].mean;
            distance += isnan(gap) ? 0 : gap * gap / seeding->columns[d].variance;
        }
        seeding->distances[k] = MIN(seeding->distances[k], distance);
    }
}

static const double *seeding_draw(const struct seeding *seeding, struct rng *rng)
{
    double point = rng_uniform(rng) * row_sum(seeding->distances, SEED_POINTS);
    size_t k = 0;
    while (k + 1 < SEED_POINTS && (point -= seeding->distances[k]) >= 0)
        k++;
    return seeding->points[k];
}

static struct distribution column_of(struct sequences sequences, size_t width, size_t column)
{
    struct moment all = {0};
    for (size_t t = 0, length = sequences_length(sequences); t < length; t++)
        if (!isnan(sequences.numbers[t * width + column]))
            all = moment_sum(all, (struct moment){1, sequences.numbers[t * width + column], 0});
    return moment_distribution(all, sequences.least_variances[column]);
}

// The means are vectors of the input, each likelier the further it is from those before (k-means++,
// of Arthur and Vassilvitskii, 2007). The variances are about what those means leave unexplained.
static void draw_numbers(struct hmm_table *table, struct sequences sequences,
                         struct distribution *columns, struct rng *rng)
{
    struct seeding seeding = {.width = table->width, .columns = columns};
    size_t width = table->width, cells = table->chain->states * width;
    for (size_t k = 0; k < SEED_POINTS; k++) {
        seeding.points[k] =
            sequences.numbers + draw_position(sequences_length(sequences), rng) * width;
        seeding.distances[k] = 1e6;
    }
    for (struct distribution *state = table->distributions; state < table->distributions + cells;
         state += width) {
        const double *seed = seeding_draw(&seeding, rng);
        for (size_t d = 0; d < width; d++)
            state[d].mean = isnan(seed[d]) ? columns[d].mean : seed[d];
        seeding_add(&seeding, state);
    }
    double left = row_sum(seeding.distances, SEED_POINTS) / (double)(SEED_POINTS * width);
    for (size_t at = 0; at < cells; at++) {
        double variance = columns[at % width].variance * left * (0.5 + 2 * rng_uniform(rng));
        table->distributions[at] = table->family->nearest((struct distribution){
            table->distributions[at].mean, MAX(variance, sequences.least_variances[at % width])});
    }
}

// Gives a table an `end` or takes it away, and makes every move possible.
static void start_fit_chain(struct hmm_table *table, struct sequences sequences)
{
    const struct hmm *old = table->chain;
    struct hmm *chain = hmm_new(old->states, sequences.count > 1);
    double length = (double)sequences_length(sequences), least = 0.01 / length / old->states;
    for (size_t i = 0; i < old->states; i++) {
        double *row = chain->transition + i * old->stride;
        for (size_t j = 0; j < old->states; j++)
            row[j] = old->transition[i * old->stride + j] + least;
        row_normalise(row, old->states);
        chain->start[i] = 0.99 * old->start[i] + 0.01 / old->states;
        if (!chain->end)
            continue;
        double usual = (double)sequences.count / (length + 1);
        chain->end[i] = old->end ? 0.99 * old->end[i] + 0.01 * usual : usual;
        for (size_t j = 0; j < old->states; j++)
            row[j] *= 1 - chain->end[i];
    }
    hmm_seal(chain);
    hmm_free(table->chain);
    table->chain = chain;
}

static struct hmm_table *draw_table(const struct hmm_table *like, struct sequences sample,
                                    struct distribution *columns, bool sticky, struct rng *rng)
{
    struct hmm_table *table = hmm_table_new(like->chain->states, like->symbols, false);
    double stay = sticky ? draw_stay(sample, like->chain->states, rng) : 0;
    draw_chain(table->chain, stay, rng);
    start_fit_chain(table, sample);
    if (like->family) {
        hmm_table_use_numbers(table, like->family, like->width);
        draw_numbers(table, sample, columns, rng);
    } else {
        draw_symbols(table, sample, stay, rng);
    }
    return table;
}

// Sticky starts and those with random moves are halved in separate groups, since sticky ones lead
// early whichever kind is better in the end.
static struct attempt choose_on_sample(const struct hmm_table *first, struct sequences sample,
                                       struct stopping stopping, struct rng *rng)
{
    struct distribution *columns = mem_new(first->width, sizeof *columns);
    for (size_t d = 0; d < first->width; d++)
        columns[d] = column_of(sample, first->width, d);
    struct attempt group[RANDOM_STARTS / 2], finalists[3] = {{.table = hmm_table_copy(first)}};
    start_fit_chain(finalists[0].table, sample);
    for (size_t kind = 0; kind < 2; kind++) {
        for (size_t i = 0; i < COUNT_OF(group); i++)
            group[i] = (struct attempt){.table = draw_table(first, sample, columns, kind, rng)};
        finalists[1 + kind] =
            attempts_choose(group, COUNT_OF(group), GROUP_STEPS, sample, stopping);
    }
    free(columns);
    return attempts_choose(finalists, COUNT_OF(finalists), FINAL_STEPS, sample, stopping);
}

// With a large alphabet a sample says little, so its winner must also beat `first` on the whole.
struct attempt start_search(struct hmm_table *first, struct sequences sequences,
                            struct stopping stopping, uint64_t seed)
{
    struct sample memory = {0};
    struct sequences sample = sample_take(&memory, first, sequences);
    struct attempt best = choose_on_sample(first, sample, stopping, &(struct rng){seed});
    if (!memory.ends.count) {
        hmm_table_free(first);
        return best;
    }
    ARRAY_FREE(memory.symbols);
    ARRAY_FREE(memory.numbers);
    ARRAY_FREE(memory.ends);
    struct attempt pair[2] = {{.table = first}, {.table = hmm_table_copy(best.table)}};
    attempt_free(&best);
    if (!first->family)
        smooth_symbols(pair[1].table, sequences, 0.001);
    for (size_t i = 0; i < COUNT_OF(pair); i++)
        start_fit_chain(pair[i].table, sequences);
    return attempts_choose(pair, COUNT_OF(pair), GROUP_STEPS, sequences, stopping);
}
