#include "client/cli/commands/type/suggestions.h"

#include <unicase.h>
#include <unictype.h>

#include "common/text/characters.h"

// How many characters of a word to write as capitals: none, the first, or all.
static size_t capitals_for(struct span typed)
{
    size_t leading = 0, at = 0;
    for (struct character next; at < typed.size; at += next.size, leading++) {
        next = character_at(typed.data + at, typed.data + typed.size);
        if (!uc_is_property_uppercase(next.code))
            break;
    }
    return leading > 1 && at == typed.size ? SIZE_MAX : MIN(leading, 1);
}

static void append_capitalised(byte_array *out, struct span word, size_t capitals)
{
    for (; capitals && word.size; capitals--) {
        struct character next = character_at(word.data, word.data + word.size);
        uint8_t bytes[4];
        int size = u8_uctomb(bytes, uc_toupper(next.code), sizeof bytes);
        bytes_append(out, (struct span){(const char *)bytes, (size_t)MAX(size, 0)});
        word = span_slice(word, next.size, SIZE_MAX);
    }
    bytes_append(out, word);
}

struct vocab *suggestions_of(const nextsym_value *prediction, enum tokens tokens)
{
    struct span typed = value_span(nextsym_get(prediction, "prefix"));
    size_t capitals = tokens == TOKENS_WORDS ? capitals_for(typed) : 0;
    struct vocab *suggestions = vocab_new();
    byte_array text = {0};
    VALUE_EACH(row, nextsym_get(prediction, "predictions"))
    {
        struct span symbol = value_span(nextsym_get(row, "symbol"));
        text.count = 0;
        append_capitalised(&text, symbol, span_starts_with(symbol, typed) ? 0 : capitals);
        vocab_add(suggestions, bytes_span(&text));
    }
    ARRAY_FREE(text);
    return suggestions;
}
