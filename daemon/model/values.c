#include "daemon/model/values.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "common/base/quote.h"

static bool means_missing(const char *word)
{
    static const char *const words[] = {"NA", "N/A", "null", "none", "?", "-"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i]) == 0)
            return true;
    return false;
}

// A program that embeds the engine may have a locale with a decimal comma.
static bool parse_number(struct span word, double *number)
{
    char text[400], *end;
    if (!word.size || word.size >= sizeof text)
        return false;
    *(char *)mempcpy(text, word.data, word.size) = 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text + word.size)
        return true;
    *number = NAN;
    return means_missing(text);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

bool vector_parse(struct span text, struct vector *vector, struct status *status)
{
    const char *end = text.data + text.size;
    vector->width = 0;
    for (const char *at = text.data, *start; at < end; at++) {
        for (start = at; at < end && !is_blank(*at);)
            at++;
        if (at == start)
            continue;
        struct span word = {start, (size_t)(at - start) - (at < end && at[-1] == ',')};
        if (vector->width == MAX_WIDTH)
            return FAIL(status, TOO_LARGE,
                        "a vector has at most %d numbers: give a series one on each line",
                        MAX_WIDTH);
        if (!parse_number(word, &vector->numbers[vector->width++]))
            return FAIL(status, BAD_REQUEST,
                        "%s is not a number. Numbers have a decimal point and blanks between them; "
                        "for a column of a table, use --value-field",
                        quote(word).text);
    }
    return true;
}

bool value_refuse(double x, const struct family *family, struct status *status)
{
    return FAIL(status, BAD_REQUEST, "%.15g is not %s", x, family->takes);
}

bool vector_check(struct vector *vector, struct value_format *format, struct status *status)
{
    size_t accepted = format->family->accepts(vector->numbers, vector->width);
    if (accepted < vector->width)
        return value_refuse(vector->numbers[accepted], format->family, status);
    bool any = false;
    for (uint32_t d = 0; d < vector->width; d++)
        any |= !isnan(vector->numbers[d]);
    vector->width = any ? vector->width : 0;
    format->width_is_new |= !format->width;
    format->width = format->width ? format->width : vector->width;
    format->blanks += !any;
    // Each is a byte or two of input, and a whole row in memory. Before the width was known, none
    // could be set aside for them.
    size_t most = format->width_is_new ? MAX_CELLS / 32 : MAX_CELLS;
    if (format->width > 1 && format->blanks * format->width > most)
        return FAIL(status, TOO_LARGE,
                    "wholly missing rows stand for at most %zu numbers: send fewer", most);
    return !any || vector->width == format->width ||
           FAIL(status, BAD_REQUEST, "it has %u number%s, where the others of this model have %u",
                vector->width, vector->width == 1 ? "" : "s", format->width);
}

void vector_print(const struct vector *vector, byte_array *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
    for (uint32_t d = 0; d < MAX(vector->width, 1); d++) {
        char number[32];
        snprintf(number, sizeof number, " %.15g", d < vector->width ? vector->numbers[d] : NAN);
        bytes_append(text, span_of(number + (d == 0)));
    }
    uselocale(own);
    freelocale(plain);
}

struct token vector_token(const struct vector *vector, uint32_t line, struct token_list *list)
{
    char *copy = mem_copy(vector->numbers, vector->width, sizeof(double));
    ARRAY_PUSH(list->storage, copy);
    return (struct token){copy, vector->width * sizeof(double), line};
}

void vector_of(struct span token, struct vector *vector)
{
    vector->width = (uint32_t)MIN(token.size / sizeof(double), MAX_WIDTH);
    mem_move(vector->numbers, token.data, vector->width * sizeof(double));
}

void token_numbers(struct token token, uint32_t width, double *numbers)
{
    if (token_width(token) == width)
        mem_move(numbers, token.text, width * sizeof *numbers);
    else
        for (uint32_t d = 0; d < width; d++)
            numbers[d] = NAN;
}
