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
    static const char *const emission[] = {EMISSION_NAMES, NULL};
    static const char *const *const choices[FIELD_COUNT] = {[FIELD_tokens] = tokens,
                                                            [FIELD_using] = using,
                                                            [FIELD_format] = format,
                                                            [FIELD_severity] = severity,
                                                            [FIELD_emission] = emission};
    return choices[field];
}
