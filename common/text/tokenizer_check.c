// Finds what a tokenizer would refuse, before anything changes.
#include "common/text/charset.h"
#include "common/text/scanner.h"
#include "common/text/tokenizer.h"

enum { TRIAL_PIECE_BYTES = 16 << 10 };

// The line on which the byte after `text` lies.
static uint32_t line_after(const struct scanner *scanner, struct span text)
{
    return scanner->line +
           (uint32_t)text_count_lines(text, scanner->skip == SKIP_LINE_FEED ? '\r' : 0);
}

// Whether `text` is UTF-8, but for a last character that more may finish.
static bool is_valid(struct span text, size_t valid, bool last)
{
    return valid == text.size || (!last && valid + utf8_unfinished_size(text) == text.size);
}

// `begun` is the start of a character that `text` must finish.
static bool check_utf8(const struct scanner *scanner, struct span begun, struct span text,
                       bool last, struct status *status)
{
    if (begun.size) {
        char bytes[4];
        uint8_t lead = (uint8_t)begun.data[0];
        size_t whole = 2U + (lead >= 0xE0) + (lead >= 0xF0);
        size_t rest = MIN(whole - begun.size, text.size);
        mem_move(bytes, begun.data, begun.size);
        mem_move(bytes + begun.size, text.data, rest);
        struct span joined = {bytes, begun.size + rest};
        if (!is_valid(joined, utf8_valid_size(joined), last))
            return charset_refuse(joined, scanner->line, status);
        text = span_slice(text, rest, SIZE_MAX);
    }
    size_t valid = utf8_valid_size(text);
    return is_valid(text, valid, last) ||
           charset_refuse(span_slice(text, valid, SIZE_MAX),
                          line_after(scanner, span_slice(text, 0, valid)), status);
}

// Whether there is a stretch as long as the limit with no line end or space to part symbols.
// Looking back from the far end of each stretch reads only a few bytes of it.
static bool may_be_overlong(const struct tokenizer *tokenizer, struct span text)
{
    bool spaces = tokenizer->scanner.kind != TOKENS_LINES;
    size_t start = 0, room = MAX_SYMBOL_BYTES - MIN(tokenizer->held.count, MAX_SYMBOL_BYTES);
    for (; text.size - start > room; room = MAX_SYMBOL_BYTES) {
        size_t next = start + room + 1;
        while (next > start && !code_is_line_end((uint8_t)text.data[next - 1]) &&
               !(spaces && text.data[next - 1] == ' '))
            next--;
        if (next == start)
            return true;
        start = next;
    }
    return false;
}

// Feeds a copy, and returns the line of the first symbol that is too long, or 0.
static uint32_t find_overlong(const struct tokenizer *tokenizer, size_t erase, struct span text)
{
    struct tokenizer trial = {.scanner = tokenizer->scanner};
    struct token_list list = {0};
    trial.scanner.overlong_line = 0;
    bytes_append(&trial.held, bytes_span(&tokenizer->held));
    tokenizer_erase(&trial, erase);
    for (size_t at = 0; at < text.size && !trial.scanner.overlong_line; at += TRIAL_PIECE_BYTES) {
        tokenizer_feed(&trial, span_slice(text, at, TRIAL_PIECE_BYTES), &list);
        token_list_clear(&list);
    }
    tokenizer_flush(&trial, &list);
    token_list_free(&list);
    ARRAY_FREE(trial.held);
    return trial.scanner.overlong_line;
}

static bool check_lengths(const struct tokenizer *tokenizer, size_t erase, struct span text,
                          struct status *status)
{
    enum tokens kind = tokenizer->scanner.kind;
    if (kind == TOKENS_CHARS || (!erase && !may_be_overlong(tokenizer, text)))
        return true;
    uint32_t line = find_overlong(tokenizer, erase, text);
    return !line ||
           FAIL(status, TOO_LARGE,
                "line %u %s longer than the limit of %d bytes; split it, or use --tokens chars",
                line, kind == TOKENS_LINES ? "is" : "has a symbol", MAX_SYMBOL_BYTES);
}

bool tokenizer_check(const struct tokenizer *tokenizer, size_t erase, struct span text, bool last,
                     struct status *status)
{
    const struct scanner *scanner = &tokenizer->scanner;
    if (scanner->kind == TOKENS_BYTES)
        return true;
    if (scanner->skip == SKIP_BYTE_ORDER_MARK && !charset_check_start(text, scanner->line, status))
        return false;
    struct span held = bytes_span(&tokenizer->held);
    size_t unfinished = erase ? 0 : utf8_unfinished_size(held);
    struct span begun = span_slice(held, held.size - unfinished, unfinished);
    if (kind_needs_utf8(scanner->kind) && !check_utf8(scanner, begun, text, last, status))
        return false;
    return check_lengths(tokenizer, erase, text, status);
}
