// The source for plain text, which a tokenizer cuts into symbols.
#include "daemon/model/source/text_scan.h"

enum { INPUT_VERSION = 1 };

struct text_input {
    enum tokens kind;
    struct tokenizer *tokenizer;
};

static void *create(const struct settings *settings, struct vocab *vocab, struct status *status)
{
    (void)vocab, (void)status;
    enum tokens *kind = NEW(enum tokens);
    *kind = (enum tokens)settings->tokens;
    return kind;
}

// One more symbol may come from held text, and one ending.
static struct amount estimate(const void *state, struct span text, bool closely)
{
    (void)closely;
    size_t size = text.size;
    switch (*(const enum tokens *)state) {
    case TOKENS_BYTES:
        return (struct amount){size + 1, MIN(size, 256), 256};
    case TOKENS_CHARS:
        return (struct amount){size + 2, size / 2 + 128, size};
    default:
        return (struct amount){size + 2, size / 2 + 2, size};
    }
}

static void *open_input(void *state)
{
    struct text_input *input = NEW(struct text_input);
    input->kind = *(enum tokens *)state;
    input->tokenizer = tokenizer_new(input->kind);
    return input;
}

static struct tokenizer *tokenizer_of(const void *input)
{
    return ((const struct text_input *)input)->tokenizer;
}

static void close_input(void *input)
{
    tokenizer_free(tokenizer_of(input));
    free(input);
}

static bool check(const void *input, size_t erase, struct span text, bool last,
                  struct status *status)
{
    return tokenizer_check(tokenizer_of(input), erase, text, last, status);
}

static bool next(void *input, struct scan *scan)
{
    return scan_tokens(tokenizer_of(input), scan);
}

static size_t erase(void *input, size_t characters)
{
    return tokenizer_erase(tokenizer_of(input), characters);
}

static struct span peek(const void *input, struct token_list *out)
{
    return tokenizer_peek(tokenizer_of(input), out);
}

static bool forget(void *state, struct span secret)
{
    const struct text_input *input = state;
    struct span held = tokenizer_held(input->tokenizer);
    if (!held.size || (!span_contains(held, secret) && !span_starts_with(secret, held)))
        return true;
    if (input->kind == TOKENS_CHARS)
        return false;
    tokenizer_erase(input->tokenizer, SIZE_MAX);
    return true;
}

static size_t input_bytes(const void *input)
{
    return sizeof(struct text_input) + tokenizer_bytes(tokenizer_of(input));
}

static void save_input(const void *input, struct writer *writer)
{
    write_section(writer, "tokenizer", INPUT_VERSION);
    tokenizer_save(tokenizer_of(input), writer);
}

static void load_input(void *state, struct reader *reader)
{
    struct text_input *input = state;
    read_section(reader, "tokenizer", INPUT_VERSION);
    tokenizer_free(input->tokenizer);
    input->tokenizer = tokenizer_load(reader, input->kind);
}

const struct source_ops text_source = {
    .part = {"text", .version = 1},
    .create = create,
    .estimate = estimate,
    .open = open_input,
    .close = close_input,
    .check = check,
    .next = next,
    .erase = erase,
    .peek = peek,
    .forget = forget,
    .input_bytes = input_bytes,
    .save_input = save_input,
    .load_input = load_input,
};
