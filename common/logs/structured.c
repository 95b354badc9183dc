#include "common/logs/structured.h"

#include "common/logs/clean.h"
#include "common/logs/keywords.h"
#include "common/text/characters.h"

// The first two leave room in a skeleton for what follows them.
enum {
    LONGEST_MESSAGE = 640,
    LONGEST_ERRORS = 256,
    LONGEST_OUTCOME = 128,
    LONGEST_OUTCOMES = 256,
    MOST_VALUES = 128
};

// The field that has a role so far.
struct holder {
    struct log_value value;
    unsigned rank; // 0 if none has
    bool escaped;
};

struct reading {
    struct structured *out;
    struct span key_field;
    struct holder holders[FIELD_ERROR];
    bool event_named;
};

void structured_free(struct structured *structured)
{
    ARRAY_FREE(structured->message);
    ARRAY_FREE(structured->values);
    ARRAY_FREE(structured->outcomes);
    ARRAY_FREE(structured->errors);
    ARRAY_FREE(structured->decoded);
    ARRAY_FREE(structured->scratch);
    meanings_free(&structured->meanings);
}

size_t structured_bytes(const struct structured *structured)
{
    return meanings_bytes(&structured->meanings) + ARRAY_BYTES(structured->values) +
           structured->decoded.capacity + structured->scratch.capacity;
}

static void add_value(struct structured *structured, struct log_value value)
{
    if (structured->values.count < MOST_VALUES)
        ARRAY_PUSH(structured->values, value);
}

static struct span decoded(struct span value, bool escaped, byte_array *storage)
{
    if (!escaped)
        return value;
    storage->count = 0;
    field_append(&(struct field){.value = value, .escaped = true}, storage);
    return bytes_span(storage);
}

// In a line with several records, the one that tells of trouble gives the message.
static bool takes_over(const struct holder *holder, const struct meaning *meaning,
                       struct span value)
{
    if (!holder->rank || meaning->rank != holder->rank)
        return !holder->rank || meaning->rank < holder->rank;
    return meaning->role == FIELD_MESSAGE && text_tells_of_trouble(value) &&
           !text_tells_of_trouble(holder->value.text);
}

// The field that loses a role is a value, unless it is a time.
static void offer_role(struct reading *reading, const struct meaning *meaning, struct holder offer)
{
    struct holder *holder = &reading->holders[meaning->role];
    if (takes_over(holder, meaning, offer.value.text)) {
        struct holder loser = *holder;
        *holder = offer;
        offer = loser;
    }
    if (offer.rank && meaning->role != FIELD_TIME)
        add_value(reading->out, offer.value);
}

static enum level windows_level(struct span number)
{
    if (number.size > 1)
        return LEVEL_NONE;
    return *number.data == '3'   ? LEVEL_WARNING
           : *number.data == '2' ? LEVEL_ERROR
           : *number.data == '1' ? LEVEL_FATAL
                                 : LEVEL_INFO;
}

// Under a short or nested name, a number is more likely something else.
static bool offer_level(struct reading *reading, const struct meaning *meaning, struct holder offer)
{
    struct span text = offer.value.text;
    struct holder *holder = &reading->holders[FIELD_LEVEL];
    enum level level = level_of_field(text);
    if (is_digit(*text.data) && span_equal(offer.value.name, span_of("Level")))
        level = windows_level(text);
    else if (is_digit(*text.data) && (offer.value.name.size == 1 || meaning->name_to > 1))
        level = LEVEL_NONE;
    if (!level || (holder->rank && holder->rank < meaning->rank))
        return false;
    reading->out->level = holder->rank == meaning->rank ? MAX(reading->out->level, level) : level;
    *holder = offer;
    return true;
}

// The line that names a failure: the first, but in Python's traces the last.
static struct span failure_line(struct span text)
{
    struct span line = line_take(&text);
    if (span_starts_with(line, span_of("Traceback (")))
        while (text.size)
            line = line_take(&text);
    return line;
}

// Returns whether the template gets all of it.
static bool add_error(struct structured *structured, const struct field *field)
{
    if (structured->errors.count >= LONGEST_ERRORS || span_equal(field->value, span_of("0")) ||
        (field->value.size <= 5 && word_in(field->value, " null false nil <nil> none [] - ")))
        return false;
    struct span text = decoded(field->value, field->escaped, &structured->scratch);
    struct span line = span_slice(failure_line(text), 0, LONGEST_ERRORS);
    line.size = utf8_valid_size(line);
    bytes_append(&structured->errors, span_of(" error: "));
    bytes_append(&structured->errors, line);
    return line.size == text.size;
}

static void add_outcome(struct structured *structured, const struct meaning *meaning,
                        const struct field *field)
{
    if (structured->outcomes.count > LONGEST_OUTCOMES)
        return;
    ARRAY_PUSH(structured->outcomes, ' ');
    field_append_path(field, meaning->name_from, meaning->name_to, &structured->outcomes);
    ARRAY_PUSH(structured->outcomes, '=');
    bytes_append(&structured->outcomes, span_slice(field->value, 0, LONGEST_OUTCOME));
}

