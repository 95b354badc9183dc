// What the kinds of tokenizer share. Private to this folder.
#pragma once

#include "common/base/bounds.h"
#include "common/text/characters.h"
#include "common/text/normal_form.h"
#include "common/text/sentence.h"

// How far a scan got into the symbol that it left unfinished, so that no byte is read over and
// over. It can always be zeroed, at the cost of reading that symbol again.
struct progress {
    uint32_t scanned; // bytes
    // The rest is for `words`, in word-break properties.
    uint32_t link_at; // where punctuation stands that may yet prove to be inside the word, or 0
    uint8_t link;     // that punctuation
    uint8_t last;     // the word's last character before it, marks aside
    bool joiner;      // the very last character is a zero-width joiner
};

// What is dropped if it comes next.
enum skip { SKIP_NOTHING, SKIP_BYTE_ORDER_MARK, SKIP_LINE_FEED, SKIP_CHOICES };

struct scanner {
    enum tokens kind;
    enum skip skip;
    struct prose prose;
    uint32_t line;
    uint32_t overlong_line; // of the first symbol dropped for its length, or 0
    bool open;              // the sequence has a symbol
    bool blank_line;        // so far
    struct progress progress;
};

struct tokenizer {
    struct scanner scanner;
    byte_array held;
};

// A scan appends the symbols in `text` and returns where the unfinished one starts, which must
// start the next scan's text. If `last`, there is none. No `text` ends inside a character.
typedef const char *scan_function(struct scanner *scanner, struct span text, bool last,
                                  struct token_list *out);
scan_function scan_symbols, scan_words, scan_chars, scan_lines;
// Holds nothing back.
void scan_bytes(struct scanner *scanner, struct span text, struct token_list *out);

// Does the work of `tokenizer_peek` on what `scan_words` left unfinished.
struct span words_peek(struct scanner *scanner, struct span held, struct token_list *out);

static inline bool kind_needs_utf8(enum tokens kind)
{
    return kind != TOKENS_BYTES && kind != TOKENS_LINES;
}

// `symbol` is in normal form already.
static inline void scanner_emit(struct scanner *scanner, struct span symbol, struct token_list *out)
{
    if (symbol.size > MAX_SYMBOL_BYTES) {
        scanner->overlong_line = scanner->overlong_line ? scanner->overlong_line : scanner->line;
        return;
    }
    ARRAY_PUSH(out->tokens, (struct token){symbol.data, (uint32_t)symbol.size, scanner->line});
    scanner->open = true;
}

static inline void scanner_end_sequence(struct scanner *scanner, struct token_list *out)
{
    if (scanner->open)
        ARRAY_PUSH(out->tokens, (struct token){NULL, 0, scanner->line});
    scanner->open = false;
}

// `at` is a line end. Returns the start of the next line.
static inline const char *scanner_pass_line_end(struct scanner *scanner, const char *at,
                                                const char *end)
{
    scanner->line++;
    return at + 1 + (at[0] == '\r' && at + 1 < end && at[1] == '\n');
}
