#include "daemon/math/hmm/hmm.h"

#include <math.h>

#include "common/base/bounds.h"
#include "daemon/math/hmm/derived.h"

_Static_assert((int)MAX_STATES <= (int)KERNEL_MAX_STRIDE, "the kernels must hold every HMM");

// How far from 1 a stored sum of probabilities may be: more than any request may bring, but not
// enough to overflow in MAX_STEPS steps.
#define SUM_SLACK 1e-4

uint32_t hmm_stride(uint32_t states)
{
    return (uint32_t)kernel_stride(states);
}

double *hmm_rows_new(uint32_t states, size_t rows)
{
    return mem_new_aligned(rows, hmm_stride(states) * sizeof(double));
}

// The transitions as a full matrix, the start and the end.
static size_t given_rows(const struct hmm *hmm)
{
    return hmm->stride + 2;
}

// The logarithms of those, the inbound matrix and its logarithms, and the unreached states.
static size_t derived_rows(const struct hmm *hmm)
{
    return given_rows(hmm) + 2 * (size_t)hmm->stride + 1;
}

struct hmm *hmm_new(uint32_t states, bool has_end)
{
    struct hmm *hmm = NEW(struct hmm);
    hmm->states = states;
    hmm->stride = hmm_stride(states);
    hmm->transition = hmm_rows_new(states, given_rows(hmm));
    hmm->start = hmm->transition + (size_t)hmm->stride * hmm->stride;
    hmm->end = has_end ? hmm->start + hmm->stride : NULL;
    hmm->derived = NEW(struct hmm_derived);
    hmm->derived->kernel = kernel_choose(hmm->stride);
    hmm->derived->widest = kernel_choose(KERNEL_MAX_STRIDE);
    hmm->derived->memory = hmm_rows_new(states, derived_rows(hmm));
    return hmm;
}

static double least_positive(const double *values, size_t count)
{
    double least = 1;
    for (size_t i = 0; i < count; i++)
        least = values[i] > 0 && values[i] < least ? values[i] : least;
    return least;
}

static void transpose(const double *matrix, size_t size, double *out)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            out[j * size + i] = matrix[i * size + j];
}

void hmm_seal(struct hmm *hmm)
{
    struct hmm_derived *derived = hmm->derived;
    size_t stride = hmm->stride, cells = stride * stride, rows = given_rows(hmm);
    double *logs = derived->memory, *inbound = logs + rows * stride;
    double *log_inbound = inbound + cells, *unreached = log_inbound + cells;

    derived->kernel->log((struct evidence){hmm->transition, rows, NULL, rows, NULL}, stride, logs);
    transpose(hmm->transition, stride, inbound);
    transpose(logs, stride, log_inbound);
    for (size_t j = 0; j < stride; j++)
        unreached[j] = row_sum(inbound + j * stride, stride) == 0;
    derived->log_end = hmm->end ? logs + cells + stride : NULL;
    derived->chain = (struct kernel_chain){
        .states = hmm->states,
        .stride = stride,
        .start = hmm->start,
        .log_start = logs + cells,
        .transition = hmm->transition,
        .log_transition = logs,
        .inbound = inbound,
        .log_inbound = log_inbound,
        .unreached = unreached,
        .least_start = least_positive(hmm->start, stride),
        .least_transition = least_positive(hmm->transition, cells),
    };
}

static void copy_parameters(struct hmm *to, const struct hmm *from)
{
    memcpy(to->transition, from->transition, given_rows(from) * from->stride * sizeof(double));
    hmm_seal(to);
}

struct hmm *hmm_copy(const struct hmm *hmm)
{
    struct hmm *copy = hmm_new(hmm->states, hmm->end);
    copy_parameters(copy, hmm);
    return copy;
}

void hmm_free(struct hmm *hmm)
{
    if (!hmm)
        return;
    free(hmm->derived->memory);
    free(hmm->derived);
    free(hmm->transition);
    free(hmm);
}

size_t hmm_bytes(const struct hmm *hmm)
{
    return sizeof *hmm + sizeof *hmm->derived +
           (given_rows(hmm) + derived_rows(hmm)) * hmm->stride * sizeof(double);
}

struct hmm_table *hmm_table_new(uint32_t states, uint32_t symbols, bool has_end)
{
    struct hmm_table *table = NEW(struct hmm_table);
    table->chain = hmm_new(states, has_end);
    table->symbols = symbols;
    table->emission = hmm_rows_new(states, (size_t)symbols + 1);
    return table;
}

static size_t distribution_count(const struct hmm_table *table)
{
    return (size_t)table->chain->states * table->width;
}

void hmm_table_use_numbers(struct hmm_table *table, const struct family *family, uint32_t width)
{
    table->family = family;
    table->width = width;
    table->distributions = mem_new(distribution_count(table), sizeof *table->distributions);
}

struct densities *hmm_densities(const struct hmm_table *table, uint32_t width)
{
    size_t states = table->chain->states, stride = table->chain->stride;
    size_t cells = (1 + (size_t)width * DENSITY_TERMS) * stride;
    struct densities *densities = mem_new_aligned(1, sizeof *densities + cells * sizeof(double));
    densities->width = width;
    for (size_t i = states; i < stride; i++)
        densities->terms[i] = -INFINITY;
    if (width != table->width)
        return densities;
    densities->log_base = table->family->log_base;
    for (size_t i = 0; i < states; i++)
        for (size_t d = 0; d < width; d++) {
            double terms[DENSITY_TERMS];
            table->family->terms(table->distributions[i * width + d], terms);
            for (size_t k = 0; k < DENSITY_TERMS; k++)
                densities->terms[(1 + d * DENSITY_TERMS + k) * stride + i] = terms[k];
        }
    return densities;
}

