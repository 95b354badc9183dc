#include "daemon/model/source/templates.h"

static bool compile(struct span source, const char *setting, struct pattern **pattern,
                    struct status *status)
{
    return !source.size || (*pattern = pattern_new(source, setting, status));
}

void *templates_new(const struct settings *settings, struct vocab *vocab, struct status *status)
{
    struct templates *templates = NEW(struct templates);
    templates->vocab = vocab;
    templates->miner = miner_new();
    templates->parser = log_parser_new(templates->miner, settings->key_field);
    templates->keys_given = settings->key.size || settings->key_field.size;
    if (compile(settings->key, "key", &templates->key, status) &&
        compile(settings->end_pattern, "end_pattern", &templates->end, status))
        return templates;
    templates_free(templates);
    free(templates);
    return NULL;
}

void templates_free(void *state)
{
    struct templates *templates = state;
    log_parser_free(templates->parser);
    miner_free(templates->miner);
    ARRAY_FREE(templates->ids);
    interleaving_free(&templates->interleaving);
    pattern_free(templates->key);
    pattern_free(templates->end);
}

static void number_new_templates(struct templates *templates)
{
    for (uint32_t at = (uint32_t)templates->ids.count; at < miner_size(templates->miner); at++)
        ARRAY_PUSH(templates->ids,
                   vocab_add(templates->vocab, template_name(templates->miner, at)));
}

symbol_id templates_read(struct templates *templates, const struct log_event *event, bool learn,
                         struct log_record *record)
{
    log_parser_read(templates->parser, event, learn, record);
    if (record->template == TEMPLATE_NONE)
        return vocab_find(templates->vocab, record->name);
    if (record->template >= templates->ids.count)
        number_new_templates(templates);
    return templates->ids.items[record->template];
}

struct span templates_process(struct templates *templates, const struct log_record *record,
                              bool learn)
{
    bool apart = record->process.size && !templates->keys_given &&
                 interleaving_note(&templates->interleaving, record->owner, record->process, learn);
    return apart ? record->process : span_of("");
}

void templates_describe(const void *state, struct span symbol, byte_array *text)
{
    const struct templates *templates = state;
    uint32_t number = miner_find(templates->miner, symbol);
    if (number == TEMPLATE_NONE)
        bytes_append(text, symbol);
    else
        template_text(templates->miner, number, text);
}

static int commonest_first(const void *left, const void *right, void *miner)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    uint64_t ours = template_count(miner, a), theirs = template_count(miner, b);
    return ours != theirs ? (ours < theirs) - (ours > theirs) : (a > b) - (a < b);
}

void templates_list(const void *state, template_rows *rows)
{
    const struct templates *templates = state;
    uint32_t count = miner_size(templates->miner), *order = mem_new(count, sizeof *order);
    for (uint32_t number = 0; number < count; number++)
        order[number] = number;
    qsort_r(order, count, sizeof *order, commonest_first, templates->miner);
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(*rows, (struct template_row){templates->ids.items[order[i]],
                                                template_name(templates->miner, order[i]),
                                                template_count(templates->miner, order[i])});
    free(order);
}

void templates_match(void *state, const void *other, symbol_id *to)
{
    struct templates *ours = state;
    const struct templates *theirs = other;
    uint32_t *numbers = mem_new(theirs->ids.count, sizeof *numbers);
    miner_merge(ours->miner, theirs->miner, numbers);
    number_new_templates(ours);
    for (uint32_t number = 0; number < theirs->ids.count; number++)
        to[theirs->ids.items[number]] = ours->ids.items[numbers[number]];
    free(numbers);
    interleaving_merge(&ours->interleaving, &theirs->interleaving);
}

void templates_prune(void *state, struct symbol_map map)
{
    struct templates *templates = state;
    bool *wanted = mem_new(templates->ids.count, sizeof *wanted);
    size_t kept = 0;
    for (size_t number = 0; number < templates->ids.count; number++) {
        symbol_id id = templates->ids.items[number];
        wanted[number] = symbol_mapped(map, id) != SYMBOL_UNKNOWN;
        if (wanted[number])
            templates->ids.items[kept++] = id;
    }
    templates->ids.count = kept;
    miner_keep(templates->miner, wanted);
    log_parser_reset(templates->parser);
    free(wanted);
}

void templates_forget(void *state, const struct secret *secret)
{
    struct templates *templates = state;
    miner_forget(templates->miner, secret);
    log_parser_reset(templates->parser);
}

size_t templates_bytes(const void *state)
{
    const struct templates *templates = state;
    return sizeof *templates + miner_bytes(templates->miner) + log_parser_bytes(templates->parser) +
           ARRAY_BYTES(templates->ids) + interleaving_bytes(&templates->interleaving);
}

void templates_save(const void *state, struct writer *writer)
{
    const struct templates *templates = state;
    miner_save(templates->miner, writer);
    interleaving_save(&templates->interleaving, writer);
}

void templates_load(void *state, struct reader *reader)
{
    struct templates *templates = state;
    unsigned version = reader->version;
    miner_load(templates->miner, reader);
    if (version > 1)
        interleaving_load(&templates->interleaving, reader);
    number_new_templates(templates);
}
