#include "client/cli/commands/type/draft.h"

#include "common/text/characters.h"
#include "common/text/tokenizer.h"

// More than the longest context of any model, in words of any likely length.
enum { CONTEXT_BYTES = 1024 };

struct span draft_line(const struct draft *draft)
{
    return span_slice(bytes_span(&draft->text), draft->line_start, SIZE_MAX);
}

// Empty at the start of the line.
static struct span character_before(const struct draft *draft, size_t end)
{
    struct span line = span_slice(draft_line(draft), 0, end - draft->line_start);
    return line.size ? span_slice(line, utf8_drop_last(line).size, SIZE_MAX) : line;
}

static ucs4_t code_of(struct span character)
{
    return character.size ? character_at(character.data, character.data + character.size).code : 0;
}

// Where the run of spaces, or else of other characters, starts that ends at `end`.
static size_t run_start(const struct draft *draft, size_t end, bool spaces)
{
    struct span before;
    while ((before = character_before(draft, end)).size && code_is_space(code_of(before)) == spaces)
        end -= before.size;
    return end;
}

// Whether a person would write a space between them.
static bool are_spaced(const struct draft *draft, struct span left, struct span right)
{
    if (!left.size || (draft->tokens != TOKENS_WORDS && draft->tokens != TOKENS_SYMBOLS))
        return false;
    byte_array joined = {0};
    symbols_join(draft->tokens, (struct span[]){left, right, span_of("a")}, 3, &joined);
    bool spaced = joined.items[left.size] == ' ';
    ARRAY_FREE(joined);
    return spaced;
}

static void append(struct draft *draft, struct span text)
{
    bool after_space = code_is_space(code_of(character_before(draft, draft->text.count)));
    if (after_space && !code_is_space(code_of(text)) && draft->tokens != TOKENS_LINES)
        draft->settled = draft->text.count;
    bytes_append(&draft->text, text);
    draft->soft_space = false;
}

static void cut_at(struct draft *draft, size_t end)
{
    draft->text.count = end;
    draft->soft_space = false;
    if (end >= draft->settled)
        return;
    draft->settled = run_start(draft, end, false); // so that the corrected word is learned whole
    draft->rewound |= draft->settled < draft->taken;
    draft->taken = MIN(draft->taken, draft->settled);
}

void draft_type(struct draft *draft, struct span character)
{
    ucs4_t code = code_of(character);
    bool closes = draft->tokens == TOKENS_WORDS && code < 0x80 && strchr(".,;:!?)", (int)code);
    if (draft->soft_space && (closes || code == ' '))
        cut_at(draft, draft->text.count - 1);
    append(draft, character);
}

// Puts a space before a new symbol, or takes one away, as prose needs.
static void space_before(struct draft *draft, struct span symbol)
{
    size_t end = draft->text.count;
    if (!code_is_space(code_of(character_before(draft, end)))) {
        if (are_spaced(draft, character_before(draft, end), symbol))
            append(draft, span_of(" "));
    } else if (draft->tokens == TOKENS_WORDS && !are_spaced(draft, span_of("a"), symbol)) {
        cut_at(draft, run_start(draft, end, true));
    }
}

void draft_accept(struct draft *draft, struct span symbol, struct span prefix)
{
    if (!prefix.size)
        space_before(draft, symbol);
    append(draft, span_slice(symbol, prefix.size, SIZE_MAX));
    if (are_spaced(draft, symbol, span_of("a"))) {
        append(draft, span_of(" "));
        draft->soft_space = true;
    }
}

void draft_erase_character(struct draft *draft)
{
    size_t end = draft->text.count;
    struct span last;
    do { // a letter goes with its marks
        last = character_before(draft, end);
        end -= last.size;
    } while (code_combines(code_of(last)));
    cut_at(draft, end);
}

void draft_erase_word(struct draft *draft)
{
    cut_at(draft, run_start(draft, run_start(draft, draft->text.count, true), false));
}

void draft_erase_line(struct draft *draft)
{
    cut_at(draft, draft->line_start);
}

static size_t context_start(const struct draft *draft, size_t end)
{
    size_t start = end - MIN(end, CONTEXT_BYTES);
    while (start < end && (draft->text.items[start] & 0xC0) == 0x80)
        start++;
    return start;
}

static void drop_old_text(struct draft *draft)
{
    size_t old = context_start(draft, MIN(draft->line_start, draft->taken));
    mem_move(draft->text.items, draft->text.items + old, draft->text.count - old);
    draft->text.count -= old;
    draft->line_start -= old;
    draft->taken -= old;
}

struct span draft_end_line(struct draft *draft, bool ends_paragraph)
{
    if (draft->soft_space)
        cut_at(draft, draft->text.count - 1);
    size_t size = draft_line(draft).size;
    bool blank_line = ends_paragraph && draft->tokens == TOKENS_WORDS;
    bytes_append(&draft->text, span_of(blank_line ? "\n\n" : "\n"));
    drop_old_text(draft);
    struct span line = span_slice(draft_line(draft), 0, size);
    draft->line_start = draft->settled = draft->text.count;
    return line;
}

struct span draft_context(const struct draft *draft)
{
    size_t end = draft->tokens == TOKENS_LINES ? draft->line_start : draft->text.count;
    return span_slice(bytes_span(&draft->text), context_start(draft, end), SIZE_MAX);
}

struct span draft_take(struct draft *draft)
{
    size_t start = draft->taken;
    draft->taken = draft->settled;
    return span_slice(bytes_span(&draft->text), start, draft->settled - start);
}
