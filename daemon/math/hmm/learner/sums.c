#include "daemon/math/hmm/learner/sums.h"

#include <math.h>

#include "common/base/bounds.h"

// These keep the counts well within the range of a float.
static const double MAX_UNIT = 1e20, MAX_COUNT = 1e34, NEGLIGIBLE = 1e-20;

static size_t move_count(const struct sums *sums)
{
    return (size_t)(sums->states + EXTRA_ROWS) * sums->stride;
}

void sums_init(struct sums *sums, uint32_t states)
{
    *sums = (struct sums){.states = states, .stride = hmm_stride(states), .unit = 1};
    sums->moves = hmm_rows_new(states, states + EXTRA_ROWS);
}

void sums_release(struct sums *sums)
{
    free(sums->moves);
    ARRAY_FREE(sums->emitted);
    ARRAY_FREE(sums->moments);
}

static void sums_retotal(struct sums *sums)
{
    double *totals = sums_extra(sums, ROW_EMITTED);
    memset(totals, 0, sums->states * sizeof *totals);
    for (size_t at = 0; at < sums->emitted.count; at += sums->states)
        for (uint32_t i = 0; i < sums->states; i++)
            totals[i] += sums->emitted.items[at + i];
}

double sums_mass(const struct sums *sums)
{
    double mass = 0;
    for (uint32_t i = 0; i < sums->states; i++)
        mass += sums_extra(sums, ROW_EMITTED)[i];
    return mass / sums->unit;
}

double sums_stay(const struct sums *sums)
{
    double stays = 0;
    for (uint32_t i = 0; i < sums->states; i++)
        stays += sums_moves(sums, i)[i];
    return MIN(stays / sums->unit / (sums_mass(sums) + 1), 1);
}

static double rescaled(double count, double scale)
{
    return count * scale > NEGLIGIBLE ? count * scale : 0;
}

void sums_limit(struct sums *sums, double mass)
{
    sums->unit *= MAX(sums_mass(sums) / mass, 1);
    if (sums->unit <= MAX_UNIT)
        return;
    double scale = 1 / sums->unit;
    for (size_t at = 0; at < move_count(sums); at++)
        sums->moves[at] = rescaled(sums->moves[at], scale);
    for (size_t at = 0; at < sums->emitted.count; at++)
        sums->emitted.items[at] = (float)rescaled(sums->emitted.items[at], scale);
    ARRAY_EACH (moment, sums->moments) // an idle state keeps its mean and variance
        if (moment->weight > NEGLIGIBLE)
            *moment = moment_scaled(*moment, MAX(scale, NEGLIGIBLE / moment->weight));
    sums->unit = 1;
    sums_retotal(sums);
}

// The totals follow the counts as they were rounded, so that probabilities sum to 1.
inline void sums_add_symbol(struct sums *sums, symbol_id id, const double *restrict counts)
{
    ARRAY_EXTEND(sums->emitted, ((size_t)id + 1) * sums->states);
    float *restrict row = sums->emitted.items + (size_t)id * sums->states;
    double *restrict totals = sums_extra(sums, ROW_EMITTED), unit = sums->unit;
    for (size_t i = 0; i < sums->states; i++) {
        float count = (float)(row[i] + unit * counts[i]);
        totals[i] += (double)count - row[i];
        row[i] = count;
    }
}

void sums_add(struct sums *sums, struct expected_counts expected_counts, double memory)
{
    const struct minibatch *batch = expected_counts.batch;
    sums_limit(sums, MAX(memory - batch->length, memory / 8));
    for (size_t at = 0; at < (size_t)(sums->states + ROW_EMITTED) * sums->stride; at++)
        sums->moves[at] += sums->unit * expected_counts.moves[at];
    for (size_t k = 0; k < batch->distinct; k++)
        sums_add_symbol(sums, batch->symbols[k], expected_counts.emitted + k * sums->stride);
    ARRAY_EXTEND(sums->moments, expected_counts.moment_count);
    for (size_t at = 0; at < expected_counts.moment_count; at++)
        sums->moments.items[at] = moment_sum(
            sums->moments.items[at], moment_scaled(expected_counts.moments[at], sums->unit));
}

static void permute_moments(struct sums *sums, const uint32_t *sources)
{
    size_t width = sums->moments.count / sums->states;
    struct moment *old = mem_copy(sums->moments.items, sums->moments.count, sizeof *old);
    for (size_t i = 0; i < sums->states; i++)
        memcpy(sums->moments.items + i * width, old + sources[i] * width, width * sizeof *old);
    free(old);
}

