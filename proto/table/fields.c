#include "proto/table/fields.h"

const struct field_spec field_specs[FIELD_COUNT] = {
#define X(name, type, least, most) {#name, sizeof #name - 1, TYPE_##type, least, most},
    FIELDS(X)
#undef X
};

const char *const *field_choices(enum field field)
{
    static const char *const tokens[] = {TOKENS_NAMES, NULL};
    static const char *const using[] = {USING_NAMES, NULL};
    static const char *const format[] = {FORMAT_NAMES, NULL};
    static const char *const severity[] = {SEVERITY_NAMES, NULL};
    if (field == FIELD_severity)
        return severity;
    static const char *const emission[] = {EMISSION_NAMES, NULL};
    if (field == FIELD_emission)
        return emission;
    return field == FIELD_tokens ? tokens : field == FIELD_using ? using : format;
}
