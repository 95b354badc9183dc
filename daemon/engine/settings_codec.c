#include "daemon/engine/settings_codec.h"

#include "daemon/engine/hmm_codec.h"
#include "daemon/model/source/source.h"

static bool check_choices(const struct request *request, struct status *status)
{
    if (GIVEN(request, states) + request->labelled + GIVEN(request, hmm) > 1)
        return FAIL(status, BAD_REQUEST, "give only one of `states`, `labelled` and `hmm`");
    if (GIVEN(request, key) && GIVEN(request, key_field))
        return FAIL(status, BAD_REQUEST, "give only one of `key` and `key_field`");
    bool sorts_lines = GIVEN(request, key) || GIVEN(request, key_field) ||
                       GIVEN(request, end_pattern) || GIVEN(request, idle);
    if (sorts_lines && !source_kind_for((enum tokens)request->tokens)->ops->keyed)
        return FAIL(status, BAD_REQUEST,
                    "`key`, `key_field`, `end_pattern` and `idle` need `tokens` to be `log`");
    return true;
}

// A given HMM of numbers implies the `tokens` and the `emission`.
static bool settle_numbers(const struct request *request, struct settings *settings,
                           struct status *status)
{
    const struct family *given = hmm_family(request->hmm);
    if (given && !GIVEN(request, tokens))
        settings->tokens = TOKENS_NUMBERS;
    if (given && !GIVEN(request, emission))
        settings->emission = given->emission;
    const struct family *family = settings_family(settings);
    if (request->hmm && given != family)
        return FAIL(status, BAD_REQUEST, "the HMM has `%s`, which does not suit this `%s`",
                    given ? given->means : "symbols", given && family ? "emission" : "tokens");
    if (!family)
        return !GIVEN(request, emission) ||
               FAIL(status, BAD_REQUEST, "`emission` needs `tokens` to be `numbers`");
    return (request->order <= 1 && request->recency == 0) ||
           FAIL(status, BAD_REQUEST,
                "a model of numbers has no n-grams, so no `order` or `recency`");
}

bool settings_from_request(const struct request *request, struct settings *settings,
                           struct status *status)
{
#define X(name, type) .name = request->name,
    *settings = (struct settings){SETTINGS(X)};
#undef X
    if (!settle_numbers(request, settings, status))
        return false;
    const struct source_kind *source = source_kind_for((enum tokens)settings->tokens);
    if (!GIVEN(request, order))
        settings->order = source->order;
    if (!GIVEN(request, recency))
        settings->recency = source->recency;
    if (!GIVEN(request, watch))
        settings->watch = source->watch;
    if (request->labelled || GIVEN(request, hmm))
        settings->states = 0;
    return check_choices(request, status);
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
    const struct setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++)
        if (setting->field != FIELD_emission || settings_family(settings))
            pack_setting(setting->field, setting_value(setting, settings),
                         map_key(map, field_specs[setting->field].name));
}
