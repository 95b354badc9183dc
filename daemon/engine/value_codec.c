#include "daemon/engine/value_codec.h"

#include <math.h>

#include "proto/codec/packed.h"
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

// Takes items from `first` on while they are plain floats, as nearly all of a long series are.
static size_t take_floats(const msgpack_object_array *array, size_t first, double *numbers)
{
    size_t i = first;
    for (; i < array->size && array->ptr[i].type == MSGPACK_OBJECT_FLOAT64; i++)
        numbers[i] = array->ptr[i].via.f64;
    return i;
}

// Items that are wholly missing may come before the width is known, so they are filled in as soon
// as it is.
static bool read_items(struct value_format *format, const msgpack_object_array *array,
                       double_array *numbers, size_t *at, struct status *status)
{
    struct vector vector;
    for (; *at < array->size; ++*at) {
        if (format->width == 1 && numbers->items) {
            *at = numbers->count = take_floats(array, *at, numbers->items);
            if (*at == array->size)
                break;
        }
        if (!read_vector(&array->ptr[*at], &vector, status) ||
            !vector_check(&vector, format, status))
            return false;
        size_t rows = format->width == 1 ? array->size : *at + 1;
        ARRAY_RESERVE(*numbers, rows * format->width - numbers->count);
        while (numbers->count + vector.width < (*at + 1) * format->width)
            numbers->items[numbers->count++] = NAN;
        for (uint32_t d = 0; d < vector.width; d++)
            numbers->items[numbers->count++] = vector.numbers[d];
    }
    return true;
}

static bool read_packed(struct value_format *format, const msgpack_object *array,
                        double_array *numbers, size_t *rows, struct status *status)
{
    struct packed packed;
    if (!object_packed(array, &packed))
        return FAIL(status, BAD_REQUEST, "it must be an array, or a packed array of whole rows");
    if (!packed.count)
        return true;
    if (packed.width > MAX_WIDTH)
        return FAIL(status, TOO_LARGE, "a row has at most %d numbers", MAX_WIDTH);
    if (format->width && format->width != packed.width)
        return FAIL(status, BAD_REQUEST, "the model's rows have %u numbers, not %u", format->width,
                    packed.width);
    ARRAY_RESERVE(*numbers, packed.count);
    mem_advise_huge(numbers->items, ARRAY_BYTES(*numbers));
    if (packed.type == PACKED_REALS)
        memcpy(numbers->items, packed.data, packed.count * sizeof(double));
    for (size_t i = 0; packed.type != PACKED_REALS && i < packed.count; i++)
        numbers->items[i] = (double)packed_at(&packed, i).via.i64;
    numbers->count = packed.count;
    format->width = packed.width;
    *rows = packed.count / packed.width;
    return true;
}

// Fills `numbers` with `*rows` rows, and sets the format's width.
static bool read_all(struct value_format *format, const char *field, const msgpack_object *array,
                     double_array *numbers, size_t *rows, struct status *status)
{
    struct status cause;
    *rows = 0;
    bool valid = array->type == MSGPACK_OBJECT_ARRAY
                     ? read_items(format, &array->via.array, numbers, rows, &cause)
                     : read_packed(format, array, numbers, rows, &cause);
    size_t accepted = format->family->accepts(numbers->items, numbers->count);
    if (accepted < numbers->count) {
        *rows = accepted / format->width;
        valid = value_refuse(numbers->items[accepted], format->family, &cause);
    }
    if (!valid)
        status_set(status, cause.code, "`%s`, item %zu: %s", field, *rows, cause.message);
    return valid;
}

bool values_to_tokens(struct value_format format, const char *field, const msgpack_object *array,
                      struct token_list *out, struct status *status)
{
    double_array numbers = {0};
    size_t rows;
    bool valid = read_all(&format, field, array, &numbers, &rows, status);
    ARRAY_RESERVE(numbers, 0); // since a token without text is an end
    ARRAY_PUSH(out->storage, (char *)numbers.items);
    for (size_t i = 0; valid && i < rows; i++)
        ARRAY_PUSH(out->tokens, (struct token){(char *)(numbers.items + i * format.width),
                                               format.width * sizeof(double), 1});
    return valid;
}

bool values_to_corpus(struct value_format format, const char *field, const msgpack_object *array,
                      struct corpus *corpus, struct status *status)
{
    double_array numbers = {0};
    size_t rows;
    format.width = format.width ? format.width : corpus->width;
    bool valid = read_all(&format, field, array, &numbers, &rows, status);
    if (valid)
        corpus_take_values(corpus, &numbers, rows, format.width);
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
