#include "common/logs/structured.h"

#include <jansson.h>
#include <stdio.h>

#include "common/logs/clean.h"

enum { LONGEST_NAME = 128, LONGEST_VALUE = 1024, MOST_NAMES = 1024 };

// The usual names of each part, the best first.
static const char *const part_names[PART_KEY] = {
    [PART_MESSAGE] = " message msg @message log text event body ",
    [PART_HOST] = " _hostname hostname host host.name ",
    [PART_PROGRAM] = " syslog_identifier _comm program app application service service.name ",
    [PART_LEVEL] = " priority level severity lvl levelname loglevel log.level ",
    [PART_TIME] = " __realtime_timestamp time timestamp ts @timestamp asctime t date ",
};

void structured_free(struct structured *structured)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        ARRAY_FREE(structured->parts[part]);
    ARRAY_FREE(structured->outcomes);
    ARRAY_FREE(structured->others);
    ARRAY_FREE(structured->scratch);
    vocab_free(structured->names);
    structured->names = NULL;
    ARRAY_FREE(structured->meanings);
}

static void set_part(struct structured *structured, enum part part, unsigned rank,
                     struct span value)
{
    if (structured->parts[part].count && structured->ranks[part] <= rank)
        return;
    structured->ranks[part] = rank;
    structured->parts[part].count = 0;
    bytes_append(&structured->parts[part], value);
}

static void append_pair(byte_array *pairs, struct span name, struct span value)
{
    ARRAY_PUSH(*pairs, ' ');
    bytes_append(pairs, name);
    ARRAY_PUSH(*pairs, '=');
    bytes_append(pairs, value);
}

static struct meaning meaning_of(struct span name)
{
    for (enum part part = 0; part < PART_KEY; part++)
        if (word_in(name, part_names[part]))
            return (struct meaning){MEANS_PART, part, word_place(name, part_names[part])};
    if (word_precedes_state(name))
        return (struct meaning){.kind = MEANS_OUTCOME};
    return (struct meaning){
        .kind = word_in(word_tail(name), " error err exception ") ? MEANS_ERROR : MEANS_OTHER};
}

static struct meaning meaning_recalled(struct structured *structured, struct span name)
{
    if (!structured->names)
        structured->names = vocab_new();
    symbol_id id = vocab_find(structured->names, name);
    if (id != SYMBOL_UNKNOWN)
        return structured->meanings.items[id];
    struct meaning meaning = meaning_of(name);
    if (structured->meanings.count < MOST_NAMES && name.size <= LONGEST_NAME) {
        vocab_add(structured->names, name);
        ARRAY_PUSH(structured->meanings, meaning);
    }
    return meaning;
}

static void take_field(struct structured *structured, struct span name, struct span value,
                       struct span key_field)
{
    value.size = MIN(value.size, LONGEST_VALUE);
    if (key_field.size && span_equal(name, key_field))
        set_part(structured, PART_KEY, 0, value);
    struct meaning meaning = meaning_recalled(structured, name);
    if (meaning.kind == MEANS_PART)
        set_part(structured, meaning.part, meaning.rank, value);
    // The journal's other fields are left out, so that its JSON and its text give the same kinds.
    if (meaning.kind == MEANS_PART || structured->journal)
        return;
    if (meaning.kind == MEANS_OUTCOME)
        append_pair(&structured->outcomes, name, value);
    else if (meaning.kind == MEANS_ERROR && value.size)
        append_pair(&structured->outcomes, name, span_of("0"));
    else
        append_pair(&structured->others, name, span_has(value, ' ') ? span_of("0") : value);
}

// The journal writes text that is not printable as an array of bytes.
static struct span json_text(const json_t *value, byte_array *scratch)
{
    if (json_is_string(value))
        return (struct span){json_string_value(value), json_string_length(value)};
    scratch->count = 0;
    ARRAY_RESERVE(*scratch, LONGEST_VALUE);
    if (json_is_array(value))
        for (size_t i = 0; i < LONGEST_VALUE && json_is_integer(json_array_get(value, i)); i++)
            ARRAY_PUSH(*scratch, (char)json_integer_value(json_array_get(value, i)));
    else if (!json_is_null(value) && !json_is_object(value))
        scratch->count = json_dumpb(value, scratch->items, LONGEST_VALUE, JSON_ENCODE_ANY);
    return bytes_span(scratch);
}

