// What each kind makes of a text, what it holds, and when it lets go.
#include "tests/unit/check.h"
#include "tests/unit/text/transcript.h"

static void symbols_are_runs_of_non_space(void **state)
{
    (void)state;
    expect_tokens(TOKENS_SYMBOLS, "a bc,\td\n\n  \ne", "a|bc,|d|$|e|");
    expect_tokens(TOKENS_SYMBOLS, "\n\n", "");
    expect_tokens(TOKENS_SYMBOLS, "a\x01z longer-than-eight-bytes ",
                  "a\x01z|longer-than-eight-bytes|");
}

static void lines_are_whole_but_for_trailing_blanks(void **state)
{
    (void)state;
    expect_tokens(TOKENS_LINES, "ls  -l \t\n  cd\n \n\nmake\u00A0", "ls  -l|  cd|$|make|");
    expect_tokens(TOKENS_LINES, "\xFF\xFE caf\xE9\n\xE2\x80", "\xFF\xFE caf\xE9|\xE2\x80|");
}

static void chars_are_code_points_in_nfc(void **state)
{
    (void)state;
    expect_tokens(TOKENS_CHARS, "e\u0301q\u0301 \u1112\u1161\u11AB\t\n\n",
                  "é|q|\u0301| |한|\t|\n|\n|");
}

static void bytes_change_nothing(void **state)
{
    (void)state;
    expect_tokens(TOKENS_BYTES, "\uFEFF\r\n\xFF", "\xEF|\xBB|\xBF|\r|\n|\xFF|");
}

static void saved_files_give_the_clean_result(void **state)
{
    (void)state;
    static const char *const files[] = {
        "é a\n\nb\n",       "é a\r\n\r\nb\r\n",  "é a\r\rb\r",        "\uFEFFé a\n\nb\n",
        "e\u0301 a\n\nb\n", "é\u00A0a\n\r\nb\n", "é\u3000a\r\rb\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        expect_tokens(TOKENS_SYMBOLS, files[i], "é|a|$|b|$|");
        expect_tokens(TOKENS_WORDS, files[i], "é|a|$|b|");
        expect_tokens(TOKENS_CHARS, files[i], "é| |a|\n|\n|b|\n|");
        expect_tokens(TOKENS_LINES, files[i], "é a|$|b|");
    }
}

