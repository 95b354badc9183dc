#include "daemon/model/settings.h"

enum { VERSION = 1 };

static const struct setting table[] = {
#define X(name, type) {FIELD_##name, offsetof(struct settings, name), sizeof(type)},
    SETTINGS(X)
#undef X
};

const struct setting *setting_at(size_t index)
{
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

const struct setting *setting_named(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (span_equal(name, span_of(field_specs[table[i].field].name)))
            return &table[i];
    return NULL;
}

const void *setting_value(const struct setting *setting, const struct settings *settings)
{
    return (const char *)settings + setting->offset;
}

char *settings_own(struct settings *settings)
{
    struct span *texts[COUNT_OF(table) + 1] = {&settings->given};
    size_t count = 1, size = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (field_specs[table[i].field].type == TYPE_TEXT)
            texts[count++] = (struct span *)setting_value(&table[i], settings);
    for (size_t i = 0; i < count; i++)
        size += texts[i]->size;
    char *owned = mem_new(size, 1), *next = owned;
    for (size_t i = 0; i < count; i++) {
        mem_move(next, texts[i]->data, texts[i]->size);
        texts[i]->data = next;
        next += texts[i]->size;
    }
    return owned;
}

const struct family *settings_family(const struct settings *settings)
{
    return settings->tokens == TOKENS_NUMBERS ? family_for((enum emission)settings->emission)
                                              : NULL;
}

const char *settings_difference(const struct settings *a, const struct settings *b)
{
    if (!span_equal(a->given, b->given))
        return "hmm";
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        const struct field_spec *spec = &field_specs[setting->field];
        const void *x = setting_value(setting, a), *y = setting_value(setting, b);
        if (spec->type == TYPE_TEXT ? !span_equal(*(const struct span *)x, *(const struct span *)y)
                                    : memcmp(x, y, setting->size) != 0)
            return spec->name;
    }
    return NULL;
}

bool settings_valid(const struct settings *settings)
{
    return settings->order > 0 && settings->budget >= field_specs[FIELD_budget].least &&
           (settings->states > 0) + settings->labelled + (settings->given.size > 0) <= 1;
}

static void save_value(enum field field, const void *value, struct writer *writer)
{
    enum field_type type = field_specs[field].type;
    if (type == TYPE_BOOL)
        write_uint(writer, *(const bool *)value);
    else if (type == TYPE_CHOICE)
        write_opaque(writer, span_of(field_choices(field)[*(const int64_t *)value]));
    else if (type == TYPE_REAL)
        write_double(writer, *(const double *)value);
    else if (type == TYPE_TEXT)
        write_span(writer, *(const struct span *)value);
    else
        write_uint(writer, *(const uint64_t *)value);
}

void settings_save(const struct settings *settings, struct writer *writer)
{
    write_section(writer, "settings", VERSION);
    write_uint(writer, COUNT_OF(table));
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        write_opaque(writer, span_of(field_specs[setting->field].name));
        save_value(setting->field, setting_value(setting, settings), writer);
    }
    write_opaque(writer, settings->given); // its part shows the names in it
}

static int64_t load_choice(const char *const *choices, struct reader *reader)
{
    struct span name = read_span(reader);
    for (int64_t i = 0; choices[i]; i++)
        if (span_equal(name, span_of(choices[i])))
            return i;
    reader_require(reader, false);
    return 0;
}

void setting_load(const struct setting *setting, struct settings *settings, struct reader *reader)
{
    const struct field_spec *spec = &field_specs[setting->field];
    void *value = (char *)settings + setting->offset;
    if (spec->type == TYPE_BOOL) {
        *(bool *)value = read_bool(reader);
    } else if (spec->type == TYPE_CHOICE) {
        *(int64_t *)value = load_choice(field_choices(setting->field), reader);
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
    read_section(reader, "settings", VERSION);
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--) {
        const struct setting *setting = setting_named(read_span(reader));
        reader_require(reader, setting);
        if (setting)
            setting_load(setting, &settings, reader);
    }
    settings.given = read_span(reader);
    return settings;
}
