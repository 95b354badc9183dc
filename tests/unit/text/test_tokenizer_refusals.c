// Other encodings, symbols past the limit, and damaged saved state.
#include "common/base/bounds.h"
#include "tests/unit/check.h"
#include "tests/unit/text/transcript.h"

#define LITERAL(text) ((struct span){text, sizeof(text) - 1})

static void expect_refusal(enum tokens kind, struct span text, const char *start, const char *part)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct status status;
    assert_false(tokenizer_check(tokenizer, 0, text, true, &status));
    if (!span_starts_with(span_of(status.message), span_of(start)) || !strstr(status.message, part))
        fail_msg("%s", status.message);
    tokenizer_free(tokenizer);
}

static void other_encodings_are_named(void **state)
{
    (void)state;
    for (enum tokens kind = TOKENS_SYMBOLS; kind <= TOKENS_CHARS; kind++) {
        expect_refusal(kind, LITERAL("a\r\nb\rcaf\xE9 c"), "line 3 ", "--encoding WINDOWS-1252");
        expect_refusal(kind, LITERAL("\n\xE2\x80"), "line 2 ", "cut short");
        expect_refusal(kind, LITERAL("\xED\xA0\x80"), "line 1 ", "0xED");
        expect_refusal(kind, LITERAL("\xFF\xFE\x2B\x73"), "line 1 ", "--encoding UTF-16");
    }
    expect_refusal(TOKENS_LINES, LITERAL("\xFF\xFEl\0s\0"), "line 1 ", "--encoding UTF-16");
    expect_refusal(TOKENS_LINES, LITERAL("\0l\0s\0 \0x"), "line 1 ", "--encoding UTF-16BE");
    expect_refusal(TOKENS_WORDS, LITERAL("l\0s\0 \0x\0"), "line 1 ", "--encoding UTF-16LE");
    expect_refusal(TOKENS_WORDS, LITERAL("\xFF\xFE\0\0l\0\0\0"), "line 1 ", "--encoding UTF-32");
}

static void erasing_frees_a_stream_from_half_a_character(void **state)
{
    (void)state;
    struct tokenizer *tokenizer = tokenizer_new(TOKENS_SYMBOLS);
    struct status status;
    expect_fed(tokenizer, "caf\xE9", "");
    assert_false(tokenizer_check(tokenizer, 0, span_of(""), true, &status));
    assert_false(tokenizer_check(tokenizer, 0, span_of(" "), false, &status));
    assert_true(tokenizer_check(tokenizer, 1, span_of("é "), true, &status));
    tokenizer_free(tokenizer);
}

// Two short lines, then `count` copies of `unit`.
static byte_array long_text(const char *unit, size_t count)
{
    byte_array text = {0};
    bytes_append(&text, span_of("a\nb\n"));
    while (count--)
        bytes_append(&text, span_of(unit));
    return text;
}

// Checks and feeds `step` bytes at a time. Returns how many were taken.
static size_t feed_checked(enum tokens kind, byte_array text, size_t step)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct token_list list = {0};
    struct status status;
    size_t at = 0;
    for (; at < text.count; at += step) {
        struct span piece = span_slice(bytes_span(&text), at, step);
        if (!tokenizer_check(tokenizer, 0, piece, false, &status)) {
            assert_int_equal(status.code, STATUS_TOO_LARGE);
            assert_memory_equal(status.message, "line 3 ", 7);
            break;
        }
        tokenizer_feed(tokenizer, piece, &list);
        token_list_clear(&list);
    }
    tokenizer_free(tokenizer);
    token_list_free(&list);
    free(text.items);
    return MIN(at, text.count);
}

static void the_limit_is_on_symbols_alone(void **state)
{
    (void)state;
    const size_t most = MAX_SYMBOL_BYTES, all = 1 << 20;
    const enum tokens kinds[] = {TOKENS_SYMBOLS, TOKENS_WORDS, TOKENS_LINES};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_int_equal(feed_checked(kinds[i], long_text("x", most), all), 4 + most);
        assert_int_equal(feed_checked(kinds[i], long_text("x", most + 1), all), 0);
        assert_int_equal(feed_checked(kinds[i], long_text("x", most + 9), 1), 4 + most);
    }
    assert_int_equal(feed_checked(TOKENS_LINES, long_text("x ", most), all), 0);
    assert_int_equal(feed_checked(TOKENS_SYMBOLS, long_text("x\t", most), all), 4 + 2 * most);
    assert_int_equal(feed_checked(TOKENS_WORDS, long_text("猫", most), all), 4 + 3 * most);
    assert_int_equal(feed_checked(TOKENS_CHARS, long_text("\u0301", most), all), 4 + 2 * most);
}

static void unchecked_text_is_held_within_bounds(void **state)
{
    (void)state;
    byte_array text = long_text("\u0301", 2000);
    struct token_list list = {0};
    for (enum tokens kind = 0; kind < TOKENS_LOG; kind++) {
        struct tokenizer *tokenizer = tokenizer_new(kind);
        for (int i = 0; i < 100; i++) {
            tokenizer_feed(tokenizer, span_slice(bytes_span(&text), 4, SIZE_MAX), &list);
            assert_true(tokenizer_held(tokenizer).size < 3UL * MAX_SYMBOL_BYTES);
            ARRAY_EACH (token, list.tokens)
                assert_in_range(token->size, 1, MAX_SYMBOL_BYTES);
            token_list_free(&list);
        }
        tokenizer_feed(tokenizer, span_of("\n"), &list);
        assert_true(tokenizer_bytes(tokenizer) < 200);
        tokenizer_free(tokenizer);
        token_list_free(&list);
    }
    ARRAY_FREE(text);
}

static void damaged_state_is_refused(void **state)
{
    (void)state;
    const struct span damaged[] = {LITERAL("\0\0\1\0\0\5ab"), LITERAL("\x09\0\1\0\0\0"),
                                   LITERAL("\0\x40\1\0\0\0")};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        struct reader reader = {.rest = damaged[i]};
        assert_null(tokenizer_load(&reader, TOKENS_WORDS));
        assert_true(reader.failed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_encodings_are_named),
        cmocka_unit_test(erasing_frees_a_stream_from_half_a_character),
        cmocka_unit_test(the_limit_is_on_symbols_alone),
        cmocka_unit_test(unchecked_text_is_held_within_bounds),
        cmocka_unit_test(damaged_state_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
