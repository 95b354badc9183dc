// Holds the text between feeds, so that each kind's scan sees every symbol whole.
#include "common/text/tokenizer.h"
#include "common/text/charset.h"
#include "common/text/scanner.h"

enum {
    // Text joins what is held in steps from this size up, and this much room is kept for it.
    HOLD_STEP = 64,
    // Checked text never gets here: a word and the punctuation after it are each within the limit.
    MOST_HELD = 2 * MAX_SYMBOL_BYTES + 3,
    // Added to the stored state of the sentence.
    IN_GUILLEMETS = 32,
};

struct tokenizer *tokenizer_new(enum tokens kind)
{
    struct tokenizer *tokenizer = NEW(struct tokenizer);
    tokenizer->scanner = (struct scanner){.kind = kind, .skip = SKIP_BYTE_ORDER_MARK, .line = 1};
    return tokenizer;
}

struct tokenizer *tokenizer_copy(const struct tokenizer *tokenizer)
{
    struct tokenizer *copy = mem_copy(tokenizer, 1, sizeof *tokenizer);
    copy->held = (byte_array){0};
    bytes_append(&copy->held, bytes_span(&tokenizer->held));
    return copy;
}

void tokenizer_free(struct tokenizer *tokenizer)
{
    if (!tokenizer)
        return;
    ARRAY_FREE(tokenizer->held);
    free(tokenizer);
}

static scan_function *scan_of(enum tokens kind)
{
    switch (kind) {
    case TOKENS_WORDS:
        return scan_words;
    case TOKENS_CHARS:
        return scan_chars;
    case TOKENS_LINES:
        return scan_lines;
    default:
        return scan_symbols;
    }
}

// Appends the symbols in `text`, and returns the part of it to hold.
static struct span scan(struct scanner *scanner, struct span text, bool last,
                        struct token_list *out)
{
    static const char *const skipped[] = {"", BYTE_ORDER_MARK, "\n"};
    const char *end = text.data + text.size;
    if (!last || kind_needs_utf8(scanner->kind))
        text.size -= utf8_unfinished_size(text);
    if (!text.size)
        return span_between(text.data, end);
    struct span skip = span_of(skipped[scanner->skip]);
    scanner->skip = text.data[text.size - 1] == '\r' ? SKIP_LINE_FEED : SKIP_NOTHING;
    if (span_starts_with(text, skip))
        text = span_between(text.data + skip.size, text.data + text.size);
    return span_between(scan_of(scanner->kind)(scanner, text, last, out), end);
}

// `text` may lie in what is held now.
static void hold(struct tokenizer *tokenizer, struct span text)
{
    byte_array old = {0};
    if (tokenizer->held.capacity > 2 * text.size + HOLD_STEP) {
        old = tokenizer->held;
        tokenizer->held = (byte_array){0};
    }
    tokenizer->held.count = 0;
    if (text.size)
        bytes_append(&tokenizer->held, text);
    ARRAY_FREE(old);
}

// Tokens point into what was held, so `out` takes that over if it gains any.
static void scan_held(struct tokenizer *tokenizer, bool last, struct token_list *out)
{
    size_t before = out->tokens.count;
    struct span rest = scan(&tokenizer->scanner, bytes_span(&tokenizer->held), last, out);
    if (out->tokens.count > before) {
        ARRAY_PUSH(out->storage, tokenizer->held.items);
        tokenizer->held = (byte_array){0};
    }
    if (last || rest.size != tokenizer->held.count)
        hold(tokenizer, last ? span_of("") : rest);
}

void tokenizer_feed(struct tokenizer *tokenizer, struct span text, struct token_list *out)
{
    if (tokenizer->scanner.kind == TOKENS_BYTES) {
        scan_bytes(&tokenizer->scanner, text, out);
        return;
    }
    size_t joined = 0;
    while (joined < text.size && joined < tokenizer->held.count) {
        struct span step = span_slice(text, joined, MAX(joined, HOLD_STEP));
        bytes_append(&tokenizer->held, step);
        joined += step.size;
        scan_held(tokenizer, false, out);
    }
    if (joined < text.size) { // all that is held now is in `text` too, so no more is copied
        struct span rest = span_slice(text, joined - tokenizer->held.count, SIZE_MAX);
        hold(tokenizer, scan(&tokenizer->scanner, rest, false, out));
    }
    if (tokenizer->held.count > MOST_HELD)
        scan_held(tokenizer, true, out);
}

