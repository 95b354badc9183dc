#include "common/logs/header.h"

#include "common/logs/calendar.h"

enum { MOST_FIELDS = 16 };

// A line's first fields: what lies between spaces or bars, with brackets kept whole.
struct fields {
    struct span text;
    size_t count;
    struct span items[MOST_FIELDS + 4]; // empty past `count`, so that rules can look ahead
};

static bool is_stamp(char c)
{
    return c > HOLE && c <= HOLE_OFFSET_STAMP;
}

// Commas and semicolons part fields too, in a line where one follows the stamp.
static const char *separators_of(struct span text)
{
    for (size_t at = 0; at < text.size; at++)
        if (is_stamp(text.data[at])) {
            struct span after = span_slice(text, at + 1 + (char_at(text, at + 1) == '"'), 2);
            return is_one_of(char_at(after, 0), ",;") && char_at(after, 1) != ' ' ? " \t|,;"
                                                                                  : " \t|";
        }
    return " \t|";
}

// The quote that closes the one at `at`; or `at` itself, if none does.
static size_t quote_end(struct span text, size_t at)
{
    for (size_t end = at + 1; end < text.size; end += text.data[end] == '\\' ? 2 : 1)
        if (text.data[end] == '"')
            return end;
    return at;
}

// As in "[08:00:00 ERR]", whose parts are fields of their own.
static bool opens_with_time(struct span text, size_t at)
{
    size_t size = span_starts_with(span_slice(text, at, 6), span_of("[0:0:0")) ? 6
                  : is_stamp(char_at(text, at + 1))                            ? 2
                                                                               : 0;
    size_t end = at + size + (char_at(text, at + size) == ':');
    return size && text.data[at] == '[' && char_at(text, end) == ' ';
}

static size_t field_end(struct span text, size_t start, const char *separators)
{
    size_t at = start + opens_with_time(text, start), first_gap = 0;
    for (int depth = 0; at < text.size && (depth > 0 || !is_one_of(text.data[at], separators));
         at++) {
        while (at + 2 < text.size && is_letter(text.data[at]) && is_letter(text.data[at + 1]))
            at++;
        char c = text.data[at];
        if (c == '"' && (at == start || text.data[at - 1] == '='))
            at = quote_end(text, at);
        depth += (c == '[' || c == '(') - (c == ']' || c == ')');
        if (!first_gap && is_one_of(c, separators))
            first_gap = at;
        if (at + 1 == text.size && depth > 0 && first_gap)
            return first_gap;
    }
    return at;
}

static struct range next_field(struct span text, size_t at, const char *separators)
{
    while (is_one_of(char_at(text, at), separators))
        at++;
    return (struct range){(uint16_t)at, (uint16_t)field_end(text, at, separators)};
}

struct range header_next_field(struct span text, size_t at)
{
    return next_field(text, at, separators_of(text));
}

static void fields_split(struct fields *fields, struct span text, size_t at)
{
    const char *separators = separators_of(text);
    *fields = (struct fields){.text = text};
    for (size_t i = 0; i < sizeof fields->items / sizeof *fields->items; i++) {
        struct range range = next_field(text, at, separators);
        at = i < MOST_FIELDS ? range.to : range.from;
        fields->items[i] = (struct span){text.data + range.from, at - range.from};
        fields->count += at > range.from;
    }
}

static struct range range_of(const struct fields *fields, struct span part)
{
    size_t from = (size_t)(part.data - fields->text.data);
    return (struct range){(uint16_t)from, (uint16_t)(from + part.size)};
}

// Of any script.
static bool is_alphabetic(char c)
{
    return is_letter(c) || c & 0x80;
}

static struct span letters_within(struct span field)
{
    while (field.size && !is_alphabetic(field.data[0]))
        field = (struct span){field.data + 1, field.size - 1};
    while (field.size && !is_alphabetic(field.data[field.size - 1]))
        field.size--;
    return field;
}

static bool contains(struct span field, const char *part)
{
    return span_contains(field, span_of(part));
}

bool header_is_time(struct span field)
{
    for (size_t i = 0; i < field.size; i++)
        if (is_stamp(field.data[i]))
            return true;
    return contains(field, "0:0:0");
}

