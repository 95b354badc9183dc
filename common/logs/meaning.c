#include "common/logs/meaning.h"

#include "common/logs/keywords.h"

enum { ENTRIES = 1024, RANK_PER_DEPTH = 1000, DEEPEST_OUTCOME = 3 };

// The usual names of each role, the best first, in lower case and without punctuation.
static const char *const role_names[] = {
    [FIELD_MESSAGE] =
        " @mt messagetemplate message msg shortmessage renderedmessage @m textpayload "
        "log text event body ",
    [FIELD_HOST] = " hostname host computer machinename podname ",
    [FIELD_PROGRAM] =
        " containername program app appname application service servicename component logger ",
    [FIELD_LEVEL] = " level severity severitytext lvl levelname loglevel @l l s priority ",
    [FIELD_TIME] = " time timestamp ts @t t asctime eventtime timeunixnano timecreated systemtime "
                   "datetime timelocal timeiso8601 date ",
    [FIELD_PROCESS] = " requestid reqid traceid correlationid sessionid pid ",
};

void meanings_free(struct meanings *meanings)
{
    free(meanings->entries);
    *meanings = (struct meanings){0};
}

size_t meanings_bytes(const struct meanings *meanings)
{
    return meanings->entries ? ENTRIES * sizeof *meanings->entries : 0;
}

void field_append_path(const struct field *field, size_t from, size_t to, byte_array *text)
{
    for (size_t i = from; i < to; i++) {
        if (i > from)
            ARRAY_PUSH(*text, '.');
        bytes_append(text, field->names[i]);
    }
}

// Where the path's last name ends, less those that give only a type: "stringValue", "$date".
static size_t path_end(const struct field *field)
{
    struct span name = field_name(field);
    bool type = char_at(name, 0) == '$' ||
                word_in(name, " stringvalue intvalue doublevalue boolvalue #text ");
    return field->depth - (type && field->depth > 1);
}

// The rank of a name among those of a role, or 0. Punctuation is ignored, but for the "@" of
// Serilog's short names.
static unsigned rank_of(struct span name, const char *names)
{
    char letters[32];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < sizeof letters; i++)
        if (is_letter(name.data[i]) || is_digit(name.data[i]) ||
            (name.size <= 3 && name.data[i] == '@'))
            letters[size++] = name.data[i];
    return word_place((struct span){letters, size}, names);
}

static bool is_error(struct span name)
{
    return word_in(word_tail(name), " error err exception ") ||
           rank_of(name, " @x errormessage errmsg excinfo exctext ");
}

// What a field is to the line as a whole. `pair` is its last two names.
static bool find_role(struct meaning *meaning, struct span name, struct span pair, size_t depth)
{
    for (enum field_role role = 0; role < FIELD_ERROR; role++) {
        unsigned whole = rank_of(pair, role_names[role]), own = rank_of(name, role_names[role]);
        // A nested field of a short or general name belongs to what it is nested in.
        if (depth > 1 && !whole &&
            (name.size < 3 ||
             (role == FIELD_HOST && !word_in(name, " computer pod_name host.name ")) ||
             (role == FIELD_PROGRAM && !word_in(name, " container_name service.name "))))
            continue;
        if (!whole && !own)
            continue;
        meaning->role = (uint8_t)role;
        meaning->rank = (uint16_t)((whole ? whole : own) + RANK_PER_DEPTH * (depth - 1));
        return true;
    }
    return false;
}

static bool is_metadata(struct span name)
{
    return word_is_capitals(name) &&
           (*name.data == '_' || span_starts_with(name, span_of("SYSLOG_")) ||
            span_starts_with(name, span_of("CONTAINER_")) ||
            span_starts_with(name, span_of("CODE_")) || word_in(name, " tid image_name "));
}

static struct meaning work_out(const struct field *field, struct span key_field)
{
    size_t depth = path_end(field);
    struct span name = field->names[depth - 1];
    byte_array path = {0};
    field_append_path(field, 0, depth, &path);
    struct span whole = bytes_span(&path);
    size_t pair_size = name.size + (depth > 1 ? field->names[depth - 2].size + 1 : 0);
    struct span pair = span_slice(whole, whole.size - pair_size, pair_size);
    bool attribute = depth < field->depth;
    struct meaning meaning = {
        .path = field->path | 1,
        .role = FIELD_OTHER,
        .name_from = (uint8_t)(depth == 2 ? 0 : depth - 1),
        .name_to = (uint8_t)depth,
        .hint = unit_hint_of_name(name),
        .is_key = key_field.size &&
                  (span_equal(whole, key_field) || (attribute && span_equal(name, key_field)))};
    bool within_error = depth > 1 && is_error(field->names[depth - 2]);
    if (is_metadata(field->names[0])) {
        meaning.role = FIELD_METADATA;
    } else if (within_error
                   ? word_in(name, " message msg ")
                   : is_error(name) || word_in(name, " error.message exception.message ")) {
        meaning.role = FIELD_ERROR;
    } else if (!find_role(&meaning, name, pair, depth) && word_precedes_state(name) &&
               (depth <= DEEPEST_OUTCOME || attribute)) {
        meaning.role = FIELD_OUTCOME;
        meaning.names_event = word_names_event(name);
        meaning.name_from = (uint8_t)(word_precedes_state(pair) ? meaning.name_from : depth - 1);
    }
    ARRAY_FREE(path);
    return meaning;
}

const struct meaning *meaning_of(struct meanings *meanings, const struct field *field,
                                 struct span key_field)
{
    if (!meanings->entries || meanings->count > ENTRIES / 2) {
        meanings_free(meanings);
        meanings->entries = mem_new(ENTRIES, sizeof *meanings->entries);
    }
    for (size_t at = field->path >> 32;; at++) {
        struct meaning *entry = &meanings->entries[at % ENTRIES];
        if (entry->path == (field->path | 1))
            return entry;
        if (!entry->path) {
            meanings->count++;
            *entry = work_out(field, key_field);
            return entry;
        }
    }
}