static void take_object(struct structured *structured, const char *outer, json_t *object,
                        struct span key_field)
{
    const char *inner;
    json_t *value;
    json_object_foreach (object, inner, value) {
        char name[LONGEST_NAME];
        if (snprintf(name, sizeof name, "%s.%s", outer, inner) < LONGEST_NAME)
            take_field(structured, span_of(name), json_text(value, &structured->scratch),
                       key_field);
    }
}

static bool parse_json(struct structured *structured, struct span line, struct span key_field)
{
    json_t *object = json_loadb(line.data, line.size, JSON_ALLOW_NUL, NULL), *value;
    if (!object)
        return false;
    structured->journal = json_object_get(object, "MESSAGE") != NULL;
    const char *name;
    json_object_foreach (object, name, value) {
        if (json_is_object(value))
            take_object(structured, name, value, key_field);
        else
            take_field(structured, span_of(name), json_text(value, &structured->scratch),
                       key_field);
    }
    json_decref(object);
    return true;
}

// Takes `name=value` or `name="a value"` off the front of the line.
static bool take_pair(struct span *line, struct span *name, struct span *value)
{
    size_t at = 0;
    for (char c; is_letter(c = char_at(*line, at)) || (at && is_digit(c)) || is_one_of(c, "_.@-");)
        at++;
    if (!at || char_at(*line, at) != '=')
        return false;
    *name = span_slice(*line, 0, at++);
    bool quoted = char_at(*line, at) == '"';
    size_t start = at += quoted;
    while (at < line->size && line->data[at] != (quoted ? '"' : ' '))
        at += quoted && line->data[at] == '\\' ? 2 : 1;
    *value = span_slice(*line, start, at - start);
    for (at += quoted; char_at(*line, at) == ' ';)
        at++;
    *line = span_slice(*line, at, line->size);
    return true;
}

static bool parse_logfmt(struct structured *structured, struct span line, struct span key_field)
{
    struct span name, value;
    size_t pairs = 0;
    for (; take_pair(&line, &name, &value); pairs++)
        take_field(structured, name, value, key_field);
    return pairs > 1 && !line.size;
}

// Syslog's priorities run from 0 down to 7; pino's and bunyan's levels from 10 up to 60.
static enum level level_of(struct span text)
{
    char first = char_at(text, 0);
    if (!is_digit(first))
        return word_level(text);
    bool worse = text.size == 1 ? first < '4' : first > '4';
    return worse ? LEVEL_ERROR : first == '4' ? LEVEL_WARNING : LEVEL_INFO;
}

// Leaves the message as one clean line, with the outcomes after it.
static void finish_message(struct structured *structured)
{
    byte_array *message = &structured->parts[PART_MESSAGE];
    struct span text = bytes_span(message);
    const char *end = memchr(text.data, '\n', text.size);
    text = line_clean((struct span){text.data, end ? (size_t)(end - text.data) : text.size},
                      &structured->scratch);
    message->count = 0;
    bytes_append(message, text);
    bytes_append(message, bytes_span(&structured->outcomes));
    if (!text.size)
        bytes_append(message, bytes_span(&structured->others));
}

// Whether the first word ends in "=". Most lines are turned away here, within a few bytes.
static bool starts_with_pair(struct span line)
{
    size_t at = 0;
    while (char_at(line, at) > '@' || char_at(line, at) == '.')
        at++;
    return at && char_at(line, at) == '=';
}

bool structured_parse(struct structured *structured, struct span line, struct span key_field)
{
    bool json = char_at(line, 0) == '{';
    if (!json && !starts_with_pair(line))
        return false;
    for (enum part part = 0; part < PART_COUNT; part++)
        structured->parts[part].count = 0;
    structured->outcomes.count = structured->others.count = 0;
    structured->journal = false;
    if (!(json ? parse_json : parse_logfmt)(structured, line, key_field))
        return false;
    structured->level = level_of(bytes_span(&structured->parts[PART_LEVEL]));
    finish_message(structured);
    return true;
}
