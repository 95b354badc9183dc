#include "common/logs/older.h"

#include <limits.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/keywords.h"
#include "common/logs/mask.h"

// How many words of a shape may stand where the template has one mask.
enum { WORDS_PER_MASK = 2 };

// Takes the next mask, or run of letters and digits. The masking rules' own idea of a word is not
// used, since it may be what has changed.
static bool take_word(struct span *text, struct span *word)
{
    for (; text->size; *text = span_slice(*text, 1, text->size)) {
        size_t size = 0;
        for (char c; is_letter(c = char_at(*text, size)) || is_digit(c) || c & 0x80;)
            size++;
        if (span_starts_with(*text, span_of(MASK)))
            size = strlen(MASK);
        if (size) {
            *word = span_slice(*text, 0, size);
            *text = span_slice(*text, size, text->size);
            return true;
        }
    }
    return false;
}

static bool is_mask(struct span word)
{
    return span_equal(word, span_of(MASK));
}

uint64_t older_word_bits(struct span text)
{
    uint64_t bits = 0;
    for (struct span word; take_word(&text, &word);)
        bits |= (uint64_t)!is_mask(word) << XXH3_64bits(word.data, word.size) % 64;
    return bits;
}

void word_set_add(struct word_set *set, struct span text)
{
    if (!set->words)
        set->words = vocab_new();
    set->bits |= older_word_bits(text);
    for (struct span word; take_word(&text, &word);)
        vocab_add(set->words, word);
}

void word_set_free(struct word_set *set)
{
    vocab_free(set->words);
    *set = (struct word_set){0};
}

// Whether the template has the word. If so, `masked` says whether a mask follows it anywhere.
static bool template_has(struct span template, struct span wanted, bool *masked)
{
    bool found = false, mask_follows = false;
    for (struct span word, previous = {0}; take_word(&template, &word); previous = word) {
        found |= span_equal(word, wanted);
        mask_follows |= is_mask(word) && span_equal(previous, wanted);
    }
    if (found)
        *masked = mask_follows;
    return found;
}

// A shape starts with the level in a standard spelling, which the template may have in another.
// Version 0.1.0 wrote ERROR for FATAL too.
static bool has_level(struct span template, enum level level)
{
    for (struct span word; level && take_word(&template, &word);)
        if (word_level(word) == level || (word_level(word) == LEVEL_ERROR && level == LEVEL_FATAL))
            return true;
    return false;
}

// A number in a shape is a status or exit code: 0, 20x and 30x are the good ones.
static bool tells_of_trouble(struct span word)
{
    if (is_digit(*word.data))
        return !span_equal(word, span_of("0")) &&
               !(word.size == 3 && is_one_of(*word.data, "23") && word.data[1] == '0');
    return word_is_trouble(word) || word_level(word) >= LEVEL_WARNING;
}

// Counts the shape's words that the template lacks. Gives UINT_MAX if one of them rules it out.
static unsigned extra_words(struct span template, bool current, struct span shape)
{
    unsigned extra = 0;
    bool masked = span_starts_with(template, span_of(MASK));
    for (struct span word; take_word(&shape, &word);) {
        if (is_mask(word) || template_has(template, word, &masked) ||
            has_level(template, word_level(word)))
            continue;
        if (tells_of_trouble(word) || (current && (!masked || word_is_state(word))))
            return UINT_MAX;
        extra++;
    }
    return extra;
}

unsigned older_fit(struct span template, bool current, struct span shape,
                   const struct word_set *event)
{
    unsigned literals = 0, masks = 0;
    for (struct span rest = template, word; take_word(&rest, &word);) {
        if (!is_mask(word) && vocab_find(event->words, word) == SYMBOL_UNKNOWN)
            return 0;
        literals += !is_mask(word);
        masks += is_mask(word);
    }
    // Unless the template is current, the new rules may also keep what the old ones left out.
    unsigned allowed = WORDS_PER_MASK * masks + (current ? 0 : literals);
    return extra_words(template, current, shape) <= allowed ? literals : 0;
}
