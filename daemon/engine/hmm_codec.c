#include "daemon/engine/hmm_codec.h"

#include <math.h>
#include <stdio.h>

#include "daemon/engine/arrays.h"

const struct family *hmm_family(const msgpack_object *map)
{
    for (enum emission emission = 0; emission < EMISSION_COUNT; emission++)
        if (object_get(map, family_for(emission)->means))
            return family_for(emission);
    return NULL;
}

static bool check_keys(const msgpack_object *map, const struct family *family,
                       struct status *status)
{
    const char *keys[] = {"states",
                          "start",
                          "transition",
                          "end",
                          family ? family->means : "symbols",
                          family ? family->variances : "emission"};
    size_t count = COUNT_OF(keys) - !keys[5];
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        struct span key = span_of("");
        object_span(&map->via.map.ptr[i].key, &key);
        size_t known = 0;
        while (known < count && !span_equal(key, span_of(keys[known])))
            known++;
        if (known == count)
            return FAIL(status, BAD_REQUEST,
                        "an HMM has no field %s, only states, %s%s%s, start, transition and end",
                        quote(key).text, keys[4], keys[5] ? ", " : "", keys[5] ? keys[5] : "");
    }
    return true;
}

static bool is_array(const msgpack_object *object, size_t count)
{
    return object && object->type == MSGPACK_OBJECT_ARRAY && object->via.array.size == count;
}

static bool parse_names(const msgpack_object *map, struct array_rules rules, struct vocab **names,
                        struct status *status)
{
    const msgpack_object *array = object_get(map, rules.field);
    if (!array || array->type != MSGPACK_OBJECT_ARRAY || array->via.array.size == 0)
        return FAIL(status, BAD_REQUEST, "the HMM needs `%s`, an array of names", rules.field);
    struct corpus corpus = {0};
    struct array_cache cache = {0};
    bool valid = array_to_corpus(rules, array, &cache, &corpus, status);
    array_cache_free(&cache);
    for (size_t i = 0; valid && i < corpus.ids.count; i++)
        if (corpus.ids.items[i] != i)
            valid = FAIL(status, BAD_REQUEST, "the HMM's `%s` has %s twice", rules.field,
                         quote(vocab_text(corpus.symbols, corpus.ids.items[i])).text);
    *names = corpus.symbols;
    corpus.symbols = NULL;
    corpus_free(&corpus);
    return valid;
}

// One array of probabilities, and where in the table it goes.
struct row {
    char name[192];
    size_t count, step;
    double *values;
};

static bool parse_row(const msgpack_object *array, const struct row *row, double *sum,
                      struct status *status)
{
    if (!is_array(array, row->count))
        return FAIL(status, BAD_REQUEST, "the HMM's %s must be an array of %zu numbers", row->name,
                    row->count);
    for (size_t i = 0; i < row->count; i++) {
        double *value = &row->values[i * row->step];
        if (!object_number(&array->via.array.ptr[i], value) || !(*value >= 0 && *value <= 1))
            return FAIL(status, BAD_REQUEST, "item %zu of the HMM's %s must be from 0 to 1", i,
                        row->name);
        *sum += *value;
    }
    return true;
}

static bool has_decimals(double value, double scale)
{
    return fabs(value * scale - round(value * scale)) < 1e-6;
}

// By how much rounding can have moved the sum: half of the last decimal, for each number but the
// zeros. A lone decimal is taken as exact, since 0.5 and 0.4 are far more likely a slip.
static double rounding_error(const struct row *row, double end)
{
    const double most = 0.05;
    double scale = 100, numbers = 0;
    for (size_t i = 0; i <= row->count; i++) {
        double value = i < row->count ? row->values[i * row->step] : end;
        numbers += value > 0;
        while (scale < 1e9 && !has_decimals(value, scale))
            scale *= 10;
    }
    return fmin(numbers / 2 / scale, most);
}

// `end` is NULL, or the row's last member.
static bool parse_distribution(const msgpack_object *array, const struct row *row, double *end,
                               struct status *status)
{
    double ending = end ? *end : 0, sum = ending;
    if (!parse_row(array, row, &sum, status))
        return false;
    if (fabs(sum - 1) <= SUM_TOLERANCE)
        return true;
    if (fabs(sum - 1) > rounding_error(row, ending) + SUM_TOLERANCE)
        return FAIL(status, BAD_REQUEST, "the HMM's %s%s sums to %.9g; make it sum to 1", row->name,
                    ending > 0 ? ", with its `end`," : "", sum);
    for (size_t i = 0; i < row->count; i++)
        row->values[i * row->step] /= sum;
    if (end)
        *end /= sum;
    return true;
}

