// Words and sentences of prose, and the way back to it. libunistring is the reference.
#include <uninorm.h>
#include <unistr.h>
#include <uniwbrk.h>

#include "tests/unit/check.h"
#include "tests/unit/text/transcript.h"

static void words_and_marks_are_symbols(void **state)
{
    (void)state;
    expect_tokens(TOKENS_WORDS, "Он didn't, don’t pay 3,000.50 (well-known)",
                  "Он|didn't|,|don’t|pay|3,000.50|(|well|-|known|)|");
    expect_tokens(TOKENS_WORDS, "我爱猫 ที่นี่", "我|爱|猫|ที่|นี่|");
    expect_tokens(TOKENS_WORDS, "a\u200Bb \x1A", "a|b|");
}

static void sentences_end_at_stops_and_blank_lines(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"One. two! Three?\nFour", "One|.|$|two|!|$|Three|?|$|Four|"},
        {"hard\nwrapped\n \nnext", "hard|wrapped|$|next|"},
        {"Mr. J. Smith, e.g. Dr. No", "Mr|.|J|.|Smith|,|e.g|.|Dr|.|No|"},
        {"the U.S. Army", "the|U.S|.|Army|"},
        {"So do I. Then", "So|do|I|.|$|Then|"},
        {"pens etc. and ink etc. Then", "pens|etc|.|and|ink|etc|.|$|Then|"},
        {"at 5 p.m. on Jan. 3. Then", "at|5|p.m|.|on|Jan|.|3|.|$|Then|"},
        {"1. Take 3.5 g", "1|.|Take|3.5|g|"},
        {"\"Go!\" said he. \"No.\" She", "\"|Go|!|\"|said|he|.|$|\"|No|.|\"|$|She|"},
        {"„Geh.“ Er (ging.) Ja", "„|Geh|.|“|$|Er|(|ging|.|)|$|Ja|"},
        {"« Il part. Vite. » Elle reste. » Non", "«|Il|part|.|$|Vite|.|»|$|Elle|reste|.|$|»|Non|"},
        {"«\u00A0Viens\u202F!\u00A0» dit-il. Oui", "«|Viens|!|»|dit|-|il|.|$|Oui|"},
        {"« Ah… » Il dit : « ‹ Va. › », puis", "«|Ah|…|»|$|Il|dit|:|«|‹|Va|.|›|»|,|puis|"},
        {"« Un.\n\nDeux. » Trois", "«|Un|.|$|Deux|.|»|$|Trois|"},
        {"»Geh!« Er ging. »Nein.« Ja", "»|Geh|!|«|$|Er|ging|.|$|»|Nein|.|«|$|Ja|"},
        {"well... maybe… Yes", "well|.|.|.|maybe|…|$|Yes|"},
        {"see a.org/?q=1 now", "see|a.org|/|?|q|=|1|now|"},
        {"好。「对！」是？“嗯”", "好|。|$|「|对|！|」|$|是|？|$|“|嗯|”|"},
        {"यह है। वह", "यह|है|।|$|वह|"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_tokens(TOKENS_WORDS, cases[i][0], cases[i][1]);
}

static void append_normal(byte_array *out, const char *text, size_t size)
{
    uint8_t *normal = u8_normalize(UNINORM_NFC, (const uint8_t *)text, size, NULL, &size);
    bytes_append(out, (struct span){(const char *)normal, size});
    free(normal);
}

// The symbols of `text`, each followed by `after`, without the ends.
static byte_array symbols_of(enum tokens kind, struct span text, const char *after)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct token_list list = {0};
    byte_array symbols = {0};
    tokenizer_feed(tokenizer, text, &list);
    tokenizer_flush(tokenizer, &list);
    ARRAY_EACH (token, list.tokens) {
        bytes_append(&symbols, token_text(*token));
        bytes_append(&symbols, span_of(token->text ? after : ""));
    }
    tokenizer_free(tokenizer);
    token_list_free(&list);
    return symbols;
}

static void expect_equal(byte_array actual, byte_array expected)
{
    ARRAY_PUSH(expected, '\0');
    transcript_expect(&actual, expected.items);
    ARRAY_FREE(expected);
}

static void breaks_are_those_of_libunistring(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a",  "Zz", "é", "7",       "א",      "ア",      "猫",
                                         "_",  ".",  ",", ":",       "·",      "'",       "’",
                                         "\"", "-",  "🇩", "a\u00AD", "\u0301", "👩\u200D👩"};
    struct rng rng = {1};
    byte_array text = {0};
    for (int round = 0; round < 50000; round++) {
        text_draw(&text, pieces, COUNT_OF(pieces), 7, &rng);
        char breaks[128];
        u8_wordbreaks((const uint8_t *)text.items, text.count, breaks);
        byte_array expected = {0};
        for (size_t start = 0, at = 1; at <= text.count; at++) {
            if (at < text.count && !breaks[at])
                continue;
            append_normal(&expected, text.items + start, at - start);
            ARRAY_PUSH(expected, '|');
            start = at;
        }
        expect_equal(symbols_of(TOKENS_WORDS, bytes_span(&text), "|"), expected);
    }
    ARRAY_FREE(text);
}

// Every character that has parts, both whole and taken apart, between others that it may join.
static void chars_in_pieces_give_the_nfc_of_the_whole(void **state)
{
    (void)state;
    for (ucs4_t code = 0xA1; code < 0x30000; code++) {
        ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
        if (uc_canonical_decomposition(code, parts) < 0 || code == 0x2000 || code == 0x2001)
            continue; // those two are spaces
        uint8_t text[64] = "a";
        size_t size = (size_t)u8_uctomb(text + 1, code, 4), room = 32;
        u8_normalize(UNINORM_NFD, text + 1, size, text + 1 + size, &room);
        struct span both = {(const char *)text, 1 + size + room};
        byte_array expected = {0};
        append_normal(&expected, both.data, both.size);
        expect_equal(symbols_of(TOKENS_CHARS, both, ""), expected);
    }
}

static void expect_joined(enum tokens kind, const char *text)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct token_list list = {0};
    ARRAY(struct span) symbols = {0};
    tokenizer_feed(tokenizer, span_of(text), &list);
    tokenizer_flush(tokenizer, &list);
    ARRAY_EACH (token, list.tokens)
        if (token->text)
            ARRAY_PUSH(symbols, token_text(*token));
    byte_array joined = {0};
    symbols_join(kind, symbols.items, symbols.count, &joined);
    transcript_expect(&joined, text);
    ARRAY_FREE(symbols);
    token_list_free(&list);
    tokenizer_free(tokenizer);
}

static void joining_gives_the_text_back(void **state)
{
    (void)state;
    static const char *const prose[] = {
        "He said, \"I didn't (ever) pay $5; it's 20% off!\" and left.",
        "The dogs' well-known rule—wait… and/or 'go' at 10:30: now?",
        "`Oh dear,' she said. “Why?” ¿Qué? That is all.\"",
        "我爱猫，你呢？",
        "한국어 단어 & слова",
    };
    for (size_t i = 0; i < COUNT_OF(prose); i++)
        expect_joined(TOKENS_WORDS, prose[i]);
    for (enum tokens kind = 0; kind < TOKENS_LOG; kind++)
        expect_joined(kind, kind < TOKENS_CHARS ? "é b" : "é b\nc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_and_marks_are_symbols),
        cmocka_unit_test(sentences_end_at_stops_and_blank_lines),
        cmocka_unit_test(breaks_are_those_of_libunistring),
        cmocka_unit_test(chars_in_pieces_give_the_nfc_of_the_whole),
        cmocka_unit_test(joining_gives_the_text_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
