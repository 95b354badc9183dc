#include "tests/unit/text/transcript.h"

#include <stdio.h>

#include "tests/unit/check.h"

void transcript_add(byte_array *transcript, struct token_list *list, bool numbered)
{
    ARRAY_EACH (token, list->tokens) {
        char number[16];
        snprintf(number, sizeof number, "%u:", token->line);
        bytes_append(transcript, span_of(numbered ? number : ""));
        bytes_append(transcript, token->text ? token_text(*token) : span_of("$"));
        ARRAY_PUSH(*transcript, '|');
    }
    token_list_free(list);
}

void transcript_expect(byte_array *transcript, const char *expected)
{
    ARRAY_PUSH(*transcript, '\0');
    assert_string_equal(transcript->items, expected);
    ARRAY_FREE(*transcript);
}

static void expect_listed(struct token_list *list, const char *expected)
{
    byte_array transcript = {0};
    transcript_add(&transcript, list, false);
    transcript_expect(&transcript, expected);
}

void expect_fed(struct tokenizer *tokenizer, const char *text, const char *expected)
{
    struct token_list list = {0};
    tokenizer_feed(tokenizer, span_of(text), &list);
    expect_listed(&list, expected);
}

void expect_tokens(enum tokens kind, const char *text, const char *expected)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    struct token_list list = {0};
    struct status status;
    assert_true(tokenizer_check(tokenizer, 0, span_of(text), true, &status));
    tokenizer_feed(tokenizer, span_of(text), &list);
    tokenizer_flush(tokenizer, &list);
    tokenizer_free(tokenizer);
    expect_listed(&list, expected);
}

void text_draw(byte_array *text, const char *const *pieces, size_t count, uint32_t most,
               struct rng *rng)
{
    text->count = 0;
    for (uint32_t left = rng_below(rng, most + 1); left; left--)
        bytes_append(text, span_of(pieces[rng_below(rng, (uint32_t)count)]));
}
