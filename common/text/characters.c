#include "common/text/characters.h"

#include <unictype.h>
#include <unigbrk.h>
#include <uninorm.h>

// Latin, Cyrillic, dashes and quotes, Chinese and Korean: most text, and NFC leaves it alone.
static bool is_common(ucs4_t code)
{
    return code < 0x300 || (code >= 0x400 && code <= 0x482) || (code >= 0x2010 && code <= 0x2027) ||
           (code >= 0x4E00 && code <= 0x9FFF) || (code >= 0xAC00 && code <= 0xD7A3);
}

// Besides marks, the vowels and final consonants of Hangul and Kirat Rai compose.
bool code_combines(ucs4_t code)
{
    if (is_common(code))
        return false;
    int kind = uc_graphemeclusterbreak_property(code);
    return kind == GBP_V || kind == GBP_T || uc_is_general_category(code, UC_CATEGORY_M);
}

size_t utf8_valid_size(struct span text)
{
    if (!text.size)
        return 0; // it may have no address
    const char *end = text.data + text.size;
    const char *at = ascii_skip(text.data, end, 0);
    const char *fault = (const char *)u8_check((const uint8_t *)at, (size_t)(end - at));
    return fault ? (size_t)(fault - text.data) : text.size;
}

size_t utf8_unfinished_size(struct span text)
{
    const int unfinished = -2;
    for (size_t size = 1; size <= MIN(text.size, 3); size++) {
        const uint8_t *tail = (const uint8_t *)text.data + text.size - size;
        ucs4_t code;
        if ((*tail & 0xC0) != 0x80)
            return *tail >= 0x80 && u8_mbtoucr(&code, tail, size) == unfinished ? size : 0;
    }
    return 0;
}

struct span utf8_drop_last(struct span text)
{
    size_t unfinished = utf8_unfinished_size(text);
    if (unfinished)
        return span_slice(text, 0, text.size - unfinished);
    ucs4_t code;
    const uint8_t *start = (const uint8_t *)text.data;
    const uint8_t *last = u8_prev(&code, start + text.size, start);
    return span_slice(text, 0, last ? (size_t)(last - start) : text.size - 1);
}

struct span utf8_trim_end(struct span text)
{
    while (text.size) {
        struct span before = utf8_drop_last(text);
        if (!code_is_space(character_at(text.data + before.size, text.data + text.size).code))
            break;
        text = before;
    }
    return text;
}

struct span utf8_cut(struct span text, size_t most)
{
    while (most && most < text.size && (text.data[most] & 0xC0) == 0x80)
        most--;
    return span_slice(text, 0, most);
}

// Whether text of such characters alone is in NFC: it is, if each is put back together from its
// parts and none reaches back to the one before.
static bool code_is_normal(ucs4_t code)
{
    if (is_common(code))
        return true;
    ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
    int count = uc_canonical_decomposition(code, parts);
    return !code_combines(code) &&
           (count < 0 || (count == 2 && uc_composition(parts[0], parts[1]) == code));
}

// Spares most text the full algorithm.
static bool is_plainly_normal(struct span text, bool plain_spaces)
{
    const char *end = text.data + text.size;
    for (const char *at = ascii_skip(text.data, end, 0); at < end;) {
        struct character next = character_at(at, end);
        if (next.code >= 0x80 &&
            (!code_is_normal(next.code) || (plain_spaces && code_is_space(next.code))))
            return false;
        at += next.size;
    }
    return true;
}

// In place. Returns the new size.
static size_t make_spaces_plain(char *text, size_t size)
{
    size_t kept = 0;
    for (size_t at = 0; at < size;) {
        struct character next = character_at(text + at, text + size);
        bool odd_space = next.size > 1 && code_is_space(next.code);
        struct span plain = odd_space ? span_of(" ") : (struct span){text + at, next.size};
        mem_move(text + kept, plain.data, plain.size);
        kept += plain.size;
        at += next.size;
    }
    return kept;
}

char *utf8_normalise(struct span text, bool plain_spaces, size_t *size)
{
    if (is_plainly_normal(text, plain_spaces) || utf8_valid_size(text) < text.size)
        return NULL;
    char *normal =
        (char *)u8_normalize(UNINORM_NFC, (const uint8_t *)text.data, text.size, NULL, size);
    if (!normal)
        abort(); // out of memory, as in mem.h
    if (plain_spaces)
        *size = make_spaces_plain(normal, *size);
    if (!span_equal(text, (struct span){normal, *size}))
        return normal;
    free(normal);
    return NULL;
}
