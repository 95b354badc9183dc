// The source for numbers: a vector on each line, and an empty line ends the sequence.
#include "daemon/model/source/text_scan.h"

enum { INPUT_VERSION = 1 };

struct numbers_input {
    struct value_format format; // a copy, so that a whole text can be read off the loop
    struct tokenizer *lines;
};

static void *create(const struct settings *settings, struct vocab *vocab, struct status *status)
{
    (void)vocab, (void)status;
    struct value_format *format = NEW(struct value_format);
    format->family = family_for((enum emission)settings->emission);
    return format;
}

static void save(const void *format, struct writer *writer)
{
    write_uint(writer, ((const struct value_format *)format)->width);
}

static void load(void *format, struct reader *reader)
{
    ((struct value_format *)format)->width = read_below(reader, MAX_WIDTH + 1);
}

static struct amount estimate(const void *state, struct span text, bool closely)
{
    (void)state, (void)closely;
    return (struct amount){text.size + 2, 0, text.size};
}

static void refresh(void *input, const void *format)
{
    ((struct numbers_input *)input)->format = *(const struct value_format *)format;
}

static void *open_input(void *format)
{
    struct numbers_input *input = NEW(struct numbers_input);
    input->lines = tokenizer_new(TOKENS_LINES);
    refresh(input, format);
    return input;
}

static struct tokenizer *lines_of(const void *input)
{
    return ((const struct numbers_input *)input)->lines;
}

static void close_input(void *input)
{
    tokenizer_free(lines_of(input));
    free(input);
}

static bool read_line(struct token line, struct value_format *format, struct vector *vector,
                      struct status *status)
{
    struct status cause;
    if (vector_parse(token_text(line), vector, &cause) && vector_check(vector, format, &cause))
        return true;
    status_set(status, cause.code, "line %u: %s", line.line, cause.message);
    vector->width = 0;
    return false;
}

static bool check_lines(struct numbers_input *input, enum scan_mode mode, struct span text,
                        struct status *status)
{
    struct scan scan = {.mode = mode, .text = text};
    struct vector vector;
    bool valid = true;
    while (valid && scan_tokens(input->lines, &scan))
        ARRAY_EACH (line, scan.list.tokens)
            valid = valid && (!line->text || read_line(*line, &input->format, &vector, status));
    token_list_free(&scan.list);
    return valid;
}

static bool check(const void *state, size_t erase, struct span text, bool last,
                  struct status *status)
{
    struct numbers_input trial = *(const struct numbers_input *)state;
    if (!tokenizer_check(trial.lines, erase, text, last, status))
        return false;
    trial.lines = tokenizer_copy(trial.lines);
    tokenizer_erase(trial.lines, erase);
    bool valid = check_lines(&trial, SCAN_TEXT, text, status) &&
                 (!last || check_lines(&trial, SCAN_FLUSH, span_of(""), status));
    tokenizer_free(trial.lines);
    return valid;
}

// A line that was never checked, as one that a `release` cuts short, is missing if it is bad. The
// width is left to the model, since another stream may set it first.
static bool next(void *state, struct scan *scan)
{
    struct numbers_input *input = state;
    struct vector vector;
    struct status ignored;
    if (!scan_tokens(input->lines, scan))
        return false;
    ARRAY_EACH (token, scan->list.tokens) {
        if (!token->text)
            continue;
        read_line(*token, &(struct value_format){.family = input->format.family}, &vector,
                  &ignored);
        *token = vector_token(&vector, token->line, &scan->list);
    }
    return true;
}

static size_t erase(void *input, size_t characters)
{
    return tokenizer_erase(lines_of(input), characters);
}

static size_t input_bytes(const void *input)
{
    return sizeof(struct numbers_input) + tokenizer_bytes(lines_of(input));
}

static void save_input(const void *input, struct writer *writer)
{
    write_section(writer, "lines", INPUT_VERSION);
    tokenizer_save(lines_of(input), writer);
}

static void load_input(void *state, struct reader *reader)
{
    struct numbers_input *input = state;
    read_section(reader, "lines", INPUT_VERSION);
    tokenizer_free(input->lines);
    input->lines = tokenizer_load(reader, TOKENS_LINES);
}

const struct source_ops numbers_source = {
    .part = {"numbers", 1, .save = save, .load = load},
    .numeric = true,
    .create = create,
    .estimate = estimate,
    .open = open_input,
    .close = close_input,
    .refresh = refresh,
    .check = check,
    .next = next,
    .erase = erase,
    .input_bytes = input_bytes,
    .save_input = save_input,
    .load_input = load_input,
};
