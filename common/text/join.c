// Turns symbols back into text.
#include <unictype.h>

#include "common/text/characters.h"
#include "common/text/tokenizer.h"

enum { INVERTED_BANG = 0xA1, INVERTED_QUERY = 0xBF };

// The sides on which a symbol of prose takes no space.
enum cling { CLING_NONE = 0, CLING_LEFT = 1, CLING_RIGHT = 2, CLING_BOTH = 3 };

// Straight quotation marks open or close according to what came before.
struct quotes {
    bool in_single, in_double;
};

static bool is_among(ucs4_t code, const char *marks)
{
    return code && code < 0x80 && strchr(marks, (int)code);
}

static ucs4_t first_code(struct span symbol)
{
    return symbol.size ? character_at(symbol.data, symbol.data + symbol.size).code : 0;
}

// Chinese, Japanese, Thai and the like, with their punctuation.
static bool is_unspaced(ucs4_t code)
{
    static const ucs4_t ranges[][2] = {
        {0x0E00, 0x109F}, {0x1780, 0x17FF}, {0x2E80, 0x312F}, {0x31F0, 0x9FFF},
        {0xF900, 0xFAFF}, {0xFE30, 0xFE4F}, {0xFF00, 0xFF9F}, {0x20000, 0x3FFFF},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

// `rest` starts with the mark. One that has no opening before it may still close: a sequence can
// start inside a quotation, and an apostrophe can follow a plural.
static enum cling quote_cling(bool *inside, struct span before, const struct span *rest,
                              size_t count)
{
    bool after_stop = is_among(first_code(before), ".!?");
    bool after_plural =
        rest->data[0] == '\'' && before.size > 2 && before.data[before.size - 1] == 's';
    bool opens = !*inside && count > 1 && !after_stop && !after_plural;
    *inside = opens;
    return opens ? CLING_RIGHT : CLING_LEFT;
}

static enum cling mark_cling(ucs4_t code)
{
    if (is_unspaced(code) || is_among(code, "/\\@") || uc_is_general_category(code, UC_CATEGORY_Pd))
        return CLING_BOTH;
    if (is_among(code, "#`") || code == INVERTED_BANG || code == INVERTED_QUERY ||
        uc_is_general_category(code, UC_CATEGORY_Ps) ||
        uc_is_general_category(code, UC_CATEGORY_Pi) ||
        uc_is_general_category(code, UC_CATEGORY_Sc))
        return CLING_RIGHT;
    bool closes = code == '%' || code == CODE_ELLIPSIS ||
                  uc_is_property_terminal_punctuation(code) ||
                  uc_is_general_category(code, UC_CATEGORY_Pe) ||
                  uc_is_general_category(code, UC_CATEGORY_Pf);
    return closes ? CLING_LEFT : CLING_NONE;
}

static bool is_number(struct span symbol)
{
    return is_among(first_code(symbol), "0123456789");
}

static enum cling symbol_cling(struct quotes *quotes, struct span before, const struct span *rest,
                               size_t count)
{
    ucs4_t code = first_code(*rest);
    if (code == '"' || code == '\'')
        return quote_cling(code == '"' ? &quotes->in_double : &quotes->in_single, before, rest,
                           count);
    quotes->in_single |= code == '`'; // as old ASCII books open one
    if (code == ':' && is_number(before) && count > 1 && is_number(rest[1]))
        return CLING_BOTH; // a time of day
    return mark_cling(code);
}

static void join_prose(const struct span *symbols, size_t count, byte_array *text)
{
    struct quotes quotes = {0};
    bool spaced = false;
    for (size_t i = 0; i < count; i++) {
        struct span before = i ? symbols[i - 1] : span_of("");
        enum cling cling = symbol_cling(&quotes, before, symbols + i, count - i);
        if (spaced && !(cling & CLING_LEFT))
            ARRAY_PUSH(*text, ' ');
        bytes_append(text, symbols[i]);
        spaced = !(cling & CLING_RIGHT);
    }
}

void symbols_join(enum tokens kind, const struct span *symbols, size_t count, byte_array *text)
{
    if (kind == TOKENS_WORDS) {
        join_prose(symbols, count, text);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (i && kind != TOKENS_CHARS && kind != TOKENS_BYTES)
            ARRAY_PUSH(*text, kind == TOKENS_SYMBOLS ? ' ' : '\n');
        bytes_append(text, symbols[i]);
    }
}