// Returns whether the field is used up, and so is no value.
static bool take_field(struct reading *reading, const struct meaning *meaning,
                       const struct field *field, struct holder offer)
{
    // A shorter time is a length of time.
    if (field->value.size < (meaning->role == FIELD_TIME ? strlen("08:00:00") : 1))
        return meaning->role == FIELD_METADATA;
    if (!field->quoted && meaning->role < FIELD_ERROR && span_equal(field->value, span_of("null")))
        return false;
    switch (meaning->role) {
    case FIELD_LEVEL:
        return offer_level(reading, meaning, offer);
    case FIELD_ERROR:
        return add_error(reading->out, field);
    case FIELD_OUTCOME:
        add_outcome(reading->out, meaning, field);
        reading->event_named |= meaning->names_event;
        return false;
    case FIELD_OTHER:
        return false;
    case FIELD_METADATA:
        return true;
    default:
        offer_role(reading, meaning, offer);
        return true;
    }
}

static void visit(void *context, const struct field *field)
{
    struct reading *reading = context;
    struct structured *out = reading->out;
    const struct meaning *meaning = meaning_of(&out->meanings, field, reading->key_field);
    struct holder offer = {
        {(uint32_t)field->path, meaning->hint, field->names[meaning->name_to - 1], field->value},
        meaning->rank,
        field->escaped};
    if (meaning->is_key && !out->key.size &&
        (field->quoted || !span_equal(field->value, span_of("null"))))
        out->key = field->value;
    if (!take_field(reading, meaning, field, offer))
        add_value(out, offer.value);
}

// Whether it reads as a sentence: a word, and later one in lower case; or an unspaced script.
static bool is_prose(struct span text)
{
    size_t at = 0;
    while (is_letter(char_at(text, at)) || char_at(text, at) & 0x80)
        at++;
    if (at && word_is_unspaced(text))
        return true;
    if (!at || !is_one_of(char_at(text, at), " :"))
        return false;
    for (; at + 1 < text.size; at++)
        if (text.data[at] == ' ' && (is_lower(text.data[at + 1]) || text.data[at + 1] & 0x80))
            return true;
    return false;
}

// With no field of a message's name, the first that reads as one is the message.
static void adopt_prose(struct structured *structured, struct holder *message)
{
    ARRAY_EACH (value, structured->values) {
        if (!is_prose(value->text) || value->hint == UNIT_HINT_DATE ||
            word_in(word_tail(value->name), " agent ua query q name title "))
            continue;
        *message = (struct holder){*value, 1, true};
        *value = structured->values.items[--structured->values.count];
        return;
    }
}

// With nothing else to go by, the names of the fields make the template, and their short values.
static void append_fields(struct structured *structured)
{
    ARRAY_EACH (value, structured->values) {
        if (word_precedes_state(value->name))
            continue;
        ARRAY_PUSH(structured->message, ' ');
        bytes_append(&structured->message, value->name);
        ARRAY_PUSH(structured->message, '=');
        bytes_append(&structured->message,
                     span_has(value->text, ' ') || value->text.size > LONGEST_OUTCOME
                         ? span_of("0")
                         : value->text);
    }
}

static void make_message(struct reading *reading)
{
    struct structured *out = reading->out;
    struct holder *holder = &reading->holders[FIELD_MESSAGE];
    if (!holder->rank && !reading->event_named)
        adopt_prose(out, holder);
    out->rest = decoded(holder->value.text, holder->escaped, &out->decoded);
    struct span first = line_take(&out->rest);
    if (first.size > LONGEST_MESSAGE) {
        out->rest = span_between(first.data + LONGEST_MESSAGE, out->rest.size
                                                                   ? out->rest.data + out->rest.size
                                                                   : first.data + first.size);
        first.size = utf8_valid_size(span_slice(first, 0, LONGEST_MESSAGE));
    }
    out->message.count = 0;
    bytes_append(&out->message, first);
    bytes_append(&out->message, bytes_span(&out->errors));
    out->prose_size = out->message.count;
    bytes_append(&out->message, bytes_span(&out->outcomes));
    if (!first.size && !reading->event_named)
        append_fields(out);
    if (!holder->escaped && !out->errors.count)
        return;
    struct span clean = line_clean(bytes_span(&out->message), &out->scratch);
    out->prose_size -=
        MIN(out->prose_size, out->message.count - MIN(clean.size, out->message.count));
    out->message.count = 0;
    bytes_append(&out->message, clean);
}

bool structured_parse(struct structured *structured, struct span line, struct span key_field)
{
    if (!may_have_fields(line))
        return false;
    struct reading reading = {structured, key_field, .event_named = false};
    structured->values.count = structured->outcomes.count = structured->errors.count = 0;
    for (size_t role = 0; role < COUNT_OF(reading.holders); role++)
        reading.holders[role].value.text = span_of("");
    structured->key = span_of("");
    structured->level = LEVEL_NONE;
    if (!(*line.data == '{' ? json_scan : logfmt_scan)(line, visit, &reading))
        return false;
    const struct holder *holders = reading.holders;
    structured->host = holders[FIELD_HOST].value.text;
    structured->program = holders[FIELD_PROGRAM].value.text;
    structured->process = holders[FIELD_PROCESS].value.text;
    structured->time = holders[holders[FIELD_TIME].rank ? FIELD_TIME : FIELD_MESSAGE].value.text;
    if (!holders[FIELD_TIME].rank && !span_starts_with(structured->time, span_of("audit(")))
        structured->time.size = 0;
    make_message(&reading);
    return true;
}