static bool is_bracket(struct span field)
{
    return is_one_of(char_at(field, 0), "[(<") &&
           is_one_of(char_at(field, field.size - 1), "])>:,");
}

// Numbers, dates, dashes, and brackets other than a verdict such as "[FAILED]".
static bool is_filler(struct span field)
{
    struct span letters = letters_within(field);
    if (is_bracket(field))
        return !word_in(letters, " ok pass passed ") && !text_tells_of_trouble(letters);
    return field.size && (!letters.size || word_is_calendar(letters));
}

// A one-letter level counts only in brackets or beside a stamp, where no message starts so.
static enum level field_level(struct span field, bool by_stamp)
{
    struct span letters = letters_within(field);
    bool letter = is_bracket(field) ? field.size == 3
                                    : by_stamp && letters.data == field.data &&
                                          (field.size == 1 || is_one_of(field.data[1], "/,"));
    if (letter && is_one_of(char_at(letters, 0), "VDIWEF"))
        return level_of_field(span_slice(letters, 0, 1));
    if (span_equal(field, span_of("fail:"))) // .NET's
        return LEVEL_ERROR;
    if (is_bracket(field) && span_has(letters, ':')) // Apache's [core:error]
        letters = word_tail(letters);
    return word_level(letters);
}

static struct span tag_name(struct span tag)
{
    size_t size = 0;
    while (size < tag.size && !is_one_of(tag.data[size], "[(:"))
        size++;
    return (struct span){tag.data, size ? size : tag.size};
}

// Takes "name:", "name[1]:", "two words[1]:" or "name[1] (detail):" at `at`, and returns the field
// after it.
static size_t take_tag(const struct fields *fields, size_t at, struct header *header)
{
    const struct span *field = fields->items + at;
    size_t size = 0;
    if (span_ends_with(field[0], ":"))
        size = 1;
    else if (span_ends_with(field[0], "[0]"))
        size = span_ends_with(field[1], "):") ? 2 : 1;
    else if (span_ends_with(field[1], "[0]:"))
        size = 2;
    else if (span_ends_with(field[2], "[0]:") && !span_ends_with(field[1], ":"))
        size = 3;
    if (size)
        header->program = range_of(fields, tag_name(field[0]));
    return at + size;
}

// Whether the field ends a time as syslog writes it, which a host follows.
static bool ends_syslog_time(const struct fields *fields, size_t at)
{
    const struct span *field = fields->items + at;
    char stamp = (char)(field->size == 1 ? *field->data : 0);
    if ((!is_stamp(stamp) && !span_starts_with(field[0], span_of("0:0:0"))) ||
        field_level(field[1], true))
        return false;
    bool zoned = stamp == HOLE_OFFSET_STAMP && span_ends_with(field[1 + !!field[2].size], ":");
    return stamp == HOLE_SYSLOG_STAMP || (at >= 2 && calendar_month(field[-2])) ||
           span_ends_with(field[2], "[0]:") ||
           (at == 0 && zoned && !word_is_state(letters_within(field[2])));
}

// These return the message's first field, or 0 if the header is not of their style.

static size_t parse_syslog(const struct fields *fields, struct header *header)
{
    size_t at = 0;
    for (size_t words = 0; !ends_syslog_time(fields, at); at++) {
        words += !is_filler(fields->items[at]);
        if (at >= fields->count || words > (at > 0) || field_level(fields->items[at], false))
            return 0;
    }
    struct span host = fields->items[++at];
    if (!span_ends_with(host, ":"))
        header->host = range_of(fields, fields->items[at++]);
    size_t first = take_tag(fields, at, header);
    header->guessed = first == at || (*fields->items->data == HOLE_OFFSET_STAMP &&
                                      !span_ends_with(fields->items[first - 1], "]:"));
    return first;
}

// Version, time, host, program, process, message id, and structured data.
static size_t parse_rfc5424(const struct fields *fields, struct header *header)
{
    const struct span *field = fields->items;
    if (fields->count < 7 || !span_equal(field[0], span_of("0")) ||
        !(header_is_time(field[1]) || span_equal(field[1], span_of("-"))))
        return 0;
    header->host = range_of(fields, field[2]);
    header->program = range_of(fields, field[3]);
    if (span_equal(field[4], span_of("0")))
        header->process = range_of(fields, field[4]);
    return fields->count > 7 ? 7 : 5;
}

