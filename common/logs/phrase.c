#include "common/logs/phrase.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/keywords.h"
#include "common/logs/mask.h"
#include "common/text/characters.h"

enum { LONGEST_BRACKETED = 24 };

static bool is_name(struct span word)
{
    for (size_t i = 0; i < word.size; i++)
        if (is_one_of(word.data[i], "./_-$@"))
            return true;
    return false;
}

// A word or two in brackets after a number say whose number it is: "process 7 (java)".
static bool is_name_of_number(struct span previous, struct span gap, struct span after)
{
    const char *end = memchr(after.data, ')', MIN(after.size, LONGEST_BRACKETED));
    struct span others = {after.data, end ? (size_t)(end - after.data) : 0};
    return end && span_equal(previous, span_of(MASK)) && span_equal(gap, span_of(" (")) &&
           !span_has(span_slice(others, 1, others.size), ' ');
}

static enum role role_of(struct span word, struct span previous, struct span gap, struct span after)
{
    enum { LONGEST_UNSPACED_NAME = 9 }; // in bytes: three characters
    char next = char_at(after, 0);
    if (span_equal(word, span_of(MASK)))
        return ROLE_MASK;
    bool assigned =
        gap.size && gap.size <= 3 && span_has(gap, '=') && !span_equal(gap, span_of("= "));
    bool labelled = assigned || (char_at(gap, 0) == ':' && gap.size <= 3);
    if (is_digit(word.data[word.size > 1 && *word.data == '-']) || next == '=' ||
        (labelled && word_precedes_state(previous)))
        return ROLE_FIXED;
    if (word.size > LONGEST_UNSPACED_NAME && word_is_unspaced(word) && !assigned)
        return ROLE_FIXED;
    // Where a name is due, it may well be "alfred" or "sterling".
    if (assigned && word_in(word_tail(previous), " user name "))
        return ROLE_VALUE;
    if (word_is_state(word) || (is_name(word) && word_is_state(word_tail(word))))
        return ROLE_FIXED;
    bool quoted = is_one_of(next, "\"'") && char_at(gap, gap.size - 1) == next;
    if (assigned || quoted || word_in(word, " true false null nil "))
        return ROLE_VALUE;
    if (word_is_capitals(word))
        return ROLE_PLAIN;
    if (is_name_of_number(previous, gap, after) || span_starts_with(after, span_of("[" MASK "]:")))
        return ROLE_VALUE;
    if (gap.size <= 2 && word_precedes_name(previous) &&
        !(word_in(previous, " for ") && word_precedes_name(word)))
        return ROLE_VALUE;
    return is_name(word) ? ROLE_NAME : ROLE_PLAIN;
}

// A name with a digit in it is masked, and would run on with the mask beside it. So must one
// without.
static bool runs_on(struct word last, struct word word, struct span shape)
{
    if (last.role <= ROLE_VALUE && word.role <= ROLE_VALUE)
        return true;
    return last.from && shape.data[last.to] == ' ' && MIN(last.role, word.role) == ROLE_MASK &&
           MAX(last.role, word.role) == ROLE_NAME;
}

static void add_word(struct phrase *phrase, struct span shape, struct word word)
{
    struct word *last = phrase->count ? &phrase->words[phrase->count - 1] : NULL;
    // Values that lead a message may or may not have been taken for part of its header.
    if (!last && word.role == ROLE_MASK)
        return;
    // An index is part of the name before it, as in "LOCAL(0)".
    if (last && word.role == ROLE_MASK && last->role > ROLE_VALUE && word.from == last->to + 1 &&
        is_one_of(shape.data[last->to], "([") && is_one_of(char_at(shape, word.to), ")]")) {
        last->to = (uint16_t)(word.to + 1);
        return;
    }
    if (last && runs_on(*last, word, shape)) {
        word = (struct word){.from = last->from, .to = word.to, .role = MAX(last->role, word.role)};
        phrase->count--;
    }
    // "1 file" and "2 files" are the same.
    bool plural = word.to - word.from > 3 && shape.data[word.to - 1] == 's';
    if (word.role != ROLE_MASK)
        word.hash =
            (uint32_t)XXH3_64bits(shape.data + word.from, (size_t)(word.to - word.from - plural));
    if (word.role == ROLE_FIXED)
        phrase->family =
            XXH3_64bits_withSeed(&(uint8_t){(uint8_t)phrase->count}, 1, phrase->family + word.hash);
    phrase->words[phrase->count++] = word;
}