static bool parse_state(const msgpack_object *map, const struct named_hmm *hmm, uint32_t state,
                        struct status *status)
{
    struct hmm *chain = hmm->table->chain;
    struct quoted name = quote(vocab_text(hmm->states, state));
    struct row to = {"", chain->states, 1, chain->transition + (size_t)state * chain->stride};
    struct row emits = {"", hmm->table->symbols, chain->stride, hmm->table->emission + state};
    snprintf(to.name, sizeof to.name, "`transition` row for state %s", name.text);
    snprintf(emits.name, sizeof emits.name, "`emission` row for state %s", name.text);
    return parse_distribution(&object_get(map, "transition")->via.array.ptr[state], &to,
                              chain->end ? chain->end + state : NULL, status) &&
           (!hmm->table->symbols ||
            parse_distribution(&object_get(map, "emission")->via.array.ptr[state], &emits, NULL,
                               status));
}

// Comes before the table is allocated, so that its size is bounded by the request's.
static bool check_matrix(const msgpack_object *map, const char *key, size_t rows, size_t columns,
                         struct status *status)
{
    const msgpack_object *matrix = object_get(map, key);
    if (!is_array(matrix, rows))
        return FAIL(status, BAD_REQUEST,
                    "the HMM needs `%s`, with a row for each of its %zu states", key, rows);
    for (size_t i = 0; i < rows; i++)
        if (!is_array(&matrix->via.array.ptr[i], columns))
            return FAIL(status, BAD_REQUEST, "row %zu of the HMM's `%s` must hold %zu numbers", i,
                        key, columns);
    return true;
}

static bool parse_table(const msgpack_object *map, struct named_hmm *hmm, struct status *status)
{
    uint32_t states = vocab_limit(hmm->states), symbols = vocab_limit(hmm->symbols);
    if (!check_matrix(map, "transition", states, states, status) ||
        (symbols && !check_matrix(map, "emission", states, symbols, status)))
        return false;
    const msgpack_object *end = object_get(map, "end");
    hmm->table = hmm_table_new(states, symbols, end && end->type != MSGPACK_OBJECT_NIL);
    struct hmm *chain = hmm->table->chain;
    double ignored = 0;
    bool valid =
        parse_distribution(object_get(map, "start"),
                           &(struct row){"`start`", states, 1, chain->start}, NULL, status) &&
        (!chain->end ||
         parse_row(end, &(struct row){"`end`", states, 1, chain->end}, &ignored, status));
    for (uint32_t state = 0; valid && state < states; state++)
        valid = parse_state(map, hmm, state, status);
    return valid;
}

// The row of one state in `means`, `variances` or `rates`, where a lone number is a row of one.
static msgpack_object_array row_of(const msgpack_object *matrix, size_t state)
{
    msgpack_object *row = &matrix->via.array.ptr[state];
    return row->type == MSGPACK_OBJECT_ARRAY ? row->via.array : (msgpack_object_array){1, row};
}

static bool check_rows(const msgpack_object *map, const char *key, size_t states, uint32_t *width,
                       double least, double most, struct status *status)
{
    const msgpack_object *matrix = object_get(map, key);
    if (!is_array(matrix, states))
        return FAIL(status, BAD_REQUEST,
                    "the HMM needs `%s`, with a row for each of its %zu states", key, states);
    *width = *width ? *width : MIN(MAX(row_of(matrix, 0).size, 1), MAX_WIDTH);
    for (size_t i = 0; i < states; i++) {
        msgpack_object_array row = row_of(matrix, i);
        bool valid = row.size == *width;
        for (size_t d = 0; valid && d < row.size; d++) {
            double x;
            valid = object_number(&row.ptr[d], &x) && x >= least && x <= most;
        }
        if (!valid)
            return FAIL(status, BAD_REQUEST,
                        "row %zu of the HMM's `%s` must hold %u number%s from %g to %g", i, key,
                        *width, *width == 1 ? "" : "s", least, most);
    }
    return true;
}

