// Tokens written down as "a|b|$|", with $ for the end of a sequence, so that tests compare strings.
#pragma once

#include "common/base/rng.h"
#include "common/text/tokenizer.h"

// Appends the list's tokens, each after its line and a colon if `numbered`, and clears the list.
void transcript_add(byte_array *transcript, struct token_list *list, bool numbered);
// Fails the test unless they are equal, and empties the transcript.
void transcript_expect(byte_array *transcript, const char *expected);

// Feeds `text`, and expects these tokens to come out at once.
void expect_fed(struct tokenizer *tokenizer, const char *text, const char *expected);
// Expects these tokens of a whole input.
void expect_tokens(enum tokens kind, const char *text, const char *expected);

// Replaces `text` with up to `most` of the `pieces`, drawn at random.
void text_draw(byte_array *text, const char *const *pieces, size_t count, uint32_t most,
               struct rng *rng);
