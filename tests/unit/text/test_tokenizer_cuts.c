// Neither a cut in the text, nor a restart there, changes the tokens.
#include "tests/unit/check.h"
#include "tests/unit/text/transcript.h"

static const char *const pieces[] = {
    "a",
    "Word",
    "Mr",
    "etc",
    "«",
    ". »",
    "3",
    "eight+bytes",
    "я",
    "猫",
    "ア",
    "א",
    " ",
    " ",
    "\t",
    "\n",
    "\r",
    "\r\n",
    ".",
    ",",
    "'",
    "\"",
    "!",
    "_",
    "。",
    "」",
    "\u00A0",
    "\u2003",
    "\uFEFF",
    "\u0301",
    "\u0323",
    "\u200D",
    "\u1112",
    "\u1161",
    "🇩",
    "👩",
    "\u0958",
    "\xE2",
    "\x80",
    "\xF0\x9F",
    "a line of text that is longer than the step in which text joins what is held",
    "Donaudampfschifffahrtselektrizitaetenhauptbetriebswerkbauunterbeamtengesellschaft",
};

static struct tokenizer *restart(struct tokenizer *tokenizer, enum tokens kind)
{
    struct writer writer = {0};
    tokenizer_save(tokenizer, &writer);
    tokenizer_free(tokenizer);
    struct reader reader = {.rest = bytes_span(&writer.bytes)};
    tokenizer = tokenizer_load(&reader, kind);
    assert_non_null(tokenizer);
    assert_int_equal(reader.rest.size, 0);
    ARRAY_FREE(writer.bytes);
    return tokenizer;
}

// Feeds `first` bytes, perhaps restarts, and feeds the rest `step` at a time. Each piece is a copy
// of its own, so that the sanitizers see any read outside it.
static byte_array transcribe(enum tokens kind, struct span text, size_t first, size_t step,
                             bool restarted)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct token_list list = {0}, peeked = {0};
    for (size_t at = 0, size = first; at < text.size; at += size, size = step) {
        struct span piece = span_slice(text, at, size);
        char *copy = mem_copy(piece.data, piece.size, 1);
        ARRAY_PUSH(list.storage, copy);
        tokenizer_feed(tokenizer, (struct span){copy, piece.size}, &list);
        tokenizer = restarted ? restart(tokenizer, kind) : tokenizer;
        tokenizer_peek(tokenizer, &peeked);
    }
    tokenizer_flush(tokenizer, &list);
    tokenizer_free(tokenizer);
    token_list_free(&peeked);
    byte_array transcript = {0};
    transcript_add(&transcript, &list, true);
    ARRAY_PUSH(transcript, '\0');
    return transcript;
}

static void expect_same(const byte_array *whole, byte_array cut)
{
    assert_string_equal(cut.items, whole->items);
    ARRAY_FREE(cut);
}

static void tokens_do_not_depend_on_the_cuts(void **state)
{
    (void)state;
    struct rng rng = {1};
    byte_array drawn = {0};
    for (unsigned round = 0; round < 2500; round++) {
        enum tokens kind = round % TOKENS_LOG;
        text_draw(&drawn, pieces, COUNT_OF(pieces), 16, &rng);
        struct span text = bytes_span(&drawn);
        byte_array whole = transcribe(kind, text, text.size, 1, false);
        expect_same(&whole, transcribe(kind, text, 1, 1, false));
        expect_same(&whole, transcribe(kind, text, 1, 1, true));
        for (size_t cut = 0; cut < text.size; cut++)
            expect_same(&whole, transcribe(kind, text, cut, text.size, rng_below(&rng, 2)));
        ARRAY_FREE(whole);
    }
    ARRAY_FREE(drawn);
}

static void the_check_does_not_depend_on_the_cuts(void **state)
{
    (void)state;
    struct rng rng = {2};
    struct token_list list = {0};
    byte_array drawn = {0};
    for (unsigned round = 0; round < 2000; round++) {
        text_draw(&drawn, pieces, COUNT_OF(pieces), 16, &rng);
        struct tokenizer *tokenizer = tokenizer_new(round % TOKENS_BYTES);
        struct status whole = {0}, cut = {0};
        tokenizer_check(tokenizer, 0, bytes_span(&drawn), true, &whole);
        for (size_t at = 0, size; at < drawn.count; at += size) {
            size = 1 + rng_below(&rng, 3);
            struct span piece = span_slice(bytes_span(&drawn), at, size);
            if (!tokenizer_check(tokenizer, 0, piece, at + size >= drawn.count, &cut))
                break;
            tokenizer_feed(tokenizer, piece, &list);
        }
        assert_int_equal(cut.code, whole.code);
        assert_memory_equal(cut.message, whole.message, strcspn(whole.message, ":"));
        tokenizer_free(tokenizer);
        token_list_free(&list);
    }
    ARRAY_FREE(drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_do_not_depend_on_the_cuts),
        cmocka_unit_test(the_check_does_not_depend_on_the_cuts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
