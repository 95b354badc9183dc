#include "common/logs/mask.h"

#include <ctype.h>
#include <unictype.h>

#include "common/logs/calendar.h"
#include "common/logs/keywords.h"
#include "common/text/characters.h"

enum { LONGEST_WORD = 64, LONGEST_CODE = 5, LONGEST_HEX_CODE = 10 };

struct masker {
    const struct skeleton *skeleton;
    struct span text;
    byte_array *shape;
    size_t words;
    size_t mask_end; // of the latest mask in `shape`; 0 once a word has followed it
    bool code_due;
    struct codes codes;
};

static bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c) || c & 0x80;
}

// The size of the letter, digit or sign at `at`; 0 for punctuation. Signs such as a tick may be all
// that tells two lines apart.
static size_t letter_size(struct span text, size_t at)
{
    char c = text.data[at];
    if (!(c & 0x80))
        return is_letter(c) || is_digit(c) || c == '/';
    struct character character = character_at(text.data + at, text.data + text.size);
    return character.code == CODE_STRAY || uc_is_general_category(character.code, UC_PUNCTUATION)
               ? 0
               : character.size;
}

// A run in a script without spaces is a word of its own, even if a number touches it.
size_t mask_word_end(struct span text, size_t at)
{
    bool unspaced = char_at(text, at) & 0x80 && word_is_unspaced(span_slice(text, at, text.size));
    size_t kept = at;
    while (kept < text.size && is_letter(text.data[kept]))
        kept++;
    for (size_t end = kept, size; end < text.size; end += MAX(size, 1)) {
        char c = text.data[end];
        if ((unspaced || c & 0x80) &&
            word_is_unspaced(span_slice(text, end, text.size)) != unspaced)
            break;
        if ((size = letter_size(text, end)))
            kept = end + size;
        else if (!is_one_of(c, kept > at ? "-._\\@$~+" : "-._\\@$~") ||
                 (c == '.' && char_at(text, end + 1) == '.'))
            break;
    }
    return kept;
}

static size_t end_before(struct span text, size_t at, const char *stops)
{
    while (at < text.size && !is_one_of(text.data[at], stops))
        at++;
    return at;
}

static bool is_hex(struct span word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!isxdigit((unsigned char)word.data[i]))
            return false;
    return word.size > 0;
}

static bool is_path(struct span word)
{
    return (word.size > 1 && word.data[0] == '/') || count_among(word, "/") > 1 ||
           span_has(word, '\\') || (word.size > 2 && span_has(span_slice(word, 1, word.size), '@'));
}

static bool is_host(struct span word, struct span after)
{
    if (word_in(word, " localhost "))
        return true;
    return span_has(word, '.') &&
           (span_starts_with(after, span_of(":0")) ||
            (is_lower(char_at(word_tail(word), 0)) &&
             word_in(word_tail(word), " com net org edu gov io local lan internal arpa uk de fr jp "
                                      "cn ru br au ca nl eu ")));
}

// Part of a hardware or IPv6 address that happens to have no digit.
static bool is_address_part(const struct masker *masker, struct span word, struct span after)
{
    if (word.size > 4 || !is_hex(word))
        return false;
    struct span next = span_slice(after, 1, mask_word_end(after, 1) - 1);
    return (masker->mask_end && word.data[-1] == ':') ||
           (char_at(after, 0) == ':' && is_hex(next) && char_at(after, 1 + next.size) == ':');
}

static bool is_date_part(const struct masker *masker, struct span word, struct span after)
{
    size_t next = 0;
    while (is_one_of(char_at(after, next), " ,."))
        next++;
    return word_is_calendar(word) && (masker->mask_end || is_digit(char_at(after, next)) ||
                                      calendar_month(span_slice(after, next, 3)));
}

size_t mask_long_value_end(struct span text, size_t at, size_t end)
{
    struct span word = span_slice(text, at, end - at), after = span_slice(text, end, text.size);
    if (span_starts_with(after, span_of("://")) ||
        (word.size == 1 && span_starts_with(after, span_of(":\\"))))
        return end_before(text, end, " \t\"'>)],");
    bool query = is_one_of(char_at(after, 0), "?%") && is_alphanumeric(char_at(after, 1)) &&
                 !word_is_unspaced(span_slice(after, 1, after.size));
    return query && (has_hole(word) || is_path(word)) ? end_before(text, end, " \t\"'") : 0;
}

// Where the value that starts with this word ends; 0 if the word is no value.
static size_t value_end(const struct masker *masker, size_t at, size_t end)
{
    struct span text = masker->text, word = span_slice(text, at, end - at);
    struct span after = span_slice(text, end, text.size);
    size_t longer = mask_long_value_end(text, at, end);
    if (longer || has_hole(word) || is_path(word))
        return MAX(longer, end);
    bool follows = masker->mask_end && char_at(after, 0) != '=';
    bool value = (word.size > LONGEST_WORD && !(*word.data & 0x80)) ||
                 (is_hex(word) && word.size >= (follows ? 4 : 8) && !word_is_state(word)) ||
                 is_host(word, after) || is_address_part(masker, word, after) ||
                 is_date_part(masker, word, after) || (follows && word_is_unit(word));
    return value ? end : 0;
}

// Masks in a row, as in a time or a list, become one.
static void put_mask(struct masker *masker)
{
    byte_array *shape = masker->shape;
    size_t gap = masker->mask_end;
    while (gap && gap < shape->count && is_one_of(shape->items[gap], " :,+#"))
        gap++;
    if (gap && gap == shape->count) {
        shape->count = masker->mask_end;
        return;
    }
    bytes_append(shape, span_of(MASK));
    masker->mask_end = shape->count;
    masker->code_due = false;
}