// Web servers: client, identity, user, [time], "request".
static size_t parse_access(const struct fields *fields)
{
    for (size_t at = 1; at < 6; at++)
        if (is_bracket(fields->items[at]) && header_is_time(fields->items[at]) &&
            char_at(fields->items[at + 1], 0) == '"')
            return at + 1;
    return 0;
}

// A class, module or source file: "a.b.Name", "name.go:12]", "SomeName:".
static bool is_logger(struct span field)
{
    struct span name = letters_within(field);
    if (word_is_exception(name) || is_one_of(char_at(field, 0), "\"'/") || span_has(field, '(') ||
        span_has(field, '='))
        return false;
    return span_equal(field, span_of("0:")) || span_has(name, '.') || contains(name, "::");
}

// Skips threads, request ids and one logger, but leaves something for the message.
static size_t skip_context(const struct fields *fields, size_t at)
{
    for (bool logger = false; at + 1 < fields->count; at++) {
        struct span field = fields->items[at], next = fields->items[at + 1];
        bool marked = span_ends_with(field, ":") || span_ends_with(field, "]");
        if (!logger && !is_bracket(field) && is_logger(field) && (marked || is_filler(next))) {
            logger = true;
            if (span_ends_with(field, ":"))
                return at + 1;
        } else if (!is_filler(field) ||
                   (!is_bracket(field) && span_has(field, HOLE) && !is_filler(next))) {
            break;
        }
    }
    return at;
}

// Whether more than the one space of prose parts it from the next field.
static bool is_column(struct span field, struct span next)
{
    return next.data > field.data + field.size + 1 || field.data[field.size] != ' ';
}

// After Android's one-letter level comes a tag, which may have spaces in it or after it.
static size_t skip_level(const struct fields *fields, size_t at, struct header *header)
{
    const struct span *field = fields->items + at;
    bool android = field->size == 1 ? at > 1 : field->data[1] == '/';
    if (!android)
        return skip_context(fields, at + 1);
    size_t tag = field->size == 1;
    for (size_t last = tag; last <= 3; last++)
        if (span_ends_with(field[last], ":")) {
            header->program = range_of(fields, tag_name(field[tag]));
            return at + last + 1;
        }
    return at + tag;
}

static bool bar_follows(const struct fields *fields, size_t at)
{
    const char *end = fields->items[at].data + fields->items[at].size;
    return span_has(span_between(end, fields->items[at + 1].data), '|');
}

// A name that has a column between bars to itself.
static bool is_barred_name(const struct fields *fields, size_t at)
{
    struct span field = fields->items[at];
    return at && bar_follows(fields, at - 1) && bar_follows(fields, at) &&
           (is_letter(*field.data) || *field.data == '_') && !span_has(field, '=') &&
           !span_has(field, ':') && !word_is_state(field) && !word_level(field);
}

// In "time | INFO | name | message", and with the name before the level, the name is the program.
// After the level it could also be the message, so a sentence must follow it.
static size_t take_barred_program(const struct fields *fields, size_t level, struct header *header)
{
    size_t after = level + 1, next = after + 1;
    if (is_barred_name(fields, level - 1)) {
        header->program = range_of(fields, fields->items[level - 1]);
        return after;
    }
    while (next + 1 < fields->count && bar_follows(fields, next))
        next++;
    if (!is_barred_name(fields, after) || next >= fields->count ||
        span_has(fields->items[next], '='))
        return after;
    header->program = range_of(fields, fields->items[after]);
    header->guessed = true;
    return after + 1;
}

