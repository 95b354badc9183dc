#include "client/cli/commands/type/line_draft.h"

#include "common/text/characters.h"
#include "common/text/tokenizer.h"

// More than the longest context of any model, in words of any likely length.
enum { CONTEXT_BYTES = 1024 };

void draft_release(struct draft *draft)
{
    ARRAY_FREE(draft->text);
    ARRAY_FREE(draft->taken);
}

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

// Empty at the end of the line.
static struct span character_after(const struct draft *draft, size_t start)
{
    struct span rest = span_slice(bytes_span(&draft->text), start, SIZE_MAX);
    return rest.size ? span_slice(rest, 0, character_at(rest.data, rest.data + rest.size).size)
                     : rest;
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

static size_t word_end(const struct draft *draft, size_t start)
{
    struct span after;
    while ((after = character_after(draft, start)).size && !code_is_space(code_of(after)))
        start += after.size;
    return start;
}

// These two take a letter with its marks.
static size_t letter_start(const struct draft *draft, size_t end)
{
    struct span last;
    do {
        last = character_before(draft, end);
        end -= last.size;
    } while (code_combines(code_of(last)));
    return end;
}

static size_t letter_end(const struct draft *draft, size_t start)
{
    do
        start += character_after(draft, start).size;
    while (code_combines(code_of(character_after(draft, start))));
    return start;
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

static void splice(byte_array *bytes, size_t start, size_t end, struct span text)
{
    ARRAY_RESERVE(*bytes, text.size);
    mem_move(bytes->items + start + text.size, bytes->items + end, bytes->count - end);
    mem_move(bytes->items + start, text.data, text.size);
    bytes->count += text.size - (end - start);
}

// Every edit is this one. The words that it touches are to be learned afresh, and whole.
static void replace(struct draft *draft, size_t start, size_t end, struct span text)
{
    draft->soft_space = false;
    if (start == end && !text.size)
        return;
    splice(&draft->text, start, end, text);
    splice(&draft->taken, start, end, text);
    draft->cursor = start + text.size;
    bool after_taken = start > draft->line_start && draft->taken.items[start - 1];
    size_t first = after_taken || start < draft->settled ? run_start(draft, start, false) : start;
    memset(draft->taken.items + first, false, word_end(draft, draft->cursor) - first);
    draft->settled = MIN(draft->settled, first);
    if (first < draft->last_take)
        draft->last_take = SIZE_MAX;
}

static void erase_back_to(struct draft *draft, size_t start)
{
    replace(draft, start, draft->cursor, span_of(""));
}

static void insert(struct draft *draft, struct span text)
{
    size_t start = draft->cursor;
    bool after_space = code_is_space(code_of(character_before(draft, start)));
    replace(draft, start, start, text);
    if (after_space && !code_is_space(code_of(text)) && draft->tokens != TOKENS_LINES)
        draft->settled = start;
}

void draft_type(struct draft *draft, struct span character)
{
    ucs4_t code = code_of(character);
    bool closes = draft->tokens == TOKENS_WORDS && code < 0x80 && strchr(".,;:!?)", (int)code);
    if (draft->soft_space && (closes || code == ' '))
        erase_back_to(draft, draft->cursor - 1);
    insert(draft, character);
}

// Puts a space before a new symbol, or takes one away, as prose needs.
static void space_before(struct draft *draft, struct span symbol)
{
    size_t end = draft->cursor;
    if (!code_is_space(code_of(character_before(draft, end)))) {
        if (are_spaced(draft, character_before(draft, end), symbol))
            insert(draft, span_of(" "));
    } else if (draft->tokens == TOKENS_WORDS && !are_spaced(draft, span_of("a"), symbol)) {
        erase_back_to(draft, run_start(draft, end, true));
    }
}

// The prefix is in NFC and the line need not be, but they have as many letters.
static size_t prefix_start(const struct draft *draft, struct span prefix)
{
    size_t start = draft->cursor;
    for (; prefix.size; prefix = utf8_drop_last(prefix))
        if (!code_combines(code_of(span_slice(prefix, utf8_drop_last(prefix).size, SIZE_MAX))))
            start = letter_start(draft, start);
    return start;
}

void draft_accept(struct draft *draft, struct span symbol, struct span prefix)
{
    if (!prefix.size)
        space_before(draft, symbol);
    if (span_starts_with(symbol, prefix))
        insert(draft, span_slice(symbol, prefix.size, SIZE_MAX));
    else
        replace(draft, prefix_start(draft, prefix), draft->cursor, symbol);
    struct span next = character_after(draft, draft->cursor);
    if (code_is_space(code_of(next))) {
        draft_move_right(draft);
    } else if (are_spaced(draft, symbol, next.size ? next : span_of("a"))) {
        insert(draft, span_of(" "));
        draft->soft_space = true;
    }
}

void draft_erase_character(struct draft *draft)
{
    erase_back_to(draft, letter_start(draft, draft->cursor));
}

void draft_erase_next(struct draft *draft)
{
    replace(draft, draft->cursor, letter_end(draft, draft->cursor), span_of(""));
}

void draft_erase_word(struct draft *draft)
{
    erase_back_to(draft, run_start(draft, run_start(draft, draft->cursor, true), false));
}

void draft_erase_line(struct draft *draft)
{
    replace(draft, draft->line_start, draft->text.count, span_of(""));
}

static void move_to(struct draft *draft, size_t at)
{
    draft->soft_space &= at == draft->cursor;
    draft->cursor = at;
}

void draft_move_left(struct draft *draft)
{
    move_to(draft, letter_start(draft, draft->cursor));
}

void draft_move_right(struct draft *draft)
{
    move_to(draft, letter_end(draft, draft->cursor));
}

void draft_move_to_start(struct draft *draft)
{
    move_to(draft, draft->line_start);
}

void draft_move_to_end(struct draft *draft)
{
    move_to(draft, draft->text.count);
}

static size_t context_start(const struct draft *draft, size_t end)
{
    size_t start = end - MIN(end, CONTEXT_BYTES);
    while (start < end && (draft->text.items[start] & 0xC0) == 0x80)
        start++;
    return start;
}

// The first byte from `start` on that is `taken`, or is not; at most `settled`.
static size_t find_taken(const struct draft *draft, size_t start, bool taken)
{
    struct span marks = span_slice(bytes_span(&draft->taken), start, draft->settled - start);
    const char *found = memchr(marks.data, taken, marks.size);
    return found ? start + (size_t)(found - marks.data) : draft->settled;
}

static void drop_old_text(struct draft *draft)
{
    size_t old = context_start(draft, MIN(draft->line_start, find_taken(draft, 0, false)));
    ARRAY_DROP(draft->text, old);
    ARRAY_DROP(draft->taken, old);
    draft->line_start -= old;
    if (draft->last_take != SIZE_MAX)
        draft->last_take = draft->last_take >= old ? draft->last_take - old : SIZE_MAX;
}

struct span draft_end_line(struct draft *draft, bool ends_paragraph)
{
    draft_move_to_end(draft);
    if (draft->soft_space)
        erase_back_to(draft, draft->cursor - 1);
    size_t size = draft_line(draft).size;
    bool blank_line = ends_paragraph && draft->tokens == TOKENS_WORDS;
    replace(draft, draft->cursor, draft->cursor, span_of(blank_line ? "\n\n" : "\n"));
    drop_old_text(draft);
    struct span line = span_slice(draft_line(draft), 0, size);
    draft->line_start = draft->cursor = draft->settled = draft->text.count;
    return line;
}

struct span draft_context(const struct draft *draft)
{
    size_t start =
        context_start(draft, draft->tokens == TOKENS_LINES ? draft->line_start : draft->cursor);
    return span_slice(bytes_span(&draft->text), start, draft->cursor - start);
}

struct span draft_take(struct draft *draft, bool *follows)
{
    size_t start = find_taken(draft, 0, false), end = find_taken(draft, start, true);
    *follows = start == end || start == draft->last_take;
    if (start < end) {
        memset(draft->taken.items + start, true, end - start);
        draft->last_take = end;
    }
    return span_slice(bytes_span(&draft->text), start, end - start);
}
