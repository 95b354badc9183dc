#include "common/logs/unbatch.h"

#include "common/logs/clean.h"
#include "common/logs/keywords.h"

enum kind { KIND_OBJECT, KIND_ARRAY, KIND_GROUPS, KIND_RECORDS, KINDS };

// `before` ends with the array's name, if it has one.
static enum kind kind_of_array(struct span before)
{
    while (is_one_of(char_at(before, before.size - 1), ": "))
        before.size--;
    if (span_ends_with(before, "\"resourceLogs\"") || span_ends_with(before, "\"scopeLogs\""))
        return KIND_GROUPS;
    return !before.size || span_ends_with(before, "ecords\"") ? KIND_RECORDS : KIND_ARRAY;
}

static enum kind innermost(const struct unbatcher *unbatcher)
{
    size_t at = unbatcher->depth - 1;
    return at < DEEPEST_BATCH ? unbatcher->kinds[at] : KIND_OBJECT;
}

static void open_bracket(struct unbatcher *unbatcher, struct span before, char c)
{
    size_t at = unbatcher->depth++;
    if (at >= DEEPEST_BATCH)
        return;
    // A record's own arrays stay whole.
    bool batch = c == '[' && (!at || (at == 1 && unbatcher->kinds[0] == KIND_OBJECT) ||
                              (at > 1 && unbatcher->kinds[at - 2] == KIND_GROUPS));
    unbatcher->kinds[at] = (uint8_t)(batch      ? kind_of_array(before)
                                     : c == '[' ? KIND_ARRAY
                                                : KIND_OBJECT);
    unbatcher->starts[at] = (uint32_t)before.size;
}

// Follows strings and opening brackets. Returns whether the byte lies outside any string.
static bool note_byte(struct unbatcher *unbatcher, struct span before, char c)
{
    bool plain = !unbatcher->in_string;
    unbatcher->in_string ^= c == '"' && !unbatcher->escaped;
    unbatcher->escaped = c == '\\' && !plain && !unbatcher->escaped;
    if (plain && (c == '{' || c == '['))
        open_bracket(unbatcher, before, c);
    return plain;
}

static bool starts_with(struct span held, struct span text, const char *prefix)
{
    struct span wanted = span_of(prefix);
    return held.size < wanted.size && span_starts_with(wanted, held) &&
           span_starts_with(text, span_slice(wanted, held.size, wanted.size));
}

bool unbatch_applies(struct unbatcher *unbatcher, struct span held, struct span text)
{
    if (unbatcher->depth)
        return true;
    if (!starts_with(held, text, "{\"Records\"") && !starts_with(held, text, "{\"records\"") &&
        !starts_with(held, text, "{\"resourceLogs\"") && !starts_with(held, text, "[{\""))
        return false;
    *unbatcher = (struct unbatcher){0};
    for (size_t at = 0; at < held.size; at++)
        note_byte(unbatcher, span_slice(held, 0, at), held.data[at]);
    return true;
}

// Drops a record or a group of them from `held` once it is whole. Returns whether it was a record.
static bool close_bracket(struct unbatcher *unbatcher, byte_array *held, byte_array *record)
{
    size_t at = --unbatcher->depth;
    enum kind around = innermost(unbatcher);
    if (!at && (span_ends_with(bytes_span(held), "[]}") ||
                span_ends_with(bytes_span(held), "[]"))) // only the empty batch is left
        held->count = 0;
    if (around < KIND_GROUPS || at >= DEEPEST_BATCH)
        return false;
    record->count = 0;
    size_t bare = at == 1; // the item of an array that is the whole line
    bytes_append(record, span_slice(bytes_span(held), bare, held->count));
    for (size_t open = at - bare; open--;)
        append_bounded(record, span_of(unbatcher->kinds[open] == KIND_OBJECT ? "}" : "]"));
    held->count = MIN(held->count, unbatcher->starts[at]);
    return around == KIND_RECORDS;
}

bool unbatch_next(struct unbatcher *unbatcher, byte_array *held, struct span *text,
                  byte_array *record)
{
    while (text->size && *text->data != '\n' && *text->data != '\r') {
        char c = *text->data;
        *text = (struct span){text->data + 1, text->size - 1};
        bool plain = note_byte(unbatcher, bytes_span(held), c);
        if (plain && (c == ',' || c == ' ') && innermost(unbatcher) >= KIND_GROUPS)
            continue;
        append_bounded(held, (struct span){&c, 1});
        if (plain && (c == '}' || c == ']') && close_bracket(unbatcher, held, record))
            return true;
        if (!unbatcher->depth)
            return false;
    }
    if (text->size)
        *unbatcher = (struct unbatcher){0};
    return false;
}

void unbatch_save(const struct unbatcher *unbatcher, struct writer *writer)
{
    write_uint(writer, unbatcher->depth);
    write_uint(writer, unbatcher->in_string);
    write_uint(writer, unbatcher->escaped);
    for (size_t i = 0; i < MIN(unbatcher->depth, DEEPEST_BATCH); i++) {
        write_uint(writer, unbatcher->kinds[i]);
        write_uint(writer, unbatcher->starts[i]);
    }
}

struct unbatcher unbatch_load(struct reader *reader)
{
    struct unbatcher unbatcher = {.depth = read_below(reader, UINT32_MAX)};
    unbatcher.in_string = read_bool(reader);
    unbatcher.escaped = read_bool(reader);
    for (size_t i = 0; i < MIN(unbatcher.depth, DEEPEST_BATCH); i++) {
        unbatcher.kinds[i] = (uint8_t)read_below(reader, KINDS);
        unbatcher.starts[i] = read_below(reader, MOST_EVENT_BYTES + 1);
    }
    return unbatcher;
}