// A level may follow anything but prose: words in lower case with only a space after them.
static size_t parse_levelled(const struct fields *fields, struct header *header)
{
    for (size_t at = 0, words = 0; at + 1 < fields->count; at++) {
        struct span field = fields->items[at], next = fields->items[at + 1];
        bool by_stamp = !words && (at ? is_filler(fields->items[at - 1]) &&
                                            (at > 1 || header_is_time(fields->items[0]))
                                      : header_is_time(next));
        enum level level = field_level(field, by_stamp);
        if (level && (word_is_capitals(field) || is_bracket(field) || span_ends_with(field, ":") ||
                      is_column(field, next))) {
            if (words && !word_is_capitals(field) && !is_bracket(field))
                return 0;
            header->level = level;
            header->level_field = range_of(fields, field);
            if (at && bar_follows(fields, at))
                return skip_context(fields, take_barred_program(fields, at, header));
            return skip_level(fields, at, header);
        }
        if (is_filler(field))
            continue;
        bool apart = is_column(field, next) || char_at(next, 0) == '-' || is_bracket(next) ||
                     span_has(field, '@');
        if (!at || !(word_is_capitals(field) || is_logger(field) || apart) ||
            word_is_state(letters_within(field)) || ++words > 6)
            return 0;
    }
    return 0;
}

// A time, and then perhaps "program[1]:", "program|1|" or "program - ".
static size_t parse_stamped(const struct fields *fields, struct header *header)
{
    size_t at = 0;
    bool clock = false;
    for (; at + 1 < fields->count && is_filler(fields->items[at]); at++)
        clock |= contains(fields->items[at], "0:0") || header_is_time(fields->items[at]);
    if (!clock)
        return at > 1 ? at : 0;
    const struct span *field = fields->items + at;
    if (span_ends_with(field[0], "[0]:"))
        return take_tag(fields, at, header);
    if (word_is_state(letters_within(field[0])))
        return at;
    for (size_t i = 1;
         i < 4 && at + i + 1 < fields->count && (is_filler(field[i]) || is_logger(field[i])); i++)
        if (span_equal(field[i], span_of("-")) ||
            (i == 1 && is_filler(field[i]) && field[i].data[field[i].size] == '|')) {
            header->program = range_of(fields, field[0]);
            return at + i + 1;
        }
    return at;
}

// Records that are numbered, with a few names before their time.
static size_t parse_columns(const struct fields *fields)
{
    for (size_t at = 1; at + 2 < fields->count; at++)
        if (char_at(fields->items[at], 0) == HOLE_COLUMN_STAMP)
            return at;
    return 0;
}

// The first number in square brackets, alone or after a name or "pid".
static struct range find_process(struct span header)
{
    for (size_t at = 1; at + 1 < header.size; at++)
        if (header.data[at] == HOLE &&
            ((header.data[at - 1] == '[' && header.data[at + 1] == ']') ||
             span_ends_with(span_slice(header, 0, at), "[pid ")))
            return (struct range){(uint16_t)at, (uint16_t)(at + 1)};
    return (struct range){0, 0};
}

struct header header_of_message(struct span text, enum level level)
{
    size_t size = 0;
    while (is_letter(char_at(text, size)))
        size++;
    struct span word = {text.data, size};
    bool marked = word_is_capitals(word) || char_at(text, size) == ':';
    return (struct header){.level = level,
                           .stated_level = level || !marked ? level : word_level(word)};
}

// The header that a program writes itself, which may follow that of syslog.
static void parse_own(struct fields *fields, size_t from, struct header *header)
{
    fields_split(fields, fields->text, from);
    struct header own = {0};
    size_t first = parse_access(fields);
    if (!first)
        first = parse_levelled(fields, &own);
    if (!first)
        first = parse_stamped(fields, &own);
    header->message = range_of(fields, fields->items[first]).from;
    header->columns = own.level            ? own.level_field.to
                      : header->program.to ? (uint16_t)from
                                           : own.program.to;
    header->level = own.level;
    header->level_field = own.level_field;
    header->guessed |= own.guessed;
    if (!header->program.to)
        header->program = own.program;
}

struct header header_parse(struct span text)
{
    bool priority = span_starts_with(text, span_of("<0>"));
    struct fields fields;
    fields_split(&fields, text, priority ? 3 : 0);
    struct header header = {0};
    size_t first = priority ? parse_rfc5424(&fields, &header) : 0;
    if (!first)
        first = parse_syslog(&fields, &header);
    if (!first)
        first = parse_columns(&fields);
    parse_own(&fields, range_of(&fields, fields.items[first]).from, &header);
    if (!header.process.to)
        header.process = find_process(span_slice(text, 0, header.message));
    header.stated_level =
        header_of_message(span_slice(text, header.message, text.size), header.level).stated_level;
    return header;
}
