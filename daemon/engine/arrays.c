#include "daemon/engine/arrays.h"

#include "daemon/engine/value_codec.h"
#include "daemon/model/source/source.h"

enum { DIGIT_BLOCK_BYTES = 1000, CACHE_BITS = 12, CACHE_ITEMS = 256 };

// An HMM can take less time for a symbol than checking and hashing it does, so a long array has
// each of its short items looked up only once.
struct array_slot {
    uint64_t key;
    symbol_id id;
};

// Where the decimal text of integers is kept.
struct digits {
    char *next;
    size_t room;
};

static struct span keep_digits(struct digits *digits, struct span text, struct token_list *list)
{
    if (!digits->next || digits->room < text.size) {
        *digits = (struct digits){mem_resize(NULL, DIGIT_BLOCK_BYTES, 1), DIGIT_BLOCK_BYTES};
        ARRAY_PUSH(list->storage, digits->next);
    }
    struct span kept = {memcpy(digits->next, text.data, text.size), text.size};
    *digits = (struct digits){digits->next + text.size, digits->room - text.size};
    return kept;
}

static bool read_item(struct array_rules rules, const msgpack_object *item, struct digits *digits,
                      struct token_list *out, struct status *status)
{
    char decimal[DECIMAL_BYTES];
    struct span symbol = span_of("");
    if (object_span(item, &symbol)) {
        symbol = symbol_normalise(rules.kind, symbol, out);
        if (!symbol_check(rules.accepted ? TOKENS_SYMBOLS : rules.kind, symbol, status))
            return false;
    } else if (object_symbol(item, decimal, &symbol)) {
        if (source_kind_for(rules.kind)->characters)
            return FAIL(status, BAD_REQUEST, "an integer is no byte or character: send a string");
        symbol = keep_digits(digits, symbol, out);
    } else if (item->type != MSGPACK_OBJECT_NIL) {
        return FAIL(status, BAD_REQUEST, "a symbol is a string or an integer");
    } else if (!rules.missing) {
        return FAIL(status, BAD_REQUEST,
                    "nil is a missing observation only to an HMM, and only "
                    "in input that is not learned");
    }
    out->tokens.items[out->tokens.count++] = (struct token){symbol.data, (uint32_t)symbol.size, 1};
    return true;
}

static bool read_items(struct array_rules rules, const struct items *items, size_t first,
                       size_t count, struct token_list *out, struct status *status)
{
    struct digits digits = {0};
    struct status cause;
    ARRAY_RESERVE(out->tokens, count);
    for (size_t i = first; i < first + count; i++) {
        msgpack_object item = items_at(items, i);
        if (!read_item(rules, &item, &digits, out, &cause)) {
            status_set(status, cause.code, "`%s`, item %zu: %s", rules.field, i, cause.message);
            return false;
        }
    }
    return true;
}

bool array_to_tokens(struct array_rules rules, const msgpack_object *array, struct token_list *out,
                     struct status *status)
{
    if (rules.format.family)
        return values_to_tokens(rules.format, rules.field, array, out, status);
    struct items items = object_items(array);
    return read_items(rules, &items, 0, items.count, out, status);
}

bool array_to_labels(const msgpack_object *array, const struct token_list *symbols,
                     struct token_list *out, struct status *status)
{
    size_t count = 0;
    ARRAY_EACH (symbol, symbols->tokens)
        count += symbol->text != NULL;
    if (count != array_size(array))
        return FAIL(status, BAD_REQUEST,
                    "there are %zu symbols but %zu `labels`: give one for each", count,
                    array_size(array));
    if (!array_to_tokens((struct array_rules){.kind = TOKENS_SYMBOLS, .field = "labels"}, array,
                         out, status))
        return false;
    ARRAY_RESERVE(out->tokens, symbols->tokens.count - count);
    out->tokens.count = symbols->tokens.count;
    for (size_t i = out->tokens.count; i-- > count;)
        out->tokens.items[i] =
            symbols->tokens.items[i].text ? out->tokens.items[--count] : (struct token){0};
    return true;
}

static void move_tokens(struct token_list *list, struct corpus *corpus)
{
    corpus_add_tokens(corpus, list->tokens.items, list->tokens.count);
    token_list_clear(list);
}

static uint64_t integer_key(uint64_t integer)
{
    return integer >> 56 ? 0 : integer | UINT64_C(1) << 63;
}

// A short string or a small integer as one word, which no other item has; 0 for any other item.
static inline uint64_t item_key(const struct items *items, size_t index)
{
    struct span text;
    if (!items->objects)
        return items->packed.type == PACKED_REALS ? 0
                                                  : integer_key(packed_bits(&items->packed, index));
    const msgpack_object *item = &items->objects[index];
    if (item->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return integer_key(item->via.u64);
    if (!object_span(item, &text) || text.size > 7)
        return 0;
    uint64_t key = 1;
    for (size_t i = 0; i < text.size; i++)
        key = key << 8 | (uint8_t)text.data[i];
    return key;
}

static struct array_slot *slot_of(const struct array_cache *cache, uint64_t key)
{
    if (!cache->slots || !key)
        return NULL;
    return &cache->slots[key * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
}

// Takes items from `first` on for as long as the cache has them, and says where it stopped.
static size_t take_cached(struct items items, size_t first, struct array_cache cache, id_array *ids)
{
    symbol_id *next = ids->items + ids->count;
    size_t i = first;
    for (; i < items.count; i++) {
        uint64_t key = item_key(&items, i);
        const struct array_slot *slot = slot_of(&cache, key);
        if (!slot || slot->key != key)
            break;
        *next++ = slot->id;
    }
    ids->count += i - first;
    return i;
}

bool array_to_corpus(struct array_rules rules, const msgpack_object *array,
                     struct array_cache *cache, struct corpus *corpus, struct status *status)
{
    if (rules.format.family)
        return values_to_corpus(rules.format, rules.field, array, corpus, status);
    struct token_list list = {0};
    struct items items = object_items(array);
    bool valid = true;
    ARRAY_RESERVE(corpus->ids, items.count);
    if (!cache->slots && corpus->ids.count + items.count >= CACHE_ITEMS)
        cache->slots = mem_new(1 << CACHE_BITS, sizeof *cache->slots);
    for (size_t i = 0; valid && (i = take_cached(items, i, *cache, &corpus->ids)) < items.count;
         i++) {
        uint64_t key = item_key(&items, i);
        struct array_slot *slot = slot_of(cache, key);
        valid = read_items(rules, &items, i, 1, &list, status);
        move_tokens(&list, corpus);
        if (valid && slot)
            *slot = (struct array_slot){key, corpus->ids.items[corpus->ids.count - 1]};
    }
    token_list_free(&list);
    return valid;
}

void array_cache_free(struct array_cache *cache)
{
    free(cache->slots);
}
