#include "common/logs/access.h"

#include "common/base/mem.h"
#include "common/logs/keywords.h"
#include "common/logs/log_value.h"

enum { MOST_COLUMNS = 64 };

struct columns {
    size_t count;
    struct span items[MOST_COLUMNS + 3]; // empty past `count`
};

static void columns_split(struct columns *columns, struct span text, size_t at)
{
    for (size_t end; at < text.size && columns->count < MOST_COLUMNS; at = end + 1) {
        for (end = at; end < text.size && !is_one_of(text.data[end], " \t|,");)
            end++;
        if (end > at)
            columns->items[columns->count++] = span_slice(text, at, end - at);
    }
}

static struct span unquoted(struct span column)
{
    return char_at(column, 0) == '"' ? span_slice(column, 1, column.size) : column;
}

// A hole may be a path with a digit in it.
static bool is_target(struct span column)
{
    column = unquoted(column);
    return is_one_of(char_at(column, 0), "/0") || span_starts_with(column, span_of("http"));
}

static bool is_prose(struct span column)
{
    for (size_t i = 0; i < column.size; i++)
        if (!is_letter(column.data[i]) && !is_one_of(column.data[i], ":="))
            return false;
    return column.size > 1 && !word_is_capitals(column);
}

// A number that stands alone, with no word before it or unit after it to say what else it is.
static bool may_be_status(const struct columns *columns, size_t at)
{
    const struct span *column = columns->items + at;
    bool labelled = at && column->data[-1] == ' ' && is_prose(column[-1]);
    return span_equal(*column, span_of("0")) && !labelled && !unit_hint_of_word(column[1]);
}

// A sentence about a request keeps its words.
static bool is_sentence(const struct span *columns, size_t count)
{
    for (size_t i = 0, run = 0; i < count; i++) {
        run = is_prose(columns[i]) ? run + 1 : 0;
        if (run > 2 || (run && text_tells_of_trouble(columns[i])))
            return true;
    }
    return false;
}

static void add_places(struct access *access, const struct skeleton *skeleton,
                       const struct columns *columns, size_t from, size_t to)
{
    for (size_t at = from; at < to && access->count < MOST_STATUS_PLACES; at++)
        if (may_be_status(columns, at))
            access->holes[access->count++] =
                skeleton_holes_before(skeleton, (size_t)(columns->items[at].data - skeleton->text));
}

struct access access_find(const struct skeleton *skeleton, size_t from)
{
    struct columns columns = {0};
    struct access access = {0};
    columns_split(&columns, (struct span){skeleton->text, skeleton->size}, from);
    const struct span *column = columns.items;
    size_t at = 0;
    while (at < columns.count && !(word_is_http_method(unquoted(column[at])) &&
                                   (is_target(column[at + 1]) || is_target(column[at + 2]))))
        at++;
    if (at == columns.count || is_sentence(column, at))
        return access;
    struct span method = unquoted(column[at]);
    access.method.from = (uint16_t)(method.data - skeleton->text);
    access.method.to = (uint16_t)(access.method.from + method.size);
    // Where a quoted request has its status after it, that is next, and the masker has kept it.
    if (method.size == column[at].size)
        add_places(&access, skeleton, &columns, at + 2, columns.count);
    add_places(&access, skeleton, &columns, 0, at);
    return access;
}

// Those that are registered or common, and so not 443.
static bool is_status(struct span text)
{
    if (text.size != 3 || !is_digit(text.data[1]) || !is_digit(text.data[2]))
        return false;
    int last = 10 * (text.data[1] - '0') + text.data[2] - '0';
    switch (*text.data) {
    case '1':
        return last == 1;
    case '2':
    case '3':
        return last <= 8;
    case '4':
        return last <= 31 || last == 44 || last == 51 || last == 60 || last == 99;
    default:
        return *text.data == '5' && (last <= 11 || (last >= 20 && last <= 26));
    }
}

size_t access_status(const struct access *access, const struct skeleton *skeleton)
{
    size_t at = 0;
    while (at < access->count && !is_status(skeleton_hole(skeleton, access->holes[at])))
        at++;
    return at;
}
