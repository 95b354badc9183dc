#include "daemon/engine/state/settings.h"

static bool check_choices(const struct request *request, struct status *status)
{
    if (GIVEN(request, states) + request->labelled + GIVEN(request, hmm) > 1)
        return FAIL(status, BAD_REQUEST, "give only one of `states`, `labelled` and `hmm`");
    if (GIVEN(request, key) && GIVEN(request, key_field))
        return FAIL(status, BAD_REQUEST, "give only one of `key` and `key_field`");
    bool sorts_lines = GIVEN(request, key) || GIVEN(request, key_field) ||
                       GIVEN(request, end_pattern) || GIVEN(request, idle);
    if (sorts_lines && request->tokens != TOKENS_LOG)
        return FAIL(status, BAD_REQUEST,
                    "`key`, `key_field`, `end_pattern` and `idle` need `tokens` to be `log`");
    return true;
}

bool settings_from_request(const struct request *request, struct settings *settings,
                           struct status *status)
{
#define X(name, type) .name = request->name,
    *settings = (struct settings){SETTINGS(X)};
#undef X
    int64_t tokens = request->tokens;
    if (!GIVEN(request, order))
        settings->order = tokens == TOKENS_CHARS || tokens == TOKENS_BYTES ? 6 : 2;
    if (!GIVEN(request, recency))
        settings->recency = tokens == TOKENS_WORDS || tokens == TOKENS_LINES ? 0.2 : 0;
    if (!GIVEN(request, watch))
        settings->watch = tokens == TOKENS_LOG;
    if (request->labelled || GIVEN(request, hmm))
        settings->states = 0;
    return check_choices(request, status);
}

char *settings_own(struct settings *settings)
{
    struct span *texts[] = {&settings->key, &settings->key_field, &settings->end_pattern,
                            &settings->given};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        size += texts[i]->size;
    char *owned = mem_new(size, 1), *next = owned;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        mem_move(next, texts[i]->data, texts[i]->size);
        texts[i]->data = next;
        next += texts[i]->size;
    }
    return owned;
}

// The functions below go through the settings by their table, as `struct request` does.
static const struct setting {
    enum field field;
    size_t offset, size;
} table[] = {
#define X(name, type) {FIELD_##name, offsetof(struct settings, name), sizeof(value_##type)},
    SETTINGS(X)
#undef X
};

static const void *value_of(const struct settings *settings, const struct setting *setting)
{
    return (const char *)settings + setting->offset;
}

const char *settings_difference(const struct settings *a, const struct settings *b)
{
    if (!span_equal(a->given, b->given))
        return "hmm";
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        const struct field_spec *spec = &field_specs[setting->field];
        const void *x = value_of(a, setting), *y = value_of(b, setting);
        if (spec->type == TYPE_TEXT ? !span_equal(*(const struct span *)x, *(const struct span *)y)
                                    : memcmp(x, y, setting->size) != 0)
            return spec->name;
    }
    return NULL;
}

// Absent settings are nil, so that the result can be given to `create`.
static void pack_setting(enum field field, const void *value, struct packer *packer)
{
    const struct field_spec *spec = &field_specs[field];
    if (spec->type == TYPE_BOOL)
        pack_bool(packer, *(const bool *)value);
    else if (spec->type == TYPE_INT)
        pack_int(packer, *(const int64_t *)value);
    else if (spec->type == TYPE_CHOICE)
        pack_string(packer, field_choices(field)[*(const int64_t *)value]);
    else if (spec->type == TYPE_REAL && *(const double *)value >= spec->least)
        pack_real(packer, *(const double *)value);
    else if (spec->type == TYPE_TEXT && ((const struct span *)value)->size)
        pack_symbol(packer, *(const struct span *)value);
    else
        pack_nil(packer);
}

void settings_pack(const struct settings *settings, struct map *map)
{
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++)
        pack_setting(setting->field, value_of(settings, setting),
                     map_key(map, field_specs[setting->field].name));
}

void settings_save(const struct settings *settings, struct writer *writer)
{
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        enum field_type type = field_specs[setting->field].type;
        const void *value = value_of(settings, setting);
        if (type == TYPE_BOOL)
            write_uint(writer, *(const bool *)value);
        else if (type == TYPE_REAL)
            write_double(writer, *(const double *)value);
        else if (type == TYPE_TEXT)
            write_span(writer, *(const struct span *)value);
        else
            write_uint(writer, *(const uint64_t *)value);
    }
    write_span(writer, settings->given);
}

static void load_setting(struct reader *reader, const struct field_spec *spec, void *value)
{
    if (spec->type == TYPE_BOOL) {
        *(bool *)value = read_bool(reader);
    } else if (spec->type == TYPE_CHOICE) {
        *(int64_t *)value = read_below(reader, TOKENS_LOG + 1);
    } else if (spec->type == TYPE_TEXT) {
        *(struct span *)value = read_span(reader);
    } else if (spec->type == TYPE_REAL) {
        double real = *(double *)value = read_double(reader);
        reader_require(reader, real >= 0 && real <= spec->most);
    } else {
        double number = (double)(*(int64_t *)value = (int64_t)read_uint(reader));
        reader_require(reader, number >= spec->least && number <= spec->most);
    }
}

struct settings settings_load(struct reader *reader)
{
    struct settings settings = {0};
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++)
        load_setting(reader, &field_specs[setting->field], (char *)&settings + setting->offset);
    settings.given = read_span(reader);
    reader_require(reader, settings.budget >= field_specs[FIELD_budget].least);
    reader_require(reader, (settings.states > 0) + settings.labelled + !!settings.given.size <= 1);
    return settings;
}
