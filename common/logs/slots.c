// A slot is named by the word of the template that it follows and by how many slots lie between, so
// it keeps its id when other parts of the line grow or shrink.
#include "common/logs/slots.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/calendar.h"
#include "common/logs/phrase.h"

// The last slot takes all that is left.
enum { MOST_SLOTS = 48 };
// In place of a template's word, for the slots before the first and those of the header.
enum { MESSAGE_START = PHRASE_WORDS, COLUMNS };

struct finder {
    const struct skeleton *skeleton;
    struct span text, template;
    struct codes kept;
    struct phrase phrase;
    uint32_t anchor, next_anchor; // the template's word that was passed last, and the one after it
    uint32_t ordinal;             // slots since then
    struct range name;            // the word before
    bool labelled;                // by that word and "="
    slot_array *slots;
    size_t first;
};

static struct span text_of(const struct finder *finder, struct range range)
{
    return span_slice(finder->text, range.from, (size_t)(range.to - range.from));
}

static struct range range_of(size_t from, size_t to)
{
    return (struct range){(uint16_t)from, (uint16_t)to};
}

static void add_slot(struct finder *finder, struct range range, unit_hint hint)
{
    struct span name = text_of(finder, finder->name);
    uint32_t place[] = {finder->anchor, finder->ordinal};
    struct slot slot = {(uint32_t)(finder->labelled ? XXH3_64bits(name.data, name.size)
                                                    : XXH3_64bits(place, sizeof place)),
                        skeleton_extent(finder->skeleton, range), finder->name,
                        hint ? hint : unit_hint_of_name(name), !finder->template.size};
    finder->ordinal += !finder->labelled;
    finder->labelled = false;
    finder->name = range_of(0, 0);
    if (finder->slots->count - finder->first < MOST_SLOTS)
        ARRAY_PUSH(*finder->slots, slot);
    else
        finder->slots->items[finder->slots->count - 1].text.to = slot.text.to;
}

static bool overlaps(struct range a, struct range b)
{
    return a.from < b.to && b.from < a.to;
}

static bool is_kept(const struct finder *finder, struct range range)
{
    for (size_t i = 0; i < finder->kept.count; i++)
        if (overlaps(range, range_of(finder->kept.at[i], finder->kept.at[i] + 1u)))
            return true;
    return false;
}

// ---- Columns

static struct range trimmed(const struct finder *finder, struct range range)
{
    while (range.from < range.to && is_one_of(finder->text.data[range.from], "[(<\"'-*"))
        range.from++;
    while (range.from < range.to && is_one_of(finder->text.data[range.to - 1], "])>\"':,;"))
        range.to--;
    return range;
}

static bool is_read_elsewhere(const struct finder *finder, const struct header *header,
                              struct range column)
{
    struct span text = text_of(finder, column);
    // A number in brackets after the level may as well be the code of a message.
    bool is_process = overlaps(column, header->process) &&
                      (!header->level || column.from < header->level_field.from ||
                       span_starts_with(text, span_of("pid ")));
    if (!header->guessed && (overlaps(column, header->host) || overlaps(column, header->program)))
        return true;
    return !text.size || is_process || overlaps(column, header->level_field) ||
           is_kept(finder, column) || header_is_time(text) || word_is_calendar(text);
}

static void find_in_columns(struct finder *finder, const struct header *header, size_t end)
{
    finder->anchor = COLUMNS;
    struct span text = {finder->text.data, end};
    size_t at = 0;
    for (struct range column; (column = header_next_field(text, at)).to > at; at = column.to) {
        // Brackets around a time may hold more, which is then taken a word at a time.
        struct span whole = text_of(finder, column);
        const char *space = header_is_time(whole) ? memchr(whole.data, ' ', whole.size) : NULL;
        column.to = space ? (uint16_t)(space - text.data) : column.to;
        struct range value = trimmed(finder, column);
        if (is_read_elsewhere(finder, header, value)) {
            finder->ordinal++;
            continue;
        }
        size_t name_end = mask_word_end(text, value.from);
        if (char_at(text, name_end) == '=' && name_end > value.from) {
            finder->name = range_of(value.from, name_end);
            finder->labelled = true;
            value = trimmed(finder, range_of(name_end + 1, MAX(value.to, name_end + 1)));
        }
        add_slot(finder, value, UNIT_HINT_NONE);
    }
}

// ---- The message

static struct span without_plural(struct span word)
{
    word.size -= word.size > 3 && word.data[word.size - 1] == 's';
    return word;
}

// The template's word that this one is, among the next few; or PHRASE_WORDS.
static uint32_t anchor_for(const struct finder *finder, struct span word)
{
    unsigned tries = finder->anchor == MESSAGE_START ? PHRASE_WORDS : 3;
    for (uint32_t i = finder->next_anchor; i < finder->phrase.count && tries; i++) {
        size_t from = finder->phrase.words[i].from;
        if (finder->phrase.words[i].role < ROLE_PLAIN || is_digit(finder->template.data[from]))
            continue;
        struct span own =
            span_slice(finder->template, from, mask_word_end(finder->template, from) - from);
        if (!has_hole(word) && span_equal(without_plural(own), without_plural(word)))
            return i;
        tries--;
    }
    return PHRASE_WORDS;
}

static struct span word_at(const struct finder *finder, size_t at)
{
    return span_slice(finder->text, at, mask_word_end(finder->text, at) - at);
}

static bool is_free_word(const struct finder *finder, struct span word)
{
    return word.size && !has_hole(word) && anchor_for(finder, word) == PHRASE_WORDS &&
           char_at(finder->text, (size_t)(word.data - finder->text.data) + word.size) != '=';
}