void tokenizer_flush(struct tokenizer *tokenizer, struct token_list *out)
{
    scan_held(tokenizer, true, out);
    const struct scanner *old = &tokenizer->scanner;
    tokenizer->scanner = (struct scanner){.kind = old->kind,
                                          .skip = SKIP_BYTE_ORDER_MARK,
                                          .line = old->line,
                                          .overlong_line = old->overlong_line};
}

void tokenizer_continue(struct tokenizer *tokenizer)
{
    if (!tokenizer->scanner.open)
        tokenizer->scanner.prose.sentence = SENTENCE_INSIDE;
    tokenizer->scanner.open = true;
}

size_t tokenizer_erase(struct tokenizer *tokenizer, size_t characters)
{
    struct span held = bytes_span(&tokenizer->held);
    if (!characters || !held.size)
        return 0;
    struct token_list list = {0};
    size_t erased = utf8_unfinished_size(held) > 0;
    held = symbol_normalise(tokenizer->scanner.kind, erased ? utf8_drop_last(held) : held, &list);
    for (; erased < characters && held.size; erased++)
        held = utf8_drop_last(held);
    hold(tokenizer, held);
    tokenizer->scanner.progress = (struct progress){0};
    token_list_free(&list);
    return erased;
}

struct span tokenizer_peek(const struct tokenizer *tokenizer, struct token_list *out)
{
    struct span held = bytes_span(&tokenizer->held);
    struct scanner scanner = tokenizer->scanner;
    if (held.size) {
        char *copy = mem_copy(held.data, held.size, 1);
        ARRAY_PUSH(out->storage, copy);
        held = scan(&scanner, (struct span){copy, held.size}, scanner.kind == TOKENS_CHARS, out);
        held.size -= utf8_unfinished_size(held);
    }
    if (scanner.kind == TOKENS_WORDS)
        held = words_peek(&scanner, held, out);
    return symbol_normalise(scanner.kind, held, out);
}

struct span tokenizer_held(const struct tokenizer *tokenizer)
{
    return bytes_span(&tokenizer->held);
}

size_t tokenizer_bytes(const struct tokenizer *tokenizer)
{
    return sizeof *tokenizer + ARRAY_BYTES(tokenizer->held);
}

void tokenizer_save(const struct tokenizer *tokenizer, struct writer *writer)
{
    const struct scanner *scanner = &tokenizer->scanner;
    write_uint(writer, scanner->skip);
    write_uint(writer, scanner->prose.sentence + IN_GUILLEMETS * scanner->prose.in_guillemets);
    write_uint(writer, scanner->line);
    write_uint(writer, scanner->open);
    write_uint(writer, scanner->blank_line);
    write_span(writer, bytes_span(&tokenizer->held));
}

struct tokenizer *tokenizer_load(struct reader *reader, enum tokens kind)
{
    struct scanner scanner = {.kind = kind};
    scanner.skip = read_below(reader, SKIP_CHOICES);
    uint32_t prose = read_below(reader, IN_GUILLEMETS + SENTENCE_STATES);
    reader_require(reader, prose % IN_GUILLEMETS < SENTENCE_STATES);
    scanner.prose = (struct prose){prose % IN_GUILLEMETS, prose >= IN_GUILLEMETS};
    scanner.line = read_below(reader, UINT32_MAX + 1ULL);
    scanner.open = read_bool(reader);
    scanner.blank_line = read_bool(reader);
    struct span held = read_span(reader);
    if (!reader_require(reader, held.size <= (kind == TOKENS_BYTES ? 0 : MOST_HELD)))
        return NULL;
    struct tokenizer *tokenizer = tokenizer_new(kind);
    tokenizer->scanner = scanner;
    hold(tokenizer, held);
    return tokenizer;
}
