#include "client/cli/output/format.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <unistr.h>

#include "proto/codec/unpack.h"

bool text_is_plain(struct span text)
{
    bool plain = true;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        plain &= (byte >= ' ') & (byte < 0x7f) & (byte != '\\') & (byte != '"');
    }
    return plain;
}

static bool is_control(ucs4_t character)
{
    return character_is_control(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

// The letter that follows a backslash in its place; 0 if there is none.
static char escape_letter(ucs4_t character, enum escape escape)
{
    static const char letters[] = {
        ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    if (character >= sizeof letters || (character == '"' && escape != ESCAPE_JSON))
        return 0;
    return letters[character];
}

// Returns how many bytes of `text` it took.
static size_t format_character(byte_array *out, struct span text, enum escape escape)
{
    ucs4_t character = 0;
    int size = u8_mbtoucr(&character, (const uint8_t *)text.data, text.size);
    struct span bytes = {text.data, size < 0 ? 1 : (size_t)size};
    char letter = escape_letter(character, escape), code[16];
    bool kept = escape == ESCAPE_PROSE && letter && letter != 'r';
    if (kept || (size > 0 && !letter && !is_control(character))) {
        bytes_append(out, bytes);
    } else if (letter) {
        bytes_append(out, (struct span){(char[]){'\\', letter}, 2});
    } else if (escape == ESCAPE_JSON) {
        snprintf(code, sizeof code, "\\u%04x", character);
        bytes_append(out, span_of(code));
    } else {
        for (size_t i = 0; i < bytes.size; i++) {
            snprintf(code, sizeof code, "\\x%02x", (uint8_t)bytes.data[i]);
            bytes_append(out, span_of(code));
        }
    }
    return bytes.size;
}

void format_escaped(byte_array *out, struct span text, enum escape escape)
{
    if (text_is_plain(text)) {
        bytes_append(out, text);
        return;
    }
    for (size_t at = 0; at < text.size;)
        at += format_character(out, span_slice(text, at, SIZE_MAX), escape);
}

// `units` of 10^-decimals, without zeros at the end of the fraction.
static void format_fixed(byte_array *out, bool negative, uint64_t units, int decimals)
{
    char text[32], *first = text + sizeof text;
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (place == decimals && place)
            *--first = '.';
        *--first = (char)('0' + units % 10);
    }
    if (negative)
        *--first = '-';
    bytes_append(out, (struct span){first, (size_t)(text + sizeof text - first)});
}

void format_int(byte_array *out, int64_t number)
{
    format_fixed(out, number < 0, number < 0 ? -(uint64_t)number : (uint64_t)number, 0);
}

static const double tens[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9, 1e10,
                              1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

// Rounds to `digits`, as `units` of 10^-decimals. False where %g might use an exponent.
static bool round_fixed(double size, int digits, uint64_t *units, int *decimals)
{
    if (!(size >= 1e-4 && size < tens[digits - 1]))
        return false;
    for (*decimals = digits + 3; size * tens[*decimals] >= tens[digits];)
        --*decimals;
    double scale = tens[*decimals], whole = rint(size * scale);
    *units = (uint64_t)((int64_t)whole + llrint(fma(size, scale, -whole)));
    return true;
}

void format_real(byte_array *out, double number, int digits)
{
    uint64_t units;
    int decimals;
    if (round_fixed(fabs(number), digits, &units, &decimals)) {
        format_fixed(out, number < 0, units, decimals);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number == 0 ? 0 : number);
    bytes_append(out, span_of(text));
}

static bool survives_rounding(double size, int digits)
{
    uint64_t units;
    int decimals;
    char text[32];
    if (round_fixed(size, digits, &units, &decimals))
        return (double)units / tens[decimals] == size;
    snprintf(text, sizeof text, "%.*g", digits, size);
    return strtod(text, NULL) == size;
}

void format_exact(byte_array *out, double number)
{
    format_real(out, number, survives_rounding(fabs(number), DBL_DIG) ? DBL_DIG : DBL_DECIMAL_DIG);
}
