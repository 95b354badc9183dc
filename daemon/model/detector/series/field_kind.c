#include "daemon/model/detector/series/field_kind.h"

#include "common/logs/keywords.h"

enum { IDENTIFIER_DIGITS = 8 };

// The words of a name such as `queueDepth` or `db.pool_wait`.
static bool name_has(struct span name, const char *words)
{
    while (name.size) {
        struct span tail = word_tail(name);
        if (word_in(tail, words))
            return true;
        name.size -= tail.size ? tail.size : 1;
    }
    return false;
}

static bool names_identifier(struct span name)
{
    return word_in(word_tail(name),
                   " id ids pid ppid tid uid gid euid auid uuid guid port sport dport spt dpt seq "
                   "sequence serial nonce token hash checksum index offset line fd inode ses "
                   "session process thread worker job cursor epoch iteration ");
}

bool text_is_identifier(struct span text)
{
    size_t run = 0;
    bool digit = false;
    for (size_t i = 0; i < text.size && (run < IDENTIFIER_DIGITS || !digit); i++) {
        char c = text.data[i];
        bool hexadecimal = is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
        run = hexadecimal ? run + 1 : 0;
        digit = hexadecimal && (digit || is_digit(c));
    }
    return run >= IDENTIFIER_DIGITS && digit;
}

enum field_kind field_kind_of(const struct log_value *value, struct quantity quantity)
{
    struct span name = value->name;
    bool has_unit = quantity.unit > UNIT_NUMBER;
    if (quantity.unit == UNIT_DATE || (!has_unit && names_identifier(name)) ||
        (quantity.unit == UNIT_SECONDS && name_has(name, " address addr mac ")))
        return KIND_IGNORED;
    if (quantity.unit == UNIT_TEXT)
        return KIND_PLAIN;
    if (name_has(name, " free avail available idle remaining left hit hits success "))
        return KIND_RESERVE;
    if (name_has(name, " errors failures failed fails timeouts dropped drops lost rejected "))
        return KIND_FAILURES;
    // A fraction with no name, as at the end of an access log's line, is mostly a time.
    bool fraction = quantity.unit == UNIT_NUMBER && span_has(value->text, '.');
    if (quantity.unit == UNIT_SECONDS || quantity.unit == UNIT_PERCENT ||
        (fraction && !name.size) ||
        name_has(name, " duration latency elapsed took time rt delay wait lag queue depth backlog "
                       "pending waiting retries load used usage util memory mem rss heap "
                       "temperature temp "))
        return KIND_LOAD;
    return fraction || quantity.unit == UNIT_BYTES ||
                   name_has(name, " size length len count rows items connections active ")
               ? KIND_MEASURE
               : KIND_PLAIN;
}
