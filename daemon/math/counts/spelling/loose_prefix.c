// The match is a Levenshtein automaton for one edit, with a bit for each of its states.
#include "daemon/math/counts/spelling/loose_prefix.h"

#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

// What the typist has done so far. After REPLACED the two texts are in step again.
enum { RIGHT = 1, REPLACED = 2, MISSED = 4, ADDED = 8, SWAPPING = 16 };

// Past the last code point: a byte that is not UTF-8 is this plus its value.
enum { STRAY = 0x110000, INCOMPLETE = -2 };

static ucs4_t strip_accents(ucs4_t code)
{
    ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
    while (uc_canonical_decomposition(code, parts) == 2 &&
           uc_is_general_category_withtable(parts[1], UC_CATEGORY_MASK_Mn))
        code = parts[0];
    return code;
}

static ucs4_t fold(ucs4_t code)
{
    // Apostrophes, and the letters with a stroke, which Unicode does not decompose.
    static const ucs4_t plainer[][2] = {{0x2019, '\''}, {0x2018, '\''}, {0x2BC, '\''},
                                        {0xB4, '\''},   {0xF8, 'o'},    {0x142, 'l'},
                                        {0x111, 'd'},   {0x127, 'h'}};
    code = uc_tolower(uc_toupper(strip_accents(code)));
    for (size_t i = 0; i < COUNT_OF(plainer); i++)
        if (code == plainer[i][0])
            return plainer[i][1];
    return code;
}

// Folds the character at `at`, and returns its size; 0 if the text stops within it.
static inline uint32_t read_folded(struct span text, size_t at, bool whole, ucs4_t *code)
{
    uint8_t lead = (uint8_t)text.data[at];
    if (lead < 0x80) {
        *code = lead >= 'A' && lead <= 'Z' ? lead | 0x20U : lead;
        return 1;
    }
    int size = u8_mbtoucr(code, (const uint8_t *)text.data + at, text.size - at);
    *code = size > 0 ? fold(*code) : (ucs4_t)STRAY + lead;
    return size > 0 ? (uint32_t)size : whole || size != INCOMPLETE;
}

struct loose_prefix loose_prefix_of(struct span typed)
{
    struct loose_prefix prefix = {0};
    ARRAY_RESERVE(prefix.codes, typed.size);
    for (size_t at = 0; at < typed.size;)
        at += read_folded(typed, at, true, &prefix.codes.items[prefix.codes.count++]);
    return prefix;
}

struct loose_match loose_match_begin(void)
{
    return (struct loose_match){.readings = RIGHT};
}

static bool has_at(const struct loose_prefix *prefix, size_t at, ucs4_t code)
{
    return at < prefix->codes.count && prefix->codes.items[at] == code;
}

static unsigned step(const struct loose_prefix *prefix, unsigned readings, size_t at, ucs4_t code)
{
    unsigned next = has_at(prefix, at, code) ? readings & (RIGHT | REPLACED) : 0;
    if (!prefix->slip)
        return next;
    if (readings & RIGHT)
        next |= REPLACED | MISSED | (has_at(prefix, at + 1, code) ? ADDED | SWAPPING : 0);
    if (has_at(prefix, at + 1, code))
        next |= readings & ADDED;
    if (has_at(prefix, at - 1, code))
        next |= (readings & MISSED) | (readings & SWAPPING ? REPLACED : 0);
    return next;
}

// The readings that have used up the prefix, once so many characters of the symbol are read.
static unsigned finished(const struct loose_prefix *prefix, size_t read)
{
    size_t length = prefix->codes.count;
    if (read + 1 == length)
        return prefix->slip ? RIGHT | ADDED : 0;
    return read == length ? RIGHT | REPLACED : read > length ? MISSED : 0;
}

void loose_match_read(struct loose_match *match, const struct loose_prefix *prefix,
                      struct span text, bool whole)
{
    while (match->readings && !match->complete && match->bytes < text.size) {
        ucs4_t code;
        uint32_t size = read_folded(text, match->bytes, whole, &code);
        if (!size)
            return;
        match->bytes += size;
        match->readings = (uint8_t)step(prefix, match->readings, match->characters++, code);
        match->complete = match->readings & finished(prefix, match->characters);
    }
}

unsigned loose_match_wants(const struct loose_match *match, const struct loose_prefix *prefix,
                           uint32_t codes[3])
{
    static const uint8_t readings[] = {MISSED | SWAPPING, RIGHT | REPLACED, ADDED};
    unsigned count = 0;
    if (prefix->slip && match->readings & RIGHT)
        return 0;
    for (size_t i = 0, at = (size_t)match->characters - 1; i < COUNT_OF(readings); i++, at++)
        if (match->readings & readings[i] && at < prefix->codes.count)
            codes[count++] = prefix->codes.items[at];
    return count;
}

bool loose_matches(const struct loose_prefix *prefix, struct span symbol)
{
    struct loose_match match = loose_match_begin();
    loose_match_read(&match, prefix, symbol, true);
    return match.complete;
}
