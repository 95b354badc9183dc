// The scan of `words`: the word breaks of Unicode's annex 29, whose rule numbers are cited, on
// libunistring's properties. Its own u8_wordbreaks needs the whole text, so it cannot say which
// breaks are certain in a stream; the tests compare the two.
#include <unictype.h>
#include <uniwbrk.h>

#include "common/text/scanner.h"

enum { CURLY_APOSTROPHE = 0x2019 };

static bool is_letter(int property)
{
    return property == WBP_ALETTER || property == WBP_HL;
}

static bool is_alphanumeric(int property)
{
    return is_letter(property) || property == WBP_NUMERIC;
}

static bool is_word_part(int property)
{
    return is_alphanumeric(property) || property == WBP_KATAKANA || property == WBP_EXTENDNUMLET;
}

// WB5, WB8 to WB10, WB13 to WB13b, WB15 and WB16.
static bool joins(int last, int next)
{
    if (last == WBP_EXTENDNUMLET || next == WBP_EXTENDNUMLET)
        return is_word_part(last) && is_word_part(next);
    if (last == WBP_KATAKANA || last == WBP_RI)
        return next == last;
    return is_alphanumeric(last) && is_alphanumeric(next);
}

// Whether punctuation is inside the word if the right character follows, as in didn't and 3.14.
static bool may_link(int last, int link)
{
    bool either = link == WBP_MIDNUMLET || link == WBP_SQ;
    if (last == WBP_NUMERIC)
        return either || link == WBP_MIDNUM;
    return is_letter(last) &&
           (either || link == WBP_MIDLETTER || (last == WBP_HL && link == WBP_DQ));
}

// WB6, WB7, WB7b, WB7c, WB11 and WB12.
static bool links(int last, int link, int next)
{
    return last == WBP_NUMERIC || link == WBP_DQ ? next == last : is_letter(next);
}

// Takes `code`, which is `word->scanned` bytes in, if the word may go on with it.
static bool word_take(struct progress *word, ucs4_t code)
{
    int next = uc_wordbreak_property(code);
    bool after_joiner = word->joiner;
    word->joiner = next == WBP_ZWJ;
    if (next == WBP_EXTEND || next == WBP_FORMAT || next == WBP_ZWJ) // WB4
        return true;
    if (word->link_at) {
        if (!links(word->last, word->link, next))
            return false;
        word->link_at = 0;
    } else if (may_link(word->last, next)) {
        word->link_at = word->scanned;
        word->link = (uint8_t)next;
        return true;
    } else if (!joins(word->last, next) &&
               !(after_joiner && uc_is_property_extended_pictographic(code))) { // WB3c
        return false;
    }
    word->last = next == WBP_RI ? WBP_OTHER : (uint8_t)next; // a flag is one pair
    return true;
}

static const char *ascii_letters_skip(const char *at, const char *end)
{
    while (at < end && (uint8_t)((*at | 0x20) - 'a') < 26)
        at++;
    return at;
}

// Goes on with the word that `text` starts with, and returns whether a character ended it.
static bool word_scan(struct progress *word, struct span text)
{
    const char *end = text.data + text.size;
    while (word->scanned < text.size) {
        const char *at = text.data + word->scanned;
        if (word->last == WBP_ALETTER && !word->link_at && !word->joiner) {
            at = ascii_letters_skip(at, end);
            word->scanned = (uint32_t)(at - text.data);
            if (at == end)
                break;
        }
        struct character next = character_at(at, end);
        if (code_is_space(next.code) || !word_take(word, next.code))
            return true;
        word->scanned += next.size;
    }
    return false;
}

// The size of a word that has ended. Punctuation that links it to nothing is no part of it, but
// for the apostrophe after a Hebrew letter (WB7a).
static size_t word_size(const struct progress *word)
{
    bool kept = !word->link_at || (word->last == WBP_HL && word->link == WBP_SQ);
    return kept ? word->scanned : word->link_at;
}

// Emits the word that `text` starts with, and returns its end.
static const char *emit_word(struct scanner *scanner, struct span text, struct token_list *out)
{
    size_t size = word_size(&scanner->progress);
    struct span word = symbol_normalise(TOKENS_WORDS, (struct span){text.data, size}, out);
    if (sentence_pass_token(&scanner->prose, word, span_slice(text, size, SIZE_MAX)))
        scanner_end_sequence(scanner, out);
    scanner_emit(scanner, word, out);
    scanner->blank_line = false;
    scanner->progress = (struct progress){0};
    return text.data + size;
}

static const char *pass_space(struct scanner *scanner, const char *at, const char *end,
                              struct token_list *out)
{
    struct character space = character_at(at, end);
    bool line_end = code_is_line_end(space.code);
    if (sentence_pass_space(&scanner->prose) || (line_end && scanner->blank_line)) {
        scanner_end_sequence(scanner, out);
        scanner->prose.sentence = SENTENCE_EMPTY;
    }
    scanner->blank_line |= line_end;
    return line_end ? scanner_pass_line_end(scanner, at, end) : at + space.size;
}

// Controls and marks of format, such as a zero-width space, are neither words nor punctuation.
static bool is_invisible(ucs4_t code)
{
    return code < ' ' || (code >= 0x7F && (uc_is_general_category(code, UC_CATEGORY_Cc) ||
                                           uc_is_general_category(code, UC_CATEGORY_Cf)));
}

// Passes what lies between words, and takes the first character of the next, if there is one.
static const char *word_begin(struct scanner *scanner, const char *at, const char *end,
                              struct token_list *out)
{
    while (at < end) {
        struct character first = character_at(at, end);
        if (code_is_space(first.code)) {
            at = pass_space(scanner, at, end, out);
        } else if (is_invisible(first.code)) {
            at += first.size;
        } else {
            scanner->progress.scanned = first.size;
            scanner->progress.last = (uint8_t)uc_wordbreak_property(first.code);
            break;
        }
    }
    return at;
}

const char *scan_words(struct scanner *scanner, struct span text, bool last, struct token_list *out)
{
    const char *start = text.data, *end = text.data + text.size;
    for (;;) {
        if (!scanner->progress.scanned)
            start = word_begin(scanner, start, end, out);
        struct span rest = span_between(start, end);
        if (!rest.size || !(word_scan(&scanner->progress, rest) || last))
            return start;
        start = emit_word(scanner, rest, out);
    }
}

// Whether more letters are likely, as after "didn'" and unlike after "end." or a comma.
static bool word_goes_on(const struct progress *word, struct span held)
{
    if (!word->link_at)
        return is_word_part(word->last);
    ucs4_t link = character_at(held.data + word->link_at, held.data + held.size).code;
    return link == '\'' || link == CURLY_APOSTROPHE;
}

struct span words_peek(struct scanner *scanner, struct span held, struct token_list *out)
{
    if (word_goes_on(&scanner->progress, held)) {
        if (sentence_pass_token(&scanner->prose, held, span_of("")))
            scanner_end_sequence(scanner, out);
        return held;
    }
    scan_words(scanner, held, true, out);
    if (sentence_pass_space(&scanner->prose) || scanner->prose.sentence == SENTENCE_SPACED)
        scanner_end_sequence(scanner, out);
    return span_of("");
}