void sums_permute(struct sums *sums, const uint32_t *sources)
{
    double *moves = mem_copy(sums->moves, move_count(sums), sizeof *moves);
    for (uint32_t from = 0; from < sums->states + EXTRA_ROWS; from++) {
        size_t source = from < sums->states ? sources[from] : from;
        for (uint32_t i = 0; i < sums->states; i++)
            sums_moves(sums, from)[i] = moves[source * sums->stride + sources[i]];
    }
    free(moves);
    if (sums->moments.count)
        permute_moments(sums, sources);
    float counts[MAX_LEARNED_STATES];
    for (size_t at = 0; at < sums->emitted.count; at += sums->states) {
        memcpy(counts, sums->emitted.items + at, sums->states * sizeof *counts);
        for (uint32_t i = 0; i < sums->states; i++)
            sums->emitted.items[at + i] = counts[sources[i]];
    }
}

void sums_renumber(struct sums *sums, struct symbol_map map)
{
    struct sums old = *sums;
    memset(&sums->emitted, 0, sizeof sums->emitted);
    for (symbol_id id = 0; id < sums_symbols(&old); id++) {
        if (symbol_mapped(map, id) == SYMBOL_UNKNOWN)
            continue;
        ARRAY_EXTEND(sums->emitted, ((size_t)map.to[id] + 1) * sums->states);
        memcpy(sums_row(sums, map.to[id]), sums_row(&old, id), sums->states * sizeof(float));
    }
    ARRAY_FREE(old.emitted);
    sums_retotal(sums);
}

size_t sums_bytes(const struct sums *sums)
{
    return move_count(sums) * sizeof *sums->moves + ARRAY_BYTES(sums->emitted) +
           ARRAY_BYTES(sums->moments);
}

void sums_save(const struct sums *sums, struct writer *writer)
{
    write_double(writer, sums->unit);
    write_uint(writer, sums_symbols(sums));
    ARRAY_EACH (count, sums->emitted) {
        uint32_t bits;
        memcpy(&bits, count, sizeof bits);
        write_uint(writer, bits);
    }
    for (uint32_t from = 0; from < sums->states + EXTRA_ROWS; from++)
        write_doubles(writer, sums_moves(sums, from), sums->states);
}

static bool is_count(double count)
{
    return count >= 0 && count <= MAX_COUNT;
}

static void load_emitted(struct sums *sums, struct reader *reader, uint32_t symbol_limit)
{
    size_t symbols = read_count(reader, sums->states);
    if (reader_require(reader, symbols <= symbol_limit))
        ARRAY_EXTEND(sums->emitted, symbols * sums->states);
    ARRAY_EACH (count, sums->emitted) {
        uint32_t bits = read_below(reader, UINT32_MAX);
        memcpy(count, &bits, sizeof bits);
        reader_require(reader, is_count(*count));
    }
    sums_retotal(sums);
}

void sums_load(struct sums *sums, struct reader *reader, uint32_t symbol_limit)
{
    sums->unit = read_double(reader);
    reader_require(reader, sums->unit >= 1 && sums->unit <= MAX_UNIT);
    load_emitted(sums, reader, symbol_limit);
    for (uint32_t from = 0; from < sums->states + EXTRA_ROWS; from++) {
        double *row = sums_moves(sums, from);
        for (uint32_t i = 0; i < sums->states; i++) {
            // The running totals are stored, since their rounding affects what follows.
            double count = read_double(reader);
            bool is_total = from == sums->states + ROW_EMITTED;
            reader_require(reader,
                           is_count(count) && (!is_total || fabs(count - row[i]) <= 1e-6 * row[i]));
            row[i] = count;
        }
    }
}

void sums_save_moments(const struct sums *sums, struct writer *writer)
{
    write_uint(writer, sums->moments.count > 0);
    ARRAY_EACH (moment, sums->moments)
        moment_save(*moment, writer);
}

void sums_load_moments(struct sums *sums, struct reader *reader, uint32_t width)
{
    size_t count = read_bool(reader) ? (size_t)sums->states * width : 0;
    for (size_t at = 0; at < count && !reader->failed; at++)
        ARRAY_PUSH(sums->moments, moment_load(reader));
}