static void put_word(struct masker *masker, struct span word)
{
    bytes_append(masker->shape, word);
    masker->mask_end = 0;
    masker->words++;
    masker->code_due = word_precedes_code(word) ||
                       (masker->code_due && word_in(word, " with is was of abnormally "));
}

static void put_other(struct masker *masker, char c)
{
    byte_array *shape = masker->shape;
    masker->code_due &= is_one_of(c, " \t=:[(\"'#");
    if (c == '.' && span_ends_with(bytes_span(shape), "..."))
        return;
    if ((unsigned char)c > ' ' && c != 0x7f)
        ARRAY_PUSH(*shape, c);
    else if (shape->count && shape->items[shape->count - 1] != ' ')
        ARRAY_PUSH(*shape, ' ');
}

struct span mask_code(const struct skeleton *skeleton, uint16_t at)
{
    struct span word = skeleton_source(skeleton, (struct range){at, (uint16_t)(at + 1)});
    while (span_ends_with(word, "."))
        word.size--;
    if (span_starts_with(word, span_of("0x")) && word.size <= LONGEST_HEX_CODE)
        return word;
    size_t size = char_at(word, 0) == '-';
    while (is_digit(char_at(word, size)))
        size++;
    // systemd writes "status=1/FAILURE".
    bool whole = size == word.size || (word.data[size] == '/' && is_upper(char_at(word, size + 1)));
    return (struct span){word.data, whole && size <= LONGEST_CODE ? size : 0};
}

static void put_code(struct masker *masker, size_t at)
{
    masker->codes.at[masker->codes.count++] = (uint16_t)at;
    struct span code = mask_code(masker->skeleton, (uint16_t)at);
    // Either way it counts as a word, so that the rest is masked alike.
    put_word(masker, code.size ? code : span_of(MASK));
}

// What follows the status in an access log is the size, the referrer and the browser, which vary.
static size_t put_request_end(struct masker *masker, size_t quote)
{
    put_other(masker, '"');
    masker->code_due = true;
    if (span_starts_with(span_slice(masker->text, quote, 3), span_of("\" 0")))
        masker->text.size = quote + 3;
    return quote + 1;
}

// After the method of a web request: its target, perhaps its protocol and a quote, and its status.
static size_t put_request(struct masker *masker, size_t at)
{
    struct span text = masker->text, target = span_slice(text, at, text.size);
    if (!span_starts_with(target, span_of(" /")) && !span_starts_with(target, span_of(" 0")) &&
        !span_starts_with(target, span_of(" http")))
        return at;
    put_other(masker, ' ');
    put_mask(masker);
    at = end_before(text, at + 1, " \"");
    masker->code_due = true;
    if (span_starts_with(span_slice(text, at, 3), span_of(" 0\"")))
        at += 2;
    return char_at(text, at) == '"' ? put_request_end(masker, at) : at;
}

// An access log's request that is not HTTP, such as a handshake on the wrong port.
static size_t put_junk_request(struct masker *masker, size_t at)
{
    struct span text = masker->text;
    size_t quote = end_before(text, at + 1, "\"");
    if (char_at(text, at) != '"' ||
        !span_starts_with(span_slice(text, quote, 5), span_of("\" 0 0")) ||
        word_is_http_method(span_slice(text, at + 1, mask_word_end(text, at + 1) - at - 1)))
        return at;
    put_other(masker, '"');
    put_mask(masker);
    return put_request_end(masker, quote);
}

// dpkg writes an action, "package:architecture" and versions. Returns where the package starts, or
// else the end of the text.
static size_t package_start(struct span text, size_t at)
{
    size_t end = end_before(text, at, " ");
    struct span action = span_slice(text, at, end - at);
    if (span_equal(action, span_of("status")))
        end = end_before(text, end + 1, " ");
    else if (!word_in(action, " install upgrade configure trigproc remove purge disappear "))
        return text.size;
    size_t version = end_before(text, end + 1, " ") + 1;
    bool found = span_has(span_slice(text, end, version - end), ':') &&
                 is_one_of(char_at(text, version), "0<");
    return found ? end + 1 : text.size;
}

static size_t put_next(struct masker *masker, size_t at)
{
    size_t end = mask_word_end(masker->text, at);
    if (end == at) {
        put_other(masker, masker->text.data[at]);
        return at + 1;
    }
    struct span word = span_slice(masker->text, at, end - at);
    if (masker->code_due && word.size == 1 && *word.data == HOLE &&
        masker->codes.count < MOST_CODES && char_at(masker->text, end) != '%') {
        put_code(masker, at);
        return end;
    }
    size_t value = value_end(masker, at, end);
    if (value) {
        put_mask(masker);
        return value;
    }
    put_word(masker, word);
    return word_is_http_method(word) ? put_request(masker, end) : end;
}

struct codes mask_message(const struct skeleton *skeleton, size_t from, byte_array *shape)
{
    struct span text = {skeleton->text, skeleton->size};
    size_t package = package_start(text, from);
    struct masker masker = {skeleton, {text.data, package}, .shape = shape};
    from = put_junk_request(&masker, from);
    while (from < masker.text.size && masker.words < MOST_WORDS && shape->count < MOST_SHAPE_BYTES)
        from = put_next(&masker, from);
    if (package < text.size)
        put_mask(&masker);
    while (shape->count && shape->items[shape->count - 1] == ' ')
        shape->count--;
    if (!shape->count)
        bytes_append(shape, span_of(MASK));
    return masker.codes;
}
