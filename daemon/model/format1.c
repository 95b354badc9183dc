#include "daemon/model/format1.h"

#include "daemon/model/detector/policy_part.h"

struct settings format1_load_settings(struct reader *reader, struct writer *given)
{
    static const enum tokens tokens[] = {TOKENS_SYMBOLS, TOKENS_WORDS, TOKENS_CHARS,
                                         TOKENS_BYTES,   TOKENS_LINES, TOKENS_LOG};
    static const char *const names[] = {"order",        "states",    "labelled",    "smooth",
                                        "skip_unknown", "max_lag",   "seed",        "persist",
                                        "half_life",    "recency",   "watch",       "budget",
                                        "key",          "key_field", "end_pattern", "idle"};
    struct settings settings = {.tokens = tokens[read_below(reader, COUNT_OF(tokens))]};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        setting_load(setting_named(span_of(names[i])), &settings, reader);
    struct reader old = {.rest = read_span(reader), .untagged = true};
    if (old.rest.size) {
        struct named_hmm hmm = named_hmm_load(&old);
        if (reader_require(reader, !old.failed))
            named_hmm_save(&hmm, given);
        named_hmm_free(&hmm);
    }
    settings.given = bytes_span(&given->bytes);
    return settings;
}

static void load_part(struct model *model, const char *tag, struct reader *reader)
{
    struct part part = model_part(model, span_of(tag));
    if (read_section(reader, tag, 1) && !reader->failed && part.ops->load)
        part.ops->load(part.state, reader);
}

void format1_load_parts(struct model *model, struct reader *reader)
{
    load_part(model, "counts", reader);
    model->hidden->replacements = read_uint(reader);
    load_part(model, model->hidden->kind->part.tag, reader);
    load_part(model, model->source.ops->part.tag, reader);
    if (!model->policy)
        return;
    policy_add_lines(model->policy, read_below(reader, UINT32_MAX));
    load_part(model, "novelty", reader);
    load_part(model, "order", reader);
    load_part(model, "mix", reader);
    load_part(model, "policy", reader);
}

void format1_fill_defaults(struct settings *settings, const bool *given)
{
    int64_t tokens = given[FIELD_tokens] ? settings->tokens : TOKENS_SYMBOLS;
    bool labelled = given[FIELD_labelled] && settings->labelled;
    struct settings defaults = {
        .tokens = tokens,
        .order = tokens == TOKENS_CHARS || tokens == TOKENS_BYTES ? 6 : 2,
        .states = labelled || given[FIELD_hmm] ? 0 : 8,
        .smooth = true,
        .max_lag = 4096,
        .persist = true,
        .recency = tokens == TOKENS_WORDS || tokens == TOKENS_LINES ? 0.2 : 0,
        .watch = tokens == TOKENS_LOG,
        .budget = 0.001,
    };
    const struct setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++)
        if (!given[setting->field])
            memcpy((char *)settings + setting->offset, setting_value(setting, &defaults),
                   setting->size);
}