// A field's value in quotes is one word, unless it says what happened. So is the name of a process.
static size_t word_end(struct span shape, size_t at, struct span previous)
{
    struct span rest = span_slice(shape, at, shape.size);
    const char *quote = memchr(rest.data, '"', rest.size);
    if (quote && span_ends_with(span_slice(shape, 0, at), "=\"") &&
        !word_precedes_state(previous) && !word_is_trouble(previous))
        return (size_t)(quote - shape.data);
    const char *bracket = memchr(rest.data, ')', MIN(rest.size, LONGEST_BRACKETED));
    if (bracket && span_ends_with(span_slice(shape, 0, at), "rocess " MASK " ("))
        return (size_t)(bracket - shape.data);
    return span_starts_with(rest, span_of(MASK)) ? at + strlen(MASK) : mask_word_end(shape, at);
}

void phrase_parse(struct phrase *phrase, struct span shape)
{
    phrase->count = 0;
    phrase->family = 0;
    phrase->trouble = false;
    struct span previous = {shape.data, 0};
    for (size_t at = 0, end; at < shape.size && phrase->count < PHRASE_WORDS;
         at = MAX(end, at + 1)) {
        end = word_end(shape, at, previous);
        if (end == at)
            continue;
        struct span word = span_slice(shape, at, end - at);
        enum role role =
            role_of(word, previous, span_between(previous.data + previous.size, word.data),
                    span_slice(shape, end, shape.size));
        bool server_error = word.size == 3 && *word.data == '5' && is_digit(word.data[2]);
        phrase->trouble |= role == ROLE_FIXED && (server_error || word_is_trouble(word));
        if (at == 0 && word_is_capitals(word) &&
            word_level(word)) // it must be the same, but is no evidence of likeness
            phrase->family = word_level(word);
        else
            add_word(phrase, shape, (struct word){0, (uint16_t)at, (uint16_t)end, role});
        // A value is no cue for the next word, even if the user is called "server".
        previous = role == ROLE_VALUE ? (struct span){word.data + word.size, 0} : word;
    }
    phrase->family = phrase->family << 8 | phrase->count;
}

// How many equal words it takes to believe that a difference is only one of value.
static unsigned evidence_needed(enum role a, enum role b, bool first)
{
    static const uint8_t needed[ROLE_FIXED + 1][ROLE_FIXED + 1] = {
        [ROLE_MASK] = {0, 0, 1, 1, PHRASE_WORDS},
        [ROLE_VALUE] = {0, 0, 1, 3, PHRASE_WORDS},
        [ROLE_NAME] = {1, 1, 2, 3, PHRASE_WORDS},
        [ROLE_PLAIN] = {1, 3, 3, PHRASE_WORDS, PHRASE_WORDS},
        [ROLE_FIXED] = {PHRASE_WORDS, PHRASE_WORDS, PHRASE_WORDS, PHRASE_WORDS, PHRASE_WORDS},
    };
    // A message's first word is its subject, unless it is placed as a value: "java[7]: segfault".
    return first && MAX(a, b) > ROLE_VALUE ? PHRASE_WORDS : needed[a][b];
}

struct likeness phrase_compare(const struct phrase *phrase, const struct word *words)
{
    unsigned equal = 0, needed = 0, unlike = 0;
    uint64_t differing = 0;
    for (uint32_t i = 0; i < phrase->count; i++) {
        struct word a = phrase->words[i], b = words[i];
        if (a.hash == b.hash) {
            equal += a.role != ROLE_MASK;
            continue;
        }
        differing |= (uint64_t)1 << i;
        needed += evidence_needed(a.role, b.role, i == 0);
        if (++unlike > 1 && needed > phrase->count)
            break;
    }
    if (differing && !equal)
        return (struct likeness){false, UINT64_MAX};
    return (struct likeness){needed <= equal, differing};
}