static void symbols_come_as_soon_as_they_are_certain(void **state)
{
    (void)state;
    static const struct {
        enum tokens kind;
        const char *steps[4][2];
    } cases[] = {
        {TOKENS_SYMBOLS, {{"ab", ""}, {" ", "ab|"}, {"c\r", "c|$|"}, {"\nd\n", "d|$|"}}},
        {TOKENS_LINES, {{"a b", ""}, {"\r", "a b|"}, {"\n", ""}, {"\r", "$|"}}},
        {TOKENS_CHARS, {{"ae", "a|"}, {"\u0301", ""}, {"\r", "é|\n|"}, {"\n", ""}}},
        {TOKENS_WORDS, {{"so,", "so|"}, {" we'", ",|"}, {"d go.", "we'd|"}, {" ", "go|.|$|"}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tokenizer *tokenizer = tokenizer_new(cases[i].kind);
        for (size_t step = 0; step < COUNT_OF(cases[i].steps); step++)
            expect_fed(tokenizer, cases[i].steps[step][0], cases[i].steps[step][1]);
        assert_true(tokenizer_bytes(tokenizer) < 200);
        tokenizer_free(tokenizer);
    }
}

static void a_flush_starts_a_fresh_input_on_the_same_line(void **state)
{
    (void)state;
    struct tokenizer *tokenizer = tokenizer_new(TOKENS_SYMBOLS);
    struct token_list list = {0};
    byte_array transcript = {0};
    tokenizer_feed(tokenizer, span_of("a\r\n\rb"), &list);
    tokenizer_flush(tokenizer, &list);
    tokenizer_feed(tokenizer, span_of("\uFEFF\nc "), &list);
    tokenizer_flush(tokenizer, &list);
    tokenizer_continue(tokenizer);
    tokenizer_feed(tokenizer, span_of("\n"), &list);
    transcript_add(&transcript, &list, true);
    transcript_expect(&transcript, "1:a|1:$|3:b|4:c|4:$|");
    tokenizer_free(tokenizer);
}

static void erasing_takes_back_whole_characters(void **state)
{
    (void)state;
    struct tokenizer *tokenizer = tokenizer_new(TOKENS_WORDS);
    expect_fed(tokenizer, "un cafe\u0301я\xE2\x80", "un|");
    assert_int_equal(tokenizer_erase(tokenizer, 3), 3);
    expect_fed(tokenizer, "fe didn'", "caffe|");
    assert_int_equal(tokenizer_erase(tokenizer, 2), 2);
    expect_fed(tokenizer, " no", "did|");
    assert_int_equal(tokenizer_erase(tokenizer, 9), 2);
    assert_int_equal(tokenizer_held(tokenizer).size, 0);
    tokenizer_free(tokenizer);
}

// `expected` is the tokens that held text completes, and then the prefix.
static void expect_peek(enum tokens kind, const char *text, const char *expected)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct token_list list = {0};
    byte_array transcript = {0}, prefix = {0};
    tokenizer_feed(tokenizer, span_of(text), &list);
    token_list_clear(&list);
    struct span begun = tokenizer_peek(tokenizer, &list);
    tokenizer_free(tokenizer);
    bytes_append(&prefix, begun);
    transcript_add(&transcript, &list, false);
    bytes_append(&transcript, bytes_span(&prefix));
    transcript_expect(&transcript, expected);
    ARRAY_FREE(prefix);
}

static void a_peek_gives_context_and_prefix(void **state)
{
    (void)state;
    expect_peek(TOKENS_SYMBOLS, "a cafe\u0301\xC3", "café");
    expect_peek(TOKENS_LINES, "ls\ngit\u00A0", "git ");
    expect_peek(TOKENS_CHARS, "cafe\u0301", "é|");
    expect_peek(TOKENS_BYTES, "ab", "");
    expect_peek(TOKENS_WORDS, "the d", "d");
    expect_peek(TOKENS_WORDS, "I didn'", "didn'");
    expect_peek(TOKENS_WORDS, "well,", ",|");
    expect_peek(TOKENS_WORDS, "the end.", "end|.|$|");
    expect_peek(TOKENS_WORDS, "ask Dr.", "Dr|.|");
    expect_peek(TOKENS_WORDS, "\"No!\" Th", "$|Th");
    expect_peek(TOKENS_WORDS, "\"No!\" sa", "sa");
    expect_peek(TOKENS_WORDS, "我的", "的|");
}

static void whole_symbols_are_spelled_and_checked(void **state)
{
    (void)state;
    struct token_list list = {0};
    struct status status;
    struct span loose = span_of("e\u0301\u00A0");
    assert_true(span_equal(symbol_normalise(TOKENS_SYMBOLS, loose, &list), span_of("é\u00A0")));
    assert_true(span_equal(symbol_normalise(TOKENS_LINES, loose, &list), span_of("é ")));
    assert_true(span_equal(symbol_normalise(TOKENS_BYTES, loose, &list), loose));
    token_list_free(&list);
    assert_true(symbol_check(TOKENS_CHARS, span_of("é"), &status));
    assert_false(symbol_check(TOKENS_CHARS, span_of("ab"), &status));
    assert_false(symbol_check(TOKENS_CHARS, span_of("\xE9"), &status));
    assert_false(symbol_check(TOKENS_BYTES, span_of("é"), &status));
    assert_false(symbol_check(TOKENS_SYMBOLS, span_of(""), &status));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_runs_of_non_space),
        cmocka_unit_test(lines_are_whole_but_for_trailing_blanks),
        cmocka_unit_test(chars_are_code_points_in_nfc),
        cmocka_unit_test(bytes_change_nothing),
        cmocka_unit_test(saved_files_give_the_clean_result),
        cmocka_unit_test(symbols_come_as_soon_as_they_are_certain),
        cmocka_unit_test(a_flush_starts_a_fresh_input_on_the_same_line),
        cmocka_unit_test(erasing_takes_back_whole_characters),
        cmocka_unit_test(a_peek_gives_context_and_prefix),
        cmocka_unit_test(whole_symbols_are_spelled_and_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
