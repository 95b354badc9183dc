// The scans of `bytes`, `chars`, `symbols` and `lines`.
#include "common/text/scanner.h"

// Unicode's stream-safe format allows a character this many marks; more start a new one.
enum { MOST_MARKS = 30 };

void scan_bytes(struct scanner *scanner, struct span text, struct token_list *out)
{
    ARRAY_RESERVE(out->tokens, text.size);
    struct token *tokens = out->tokens.items + out->tokens.count;
    uint32_t line = scanner->line;
    for (size_t i = 0; i < text.size; i++) {
        uint32_t next_line = line + (text.data[i] == '\n');
        tokens[i] = (struct token){text.data + i, 1, line};
        line = next_line;
    }
    out->tokens.count += text.size;
    scanner->line = line;
}

// The end of the character at `at` with the marks that follow it.
static const char *cluster_end(const char *at, const char *end)
{
    at += character_at(at, end).size;
    for (int marks = 0; at < end && marks < MOST_MARKS; marks++) {
        struct character next = character_at(at, end);
        if (!code_combines(next.code))
            break;
        at += next.size;
    }
    return at;
}

static void emit_characters(struct scanner *scanner, struct span cluster, struct token_list *out)
{
    struct span normal = symbol_normalise(TOKENS_CHARS, cluster, out);
    const char *end = normal.data + normal.size;
    for (const char *at = normal.data; at < end;) {
        struct span character = {at, character_at(at, end).size};
        scanner_emit(scanner, character, out);
        at += character.size;
    }
}

const char *scan_chars(struct scanner *scanner, struct span text, bool last, struct token_list *out)
{
    const char *at = text.data, *end = text.data + text.size;
    while (at < end) {
        const char *plain_end = ascii_skip(at, end, '\r' + 1);
        if (plain_end - at > 1) { // no mark follows any but the last
            scan_bytes(scanner, span_between(at, plain_end - 1), out);
            at = plain_end - 1;
        }
        if (code_is_line_end((uint8_t)*at)) {
            scanner_emit(scanner, span_of("\n"), out);
            at = scanner_pass_line_end(scanner, at, end);
            continue;
        }
        const char *next = cluster_end(at, end);
        if (next == end && !last)
            break;
        emit_characters(scanner, span_between(at, next), out);
        at = next;
    }
    return at;
}

static const char *run_end(const char *at, const char *end)
{
    while (at < end) {
        struct character next = character_at(at, end);
        if (code_is_space(next.code))
            break;
        at += next.size;
    }
    return at;
}

const char *scan_symbols(struct scanner *scanner, struct span text, bool last,
                         struct token_list *out)
{
    const char *start = text.data, *end = text.data + text.size;
    const char *at = start + scanner->progress.scanned;
    bool ascii = at == start;
    while ((at = ascii_skip(at, end, ' ' + 1)) < end) {
        struct character next = character_at(at, end);
        if (!code_is_space(next.code)) {
            ascii = false;
            at = run_end(at, end);
            continue;
        }
        struct span run = span_between(start, at);
        if (run.size)
            scanner_emit(scanner, ascii ? run : symbol_normalise(TOKENS_SYMBOLS, run, out), out);
        if (code_is_line_end(next.code)) {
            scanner_end_sequence(scanner, out);
            at = scanner_pass_line_end(scanner, at, end);
        } else {
            at += next.size;
        }
        start = at;
        ascii = true;
    }
    if (last && start < end)
        scanner_emit(scanner, symbol_normalise(TOKENS_SYMBOLS, span_between(start, end), out), out);
    scanner->progress.scanned = last ? 0 : (uint32_t)(end - start);
    return last ? end : start;
}

// Returns whether the line has more than blanks.
static bool emit_line(struct scanner *scanner, struct span line, struct token_list *out)
{
    // Blanks at the end cannot be seen, and a shell's completion leaves them at random. What is
    // past the limit stays so, as it was when it was held.
    struct span kept = line.size > MAX_SYMBOL_BYTES ? line : utf8_trim_end(line);
    if (kept.size)
        scanner_emit(scanner, symbol_normalise(TOKENS_LINES, kept, out), out);
    return kept.size;
}

const char *scan_lines(struct scanner *scanner, struct span text, bool last, struct token_list *out)
{
    const char *start = text.data, *end = text.data + text.size;
    const char *at = start + scanner->progress.scanned;
    while ((at = ascii_skip(at, end, '\r' + 1)) < end) {
        if (!code_is_line_end((uint8_t)*at)) {
            at++;
            continue;
        }
        if (!emit_line(scanner, span_between(start, at), out))
            scanner_end_sequence(scanner, out);
        start = at = scanner_pass_line_end(scanner, at, end);
    }
    if (last)
        emit_line(scanner, span_between(start, end), out);
    scanner->progress.scanned = last ? 0 : (uint32_t)(end - start);
    return last ? end : start;
}