static size_t emission_bytes(const struct hmm_table *table)
{
    return ((size_t)table->symbols + 1) * table->chain->stride * sizeof(double);
}

struct hmm_table *hmm_table_copy(const struct hmm_table *table)
{
    struct hmm_table *copy = hmm_table_new(table->chain->states, table->symbols, table->chain->end);
    copy_parameters(copy->chain, table->chain);
    memcpy(copy->emission, table->emission, emission_bytes(table));
    if (!table->family)
        return copy;
    hmm_table_use_numbers(copy, table->family, table->width);
    mem_move(copy->distributions, table->distributions,
             distribution_count(table) * sizeof *table->distributions);
    return copy;
}

struct hmm_table *hmm_table_permuted(const struct hmm_table *table, const uint32_t *order)
{
    struct hmm_table *copy = hmm_table_copy(table);
    const struct hmm *chain = table->chain;
    size_t stride = chain->stride, width = table->width;
    for (size_t i = 0; i < chain->states; i++) {
        for (size_t row = 0; row < given_rows(chain); row++) {
            size_t source = row < chain->states ? order[row] : row;
            copy->chain->transition[row * stride + i] =
                chain->transition[source * stride + order[i]];
        }
        for (size_t row = 0; row <= table->symbols; row++)
            copy->emission[row * stride + i] = table->emission[row * stride + order[i]];
        for (size_t d = 0; d < width; d++)
            copy->distributions[i * width + d] = table->distributions[order[i] * width + d];
    }
    hmm_seal(copy->chain);
    return copy;
}

void hmm_table_free(struct hmm_table *table)
{
    if (!table)
        return;
    hmm_free(table->chain);
    free(table->emission);
    free(table->distributions);
    free(table);
}

size_t hmm_table_bytes(const struct hmm_table *table)
{
    return sizeof *table + hmm_bytes(table->chain) + emission_bytes(table) +
           distribution_count(table) * sizeof *table->distributions;
}

static void write_rows(struct writer *writer, const struct hmm *hmm, const double *rows,
                       size_t count)
{
    for (size_t row = 0; row < count; row++)
        write_doubles(writer, rows + row * hmm->stride, hmm->states);
}

void hmm_table_save(const struct hmm_table *table, struct writer *writer)
{
    const struct hmm *hmm = table->chain;
    write_uint(writer, hmm->states);
    write_uint(writer, hmm->end != NULL);
    write_uint(writer, table->symbols);
    write_rows(writer, hmm, hmm->start, 1);
    write_rows(writer, hmm, hmm->transition, hmm->states);
    write_rows(writer, hmm, hmm->end, hmm->end != NULL);
    write_rows(writer, hmm, table->emission, (size_t)table->symbols + 1);
}

static void read_rows(struct reader *reader, const struct hmm *hmm, double *rows, size_t count)
{
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < hmm->states; i++) {
            double p = read_double(reader);
            reader_require(reader, p >= 0 && p <= 1 + SUM_SLACK);
            rows[row * hmm->stride + i] = p;
        }
}

static bool chain_is_proper(const struct hmm *hmm)
{
    for (size_t i = 0; i < hmm->states; i++) {
        double sum = row_sum(hmm->transition + i * hmm->stride, hmm->states);
        if (fabs(sum + (hmm->end ? hmm->end[i] : 0) - 1) > SUM_SLACK)
            return false;
    }
    return fabs(row_sum(hmm->start, hmm->states) - 1) <= SUM_SLACK;
}

struct hmm_table *hmm_table_load(struct reader *reader)
{
    uint32_t states = read_below(reader, MAX_STATES + 1);
    bool has_end = read_bool(reader);
    uint32_t symbols = read_below(reader, SYMBOL_MISSING);
    size_t doubles = ((size_t)symbols + states + 2) * states;
    if (!reader_require(reader, states > 0 && doubles <= reader->rest.size / sizeof(double)))
        return NULL;

    struct hmm_table *table = hmm_table_new(states, symbols, has_end);
    struct hmm *hmm = table->chain;
    read_rows(reader, hmm, hmm->start, 1);
    read_rows(reader, hmm, hmm->transition, states);
    read_rows(reader, hmm, hmm->end, has_end);
    read_rows(reader, hmm, table->emission, (size_t)symbols + 1);
    if (!reader_require(reader, chain_is_proper(hmm))) {
        hmm_table_free(table);
        return NULL;
    }
    hmm_seal(hmm);
    return table;
}

void hmm_table_save_numbers(const struct hmm_table *table, struct writer *writer)
{
    write_uint(writer, table->family->emission);
    write_uint(writer, table->width);
    for (size_t k = 0; k < distribution_count(table); k++) {
        write_double(writer, table->distributions[k].mean);
        write_double(writer, table->distributions[k].variance);
    }
}

void hmm_table_load_numbers(struct hmm_table *table, struct reader *reader)
{
    const struct family *family = family_for(read_below(reader, EMISSION_COUNT));
    size_t width = read_count(reader, table->chain->states * sizeof *table->distributions);
    if (!reader_require(reader, table->symbols == 0 && width > 0 && width <= MAX_WIDTH))
        return;
    hmm_table_use_numbers(table, family, (uint32_t)width);
    for (size_t k = 0; k < distribution_count(table); k++) {
        double mean = read_double(reader), variance = read_double(reader);
        table->distributions[k] = family->nearest((struct distribution){mean, variance});
    }
}
