#include "daemon/engine/value_codec.h"

#include <math.h>

#include "proto/codec/unpack.h"

static bool item_number(const msgpack_object *item, double *number)
{
    *number = item->type == MSGPACK_OBJECT_FLOAT64 ? item->via.f64 : NAN;
    return item->type == MSGPACK_OBJECT_FLOAT64 || item->type == MSGPACK_OBJECT_NIL ||
           object_number(item, number);
}

static bool read_vector(const msgpack_object *item, struct vector *vector, struct status *status)
{
    struct span text;
    if (object_span(item, &text))
        return vector_parse(text, vector, status);
    bool row = item->type == MSGPACK_OBJECT_ARRAY;
    vector->width = row ? item->via.array.size : 1;
    if (vector->width > MAX_WIDTH)
        return FAIL(status, TOO_LARGE, "a row has at most %d numbers", MAX_WIDTH);
    bool valid = vector->width;
    for (uint32_t d = 0; valid && d < vector->width; d++)
        valid = item_number(row ? &item->via.array.ptr[d] : item, &vector->numbers[d]);
    return valid || FAIL(status, BAD_REQUEST, "a value is a number, nil, or a row of those");
}

// Appends the numbers of each item, and sets the format's width. Items that are wholly missing may
// come before that is known, so they are filled in as soon as it is.
static bool read_all(struct value_format *format, const char *field, const msgpack_object *array,
                     double_array *numbers, struct status *status)
{
    struct vector vector;
    struct status cause;
    for (size_t i = 0; i < array->via.array.size; i++) {
        if (!read_vector(&array->via.array.ptr[i], &vector, &cause) ||
            !vector_check(&vector, format, &cause)) {
            status_set(status, cause.code, "`%s`, item %zu: %s", field, i, cause.message);
            return false;
        }
        ARRAY_RESERVE(*numbers, (size_t)array->via.array.size * format->width - numbers->count);
        while (numbers->count + vector.width < (i + 1) * format->width)
            numbers->items[numbers->count++] = NAN;
        for (uint32_t d = 0; d < vector.width; d++)
            numbers->items[numbers->count++] = vector.numbers[d];
    }
    return true;
}

bool values_to_tokens(struct value_format format, const char *field, const msgpack_object *array,
                      struct token_list *out, struct status *status)
{
    double_array numbers = {0};
    ARRAY_RESERVE(numbers, 1);
    bool valid = read_all(&format, field, array, &numbers, status);
    ARRAY_PUSH(out->storage, (char *)numbers.items);
    for (size_t i = 0; valid && i < array->via.array.size; i++)
        ARRAY_PUSH(out->tokens, (struct token){(char *)(numbers.items + i * format.width),
                                               format.width * sizeof(double), 1});
    return valid;
}

bool values_to_corpus(struct value_format format, const char *field, const msgpack_object *array,
                      struct corpus *corpus, struct status *status)
{
    double_array numbers = {0};
    format.width = format.width ? format.width : corpus->width;
    bool valid = read_all(&format, field, array, &numbers, status);
    if (valid)
        corpus_add_values(corpus, numbers.items, array->via.array.size, format.width);
    ARRAY_FREE(numbers);
    return valid;
}

void pack_vector(struct packer *packer, const struct vector *vector)
{
    if (vector->width > 1)
        pack_array(packer, vector->width);
    for (uint32_t d = 0; d < MAX(vector->width, 1); d++) {
        if (d < vector->width && !isnan(vector->numbers[d]))
            pack_real(packer, vector->numbers[d]);
        else
            pack_nil(packer);
    }
}