static bool parse_numbers(const msgpack_object *map, const struct family *family,
                          struct hmm_table *table, struct status *status)
{
    const char *variances = family->variances ? family->variances : family->means;
    uint32_t states = table->chain->states, width = 0;
    if (!check_rows(map, family->means, states, &width, family->least_mean, MAX_VALUE, status) ||
        (family->variances &&
         !check_rows(map, variances, states, &width, LEAST_VARIANCE, MAX_VARIANCE, status)))
        return false;
    hmm_table_use_numbers(table, family, width);
    for (size_t i = 0; i < states; i++)
        for (size_t d = 0; d < width; d++) {
            struct distribution given;
            object_number(row_of(object_get(map, family->means), i).ptr + d, &given.mean);
            object_number(row_of(object_get(map, variances), i).ptr + d, &given.variance);
            table->distributions[i * width + d] = family->nearest(given);
        }
    return true;
}

bool hmm_parse(const msgpack_object *map, enum tokens kind, struct writer *writer,
               struct status *status)
{
    const struct family *family = hmm_family(map);
    struct named_hmm hmm = {.symbols = family ? vocab_new() : NULL};
    bool valid = check_keys(map, family, status) &&
                 parse_names(map, (struct array_rules){.kind = TOKENS_SYMBOLS, .field = "states"},
                             &hmm.states, status) &&
                 states_check(hmm.states, hmm.states, status) &&
                 (family || parse_names(map, (struct array_rules){.kind = kind, .field = "symbols"},
                                        &hmm.symbols, status)) &&
                 parse_table(map, &hmm, status) &&
                 (!family || parse_numbers(map, family, hmm.table, status));
    if (valid)
        named_hmm_save(&hmm, writer);
    named_hmm_free(&hmm);
    return valid;
}

static id_array symbols_to_pack(const struct named_hmm *hmm, bool known_only)
{
    const struct hmm_table *table = hmm->table;
    id_array ids = {0};
    for (symbol_id id = 0; id < table->symbols; id++) {
        bool wanted = !known_only;
        for (uint32_t state = 0; !wanted && state < table->chain->states; state++)
            wanted = table->emission[(size_t)id * table->chain->stride + state] > 0;
        if (wanted && vocab_has(hmm->symbols, id))
            ARRAY_PUSH(ids, id);
    }
    return ids;
}

static void pack_emissions(const struct hmm_table *table, uint32_t state, id_array ids,
                           bool rescale, struct packer *packer)
{
    const double *column = table->emission + state;
    size_t stride = table->chain->stride;
    double sum = rescale ? 0 : 1;
    for (size_t i = 0; rescale && i < ids.count; i++)
        sum += column[ids.items[i] * stride];
    pack_array(packer, ids.count);
    ARRAY_EACH (id, ids)
        pack_real(packer, sum > 0 ? column[*id * stride] / sum : 1 / (double)ids.count);
}

static void pack_parameter(const struct hmm_table *table, bool means, struct packer *packer)
{
    const struct distribution *cell = table->distributions;
    pack_array(packer, table->chain->states);
    for (uint32_t state = 0; state < table->chain->states; state++) {
        pack_array(packer, table->width);
        for (uint32_t d = 0; d < table->width; d++, cell++)
            pack_real(packer, means ? cell->mean : cell->variance);
    }
}

void hmm_pack(const struct named_hmm *hmm, bool known_only, struct packer *packer)
{
    const struct hmm *chain = hmm->table->chain;
    const struct family *family = hmm->table->family;
    id_array ids = symbols_to_pack(hmm, known_only);
    struct map map = map_begin(packer);
    pack_array(map_key(&map, "states"), chain->states);
    for (uint32_t state = 0; state < chain->states; state++)
        pack_symbol(packer, vocab_text(hmm->states, state));
    if (!family)
        pack_array(map_key(&map, "symbols"), ids.count);
    ARRAY_EACH (id, ids)
        pack_symbol(packer, vocab_text(hmm->symbols, *id));
    pack_reals(map_key(&map, "start"), chain->start, chain->states);
    pack_array(map_key(&map, "transition"), chain->states);
    for (size_t state = 0; state < chain->states; state++)
        pack_reals(packer, chain->transition + state * chain->stride, chain->states);
    if (family)
        pack_parameter(hmm->table, true, map_key(&map, family->means));
    else
        pack_array(map_key(&map, "emission"), chain->states);
    if (family && family->variances)
        pack_parameter(hmm->table, false, map_key(&map, family->variances));
    for (uint32_t state = 0; !family && state < chain->states; state++)
        pack_emissions(hmm->table, state, ids, known_only, packer);
    if (chain->end)
        pack_reals(map_key(&map, "end"), chain->end, chain->states);
    ARRAY_FREE(ids);
}
