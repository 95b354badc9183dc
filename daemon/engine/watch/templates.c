#include "daemon/engine/watch/templates.h"

static bool compile(struct span source, const char *setting, struct pattern **pattern,
                    struct status *status)
{
    return !source.size || (*pattern = pattern_new(source, setting, status));
}

struct templates *templates_new(const struct settings *settings, struct status *status)
{
    struct templates *templates = NEW(struct templates);
    templates->miner = miner_new();
    templates->parser = log_parser_new(templates->miner, settings->key_field);
    if (compile(settings->key, "key", &templates->key, status) &&
        compile(settings->end_pattern, "end_pattern", &templates->end, status))
        return templates;
    templates_free(templates);
    return NULL;
}

void templates_free(struct templates *templates)
{
    if (!templates)
        return;
    log_parser_free(templates->parser);
    miner_free(templates->miner);
    ARRAY_FREE(templates->ids);
    pattern_free(templates->key);
    pattern_free(templates->end);
    free(templates);
}

static void number_new_templates(struct model *model)
{
    struct templates *templates = model->templates;
    for (uint32_t at = (uint32_t)templates->ids.count; at < miner_size(templates->miner); at++)
        ARRAY_PUSH(templates->ids, vocab_add(model->vocab, template_name(templates->miner, at)));
}

symbol_id templates_read(struct model *model, const struct log_event *event, bool learn,
                         struct log_record *record)
{
    struct templates *templates = model->templates;
    log_parser_read(templates->parser, event, learn, record);
    if (record->template == TEMPLATE_NONE)
        return vocab_find(model->vocab, record->name);
    if (record->template >= templates->ids.count)
        number_new_templates(model);
    return templates->ids.items[record->template];
}

void templates_tokens(struct model *model, struct span text, struct token_list *out)
{
    struct log_splitter *splitter = log_splitter_new();
    struct log_event event;
    while (log_splitter_next(splitter, &text, &event) || log_splitter_finish(splitter, &event)) {
        struct log_record record;
        templates_read(model, &event, false, &record);
        char *name = mem_copy(record.name.data, record.name.size, 1);
        ARRAY_PUSH(out->storage, name);
        ARRAY_PUSH(out->tokens, (struct token){name, (uint32_t)record.name.size, event.line});
    }
    log_splitter_free(splitter);
}

void templates_pack_text(const struct templates *templates, struct span symbol,
                         struct packer *packer)
{
    uint32_t number = miner_find(templates->miner, symbol);
    byte_array text = {0};
    if (number != TEMPLATE_NONE)
        template_text(templates->miner, number, &text);
    pack_symbol(packer, text.count ? bytes_span(&text) : symbol);
    ARRAY_FREE(text);
}

static int commonest_first(const void *left, const void *right, void *miner)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    uint64_t ours = template_count(miner, a), theirs = template_count(miner, b);
    return ours != theirs ? (ours < theirs) - (ours > theirs) : (a > b) - (a < b);
}

void templates_pack(const struct model *model, struct packer *packer)
{
    const struct templates *templates = model->templates;
    uint32_t count = miner_size(templates->miner), *order = mem_new(count, sizeof *order);
    for (uint32_t number = 0; number < count; number++)
        order[number] = number;
    qsort_r(order, count, sizeof *order, commonest_first, templates->miner);
    pack_array(packer, count);
    for (uint32_t i = 0; i < count; i++) {
        struct span name = template_name(templates->miner, order[i]);
        struct map row = map_begin(packer);
        pack_uint(map_key(&row, "id"), templates->ids.items[order[i]]);
        pack_symbol(map_key(&row, "symbol"), name);
        templates_pack_text(templates, name, map_key(&row, "template"));
        pack_uint(map_key(&row, "count"), template_count(templates->miner, order[i]));
    }
    free(order);
}

void templates_merge(struct model *into, const struct model *from, symbol_id *to)
{
    struct templates *ours = into->templates;
    const struct templates *theirs = from->templates;
    miner_merge(ours->miner, theirs->miner);
    number_new_templates(into);
    for (symbol_id id = 0; id < vocab_limit(from->vocab); id++)
        to[id] = SYMBOL_UNKNOWN;
    for (uint32_t number = 0; number < theirs->ids.count; number++)
        to[theirs->ids.items[number]] =
            ours->ids.items[miner_find(ours->miner, template_name(theirs->miner, number))];
    // What is left came as `symbols`, rather than from lines.
    for (symbol_id id = 0; id < vocab_limit(from->vocab); id++)
        if (to[id] == SYMBOL_UNKNOWN && vocab_has(from->vocab, id))
            to[id] = vocab_add(into->vocab, vocab_text(from->vocab, id));
}

void templates_prune(struct templates *templates, struct symbol_map map)
{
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

size_t templates_bytes(const struct templates *templates)
{
    return sizeof *templates + miner_bytes(templates->miner) + log_parser_bytes(templates->parser) +
           ARRAY_BYTES(templates->ids);
}

void templates_save(const struct templates *templates, struct writer *writer)
{
    miner_save(templates->miner, writer);
}

void templates_load(struct model *model, struct reader *reader)
{
    miner_load(model->templates->miner, reader);
    number_new_templates(model);
}
