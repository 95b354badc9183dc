#include "daemon/engine/hmm_codec.h"

#include <math.h>
#include <stdio.h>

#include "daemon/engine/arrays.h"

static bool check_keys(const msgpack_object *map, struct status *status)
{
    static const char *const keys[] = {"states",     "symbols",  "start",
                                       "transition", "emission", "end"};
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        struct span key = span_of("");
        object_span(&map->via.map.ptr[i].key, &key);
        size_t known = 0;
        while (known < COUNT_OF(keys) && !span_equal(key, span_of(keys[known])))
            known++;
        if (known == COUNT_OF(keys))
            return FAIL(status, BAD_REQUEST,
                        "an HMM has no field %s, only states, symbols, start, transition, "
                        "emission and end",
                        quote(key).text);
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
           parse_distribution(&object_get(map, "emission")->via.array.ptr[state], &emits, NULL,
                              status);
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
        !check_matrix(map, "emission", states, symbols, status))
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

bool hmm_parse(const msgpack_object *map, enum tokens kind, struct writer *writer,
               struct status *status)
{
    struct named_hmm hmm = {0};
    bool valid = check_keys(map, status) &&
                 parse_names(map, (struct array_rules){.kind = TOKENS_SYMBOLS, .field = "states"},
                             &hmm.states, status) &&
                 states_check(hmm.states, hmm.states, status) &&
                 parse_names(map, (struct array_rules){.kind = kind, .field = "symbols"},
                             &hmm.symbols, status) &&
                 parse_table(map, &hmm, status);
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

void hmm_pack(const struct named_hmm *hmm, bool known_only, struct packer *packer)
{
    const struct hmm *chain = hmm->table->chain;
    id_array ids = symbols_to_pack(hmm, known_only);
    struct map map = map_begin(packer);
    pack_array(map_key(&map, "states"), chain->states);
    for (uint32_t state = 0; state < chain->states; state++)
        pack_symbol(packer, vocab_text(hmm->states, state));
    pack_array(map_key(&map, "symbols"), ids.count);
    ARRAY_EACH (id, ids)
        pack_symbol(packer, vocab_text(hmm->symbols, *id));
    pack_reals(map_key(&map, "start"), chain->start, chain->states);
    pack_array(map_key(&map, "transition"), chain->states);
    for (size_t state = 0; state < chain->states; state++)
        pack_reals(packer, chain->transition + state * chain->stride, chain->states);
    pack_array(map_key(&map, "emission"), chain->states);
    for (uint32_t state = 0; state < chain->states; state++)
        pack_emissions(hmm->table, state, ids, known_only, packer);
    if (chain->end)
        pack_reals(map_key(&map, "end"), chain->end, chain->states);
    ARRAY_FREE(ids);
}
