#include "common/text/normal_form.h"

#include "common/base/bounds.h"
#include "common/text/characters.h"

struct span symbol_normalise(enum tokens kind, struct span symbol, struct token_list *list)
{
    if (kind == TOKENS_BYTES || symbol.size > MAX_SYMBOL_BYTES)
        return symbol;
    size_t size;
    char *normal = utf8_normalise(symbol, kind == TOKENS_CHARS || kind == TOKENS_LINES, &size);
    if (!normal)
        return symbol;
    ARRAY_PUSH(list->storage, normal);
    // NFC lengthens a few characters, which must not take a symbol past the limit.
    return size > MAX_SYMBOL_BYTES ? symbol : (struct span){normal, size};
}

static bool is_one_character(struct span text)
{
    return utf8_valid_size(text) == text.size &&
           character_at(text.data, text.data + text.size).size == text.size;
}

bool symbol_check(enum tokens kind, struct span symbol, struct status *status)
{
    if (!symbol.size)
        return FAIL(status, BAD_REQUEST, "a symbol is empty; leave it out");
    if (symbol.size > MAX_SYMBOL_BYTES)
        return FAIL(status, TOO_LARGE, "a symbol has %zu bytes, and the limit is %d", symbol.size,
                    MAX_SYMBOL_BYTES);
    if (kind == TOKENS_BYTES && symbol.size != 1)
        return FAIL(
            status, BAD_REQUEST,
            "a symbol of a `bytes` model is one byte, not %zu; send a run of them as `text`",
            symbol.size);
    if (kind == TOKENS_CHARS && !is_one_character(symbol))
        return FAIL(status, BAD_REQUEST,
                    "a symbol of a `chars` model is one character in UTF-8; send a run of them as "
                    "`text`");
    return true;
}
