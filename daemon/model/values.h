// Observations that are numbers. Each is a vector, in which NaN is missing. As a token, its text is
// the doubles themselves, so it takes the same way as a symbol; an empty one is wholly missing.
#pragma once

#include "common/base/bounds.h"
#include "common/base/status.h"
#include "common/text/token_list.h"
#include "daemon/math/hmm/family.h"

// What a model's numbers are like.
struct value_format {
    const struct family *family; // NULL for a model of symbols
    uint32_t width;              // 0 until the model has learned some
    // In a copy: how many wholly missing vectors `vector_check` has passed, and whether it set the
    // width.
    size_t blanks;
    bool width_is_new;
};

struct vector {
    uint32_t width;
    double numbers[MAX_WIDTH];
};

static inline uint32_t token_width(struct token token)
{
    return token.size / sizeof(double);
}

// Numbers between blanks, each perhaps with a comma before the blank; or words such as NA.
bool vector_parse(struct span text, struct vector *vector, struct status *status);
// Whether it has the format's width and family. The first vector with a number sets the width, and
// one without any is made empty.
bool vector_check(struct vector *vector, struct value_format *format, struct status *status);
// Sets the status for a number that the family does not accept, and is false.
bool value_refuse(double x, const struct family *family, struct status *status);
// Appends it as `vector_parse` reads it back.
void vector_print(const struct vector *vector, byte_array *text);
// A token of a copy, which the list stores.
struct token vector_token(const struct vector *vector, uint32_t line, struct token_list *list);
// The reverse.
void vector_of(struct span token, struct vector *vector);
// Fills `width` numbers, which are all missing if the token has another width.
void token_numbers(struct token token, uint32_t width, double *numbers);