// The end of a row of numbers and calendar words, if it has such a word or a stamp; otherwise `at`.
static size_t date_end(const struct finder *finder, size_t at)
{
    size_t end = at;
    bool dated = false;
    for (struct span word; (word = word_at(finder, at)).size;) {
        bool calendar = is_free_word(finder, word) && word_is_calendar(word);
        if (!calendar && (word.size > 1 || !is_digit(*word.data)))
            break;
        dated |= calendar || *word.data != HOLE;
        for (at = end = at + word.size;
             at < end + 2 && is_one_of(char_at(finder->text, at), " ,:.+");)
            at++;
    }
    return dated ? end : 0;
}

// Where the value that starts with this word ends.
static size_t value_end(const struct finder *finder, size_t at, size_t end)
{
    struct span text = finder->text, word = span_slice(text, at, end - at);
    size_t longer = mask_long_value_end(text, at, end);
    if (longer)
        return longer;
    if (has_hole(word)) {
        bool clock = span_starts_with(span_slice(text, end, 4), span_of(":0:0"));
        return end + (clock ? 4 : char_at(text, end) == '%');
    }
    while (char_at(text, end) == ' ' && is_free_word(finder, word_at(finder, end + 1)))
        end = mask_word_end(text, end + 1);
    return end;
}

// Takes the value that starts with the word from `at` to `end`, and returns where to go on.
static size_t take_value(struct finder *finder, size_t at, size_t end)
{
    size_t date = date_end(finder, at);
    if (date) {
        add_slot(finder, range_of(at, date), UNIT_HINT_DATE);
        return date;
    }
    end = value_end(finder, at, end);
    struct span next = char_at(finder->text, end) == ' ' ? word_at(finder, end + 1) : span_of("");
    unit_hint hint = is_digit(finder->text.data[at]) ? unit_hint_of_word(next) : UNIT_HINT_NONE;
    add_slot(finder, range_of(at, end), hint);
    if (char_at(finder->text, end) == ':' && is_letter(finder->text.data[at]))
        finder->name = range_of(at, end);
    return hint && is_free_word(finder, next) ? end + 1 + next.size : end;
}

// Text in quotes is one value, unless it starts with a word of the template.
static size_t take_quoted(struct finder *finder, size_t at)
{
    struct span rest = span_slice(finder->text, at + 1, finder->text.size);
    const char *quote = memchr(rest.data, '"', rest.size);
    if (!quote || (at && !is_one_of(finder->text.data[at - 1], " =:([")) ||
        anchor_for(finder, word_at(finder, at + 1)) != PHRASE_WORDS)
        return at + 1;
    size_t end = at + 1 + (size_t)(quote - rest.data);
    if (!is_kept(finder, range_of(at, end)))
        add_slot(finder, range_of(at + 1, end), UNIT_HINT_NONE);
    return end + 1;
}

static size_t take_next(struct finder *finder, size_t at)
{
    if (finder->text.data[at] == '"')
        return take_quoted(finder, at);
    struct span word = word_at(finder, at);
    size_t end = at + word.size;
    if (!word.size || is_kept(finder, range_of(at, end))) {
        finder->labelled &= !word.size && finder->text.data[at] != ' ';
        return MAX(end, at + 1);
    }
    uint32_t anchor = anchor_for(finder, word);
    bool label = char_at(finder->text, end) == '=' && !has_hole(word);
    if (anchor == PHRASE_WORDS && !label)
        return take_value(finder, at, end);
    if (anchor != PHRASE_WORDS) {
        finder->next_anchor = (finder->anchor = anchor) + 1;
        finder->ordinal = 0;
    }
    finder->name = range_of(at, end);
    finder->labelled = anchor == PHRASE_WORDS;
    return end;
}

void slots_find(const struct skeleton *skeleton, const struct header *header, struct span template,
                struct codes kept, slot_array *slots)
{
    struct finder finder = {skeleton,       {skeleton->text, skeleton->size},
                            template,       kept,
                            .slots = slots, .first = slots->count};
    size_t message = template.size ? header->message : skeleton->size;
    find_in_columns(&finder, header, message);
    phrase_parse(&finder.phrase, template);
    finder.anchor = MESSAGE_START;
    finder.ordinal = 0;
    for (size_t at = message; at < skeleton->size;)
        at = take_next(&finder, at);
}

// HAProxy's timers, such as "0/0/1/12/13".
static bool read_list(const struct log_value *whole, value_array *values)
{
    struct log_value list = *whole;
    if (!span_has(list.text, '/') || !is_digit(char_at(list.text, list.text.size - 1)))
        return false;
    for (size_t i = 0; i < list.text.size; i++)
        if (!is_digit(list.text.data[i]) && list.text.data[i] != (i ? '/' : '-') &&
            list.text.data[i] != '-')
            return false;
    for (struct span rest = list.text; rest.size; list.slot++) {
        const char *slash = memchr(rest.data, '/', rest.size);
        list.text = (struct span){rest.data, slash ? (size_t)(slash - rest.data) : rest.size};
        ARRAY_PUSH(*values, list);
        rest = span_slice(rest, list.text.size + 1, rest.size);
    }
    return true;
}

void slots_read(const struct slot *slots, size_t count, const struct skeleton *skeleton,
                struct span line, value_array *values)
{
    ARRAY_RESERVE(*values, count);
    for (const struct slot *slot = slots; slot < slots + count; slot++) {
        struct log_value value = {
            slot->id,
            slot->hint,
            {skeleton->text + slot->name.from, (size_t)(slot->name.to - slot->name.from)},
            skeleton_part(skeleton, slot->text, line.data)};
        if (value.text.data + value.text.size > line.data + line.size)
            return;
        if (slot->listed && read_list(&value, values))
            ARRAY_RESERVE(*values, count);
        else
            values->items[values->count++] = value;
    }
}
