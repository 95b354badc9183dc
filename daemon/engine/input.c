#include "daemon/engine/input.h"

enum { PIECE_BYTES = 8192, DIGIT_BLOCK_BYTES = 1000, SHORTCUT_BITS = 12, SHORTCUT_ITEMS = 256 };

// An HMM can take less time for a symbol than checking and hashing it does, so a long array has
// each of its short items looked up only once.
struct shortcut {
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

static bool read_item(struct input_rules rules, const msgpack_object *item, struct digits *digits,
                      struct token_list *out, struct status *status)
{
    char decimal[DECIMAL_BYTES];
    struct span symbol = span_of("");
    if (object_span(item, &symbol)) {
        symbol = symbol_normalise(rules.kind, symbol, out);
        if (!symbol_check(rules.kind, symbol, status))
            return false;
    } else if (object_symbol(item, decimal, &symbol)) {
        if (rules.kind == TOKENS_BYTES || rules.kind == TOKENS_CHARS)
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

static bool read_items(struct input_rules rules, const msgpack_object *array, size_t first,
                       size_t count, struct token_list *out, struct status *status)
{
    struct digits digits = {0};
    struct status cause;
    ARRAY_RESERVE(out->tokens, count);
    for (size_t i = first; i < first + count; i++) {
        if (!read_item(rules, &array->via.array.ptr[i], &digits, out, &cause)) {
            status_set(status, cause.code, "`%s`, item %zu: %s", rules.field, i, cause.message);
            return false;
        }
    }
    return true;
}

bool input_from_array(struct input_rules rules, const msgpack_object *array, struct token_list *out,
                      struct status *status)
{
    return read_items(rules, array, 0, array->via.array.size, out, status);
}

bool input_from_text(enum tokens kind, struct span text, struct token_list *out,
                     struct status *status)
{
    struct tokenizer *tokenizer = tokenizer_new(kind);
    bool valid = tokenizer_check(tokenizer, 0, text, true, status);
    if (valid) {
        tokenizer_feed(tokenizer, text, out);
        tokenizer_flush(tokenizer, out);
    }
    tokenizer_free(tokenizer);
    return valid;
}

bool input_labels(const msgpack_object *array, const struct token_list *symbols,
                  struct token_list *out, struct status *status)
{
    size_t count = 0;
    ARRAY_EACH (symbol, symbols->tokens)
        count += symbol->text != NULL;
    if (count != array->via.array.size)
        return FAIL(status, BAD_REQUEST, "there are %zu symbols but %u `labels`: give one for each",
                    count, array->via.array.size);
    if (!input_from_array((struct input_rules){TOKENS_SYMBOLS, "labels", false}, array, out,
                          status))
        return false;
    ARRAY_RESERVE(out->tokens, symbols->tokens.count - count);
    out->tokens.count = symbols->tokens.count;
    for (size_t i = out->tokens.count; i-- > count;)
        out->tokens.items[i] =
            symbols->tokens.items[i].text ? out->tokens.items[--count] : (struct token){0};
    return true;
}

struct corpus corpus_last(const struct corpus *corpus)
{
    struct corpus last = {.symbols = corpus->symbols, .ids = corpus->ids};
    if (corpus->ends.count) {
        last.ids.items += corpus->ends.items[corpus->ends.count - 1];
        last.ids.count -= corpus->ends.items[corpus->ends.count - 1];
    }
    return last;
}

void corpus_end(struct corpus *corpus)
{
    if (corpus_last(corpus).ids.count)
        ARRAY_PUSH(corpus->ends, corpus->ids.count);
}

void corpus_add_tokens(struct corpus *corpus, const struct token *tokens, size_t count)
{
    if (!corpus->symbols)
        corpus->symbols = vocab_new();
    ARRAY_RESERVE(corpus->ids, count);
    for (size_t i = 0; i < count; i++) {
        if (tokens[i].text)
            corpus->ids.items[corpus->ids.count++] =
                vocab_add(corpus->symbols, token_text(tokens[i]));
        else
            corpus_end(corpus);
    }
}

static void move_tokens(struct token_list *list, struct corpus *corpus)
{
    corpus_add_tokens(corpus, list->tokens.items, list->tokens.count);
    token_list_clear(list);
}

// A short string or a small integer as one word, which no other item has; 0 for any other item.
static uint64_t item_key(const msgpack_object *item)
{
    struct span text;
    if (item->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return item->via.u64 >> 56 ? 0 : item->via.u64 | UINT64_C(1) << 63;
    if (!object_span(item, &text) || text.size > 7)
        return 0;
    uint64_t key = 1;
    for (size_t i = 0; i < text.size; i++)
        key = key << 8 | (uint8_t)text.data[i];
    return key;
}

static struct shortcut *shortcut_of(const struct corpus *corpus, uint64_t key)
{
    if (!corpus->shortcuts || !key)
        return NULL;
    return &corpus->shortcuts[key * 0x9e3779b97f4a7c15 >> (64 - SHORTCUT_BITS)];
}

bool corpus_add_array(struct corpus *corpus, struct input_rules rules, const msgpack_object *array,
                      struct status *status)
{
    struct token_list list = {0};
    size_t count = array->via.array.size;
    bool valid = true;
    ARRAY_RESERVE(corpus->ids, count);
    if (!corpus->shortcuts && corpus->ids.count + count >= SHORTCUT_ITEMS)
        corpus->shortcuts = mem_new(1 << SHORTCUT_BITS, sizeof *corpus->shortcuts);
    for (size_t i = 0; valid && i < count; i++) {
        uint64_t key = item_key(&array->via.array.ptr[i]);
        struct shortcut *shortcut = shortcut_of(corpus, key);
        if (shortcut && shortcut->key == key) {
            corpus->ids.items[corpus->ids.count++] = shortcut->id;
            continue;
        }
        valid = read_items(rules, array, i, 1, &list, status);
        move_tokens(&list, corpus);
        if (valid && shortcut)
            *shortcut = (struct shortcut){key, corpus->ids.items[corpus->ids.count - 1]};
    }
    token_list_free(&list);
    return valid;
}

bool corpus_add_text(struct corpus *corpus, enum tokens kind, struct span text, byte_array *prefix,
                     struct status *status)
{
    struct token_list list = {0};
    struct tokenizer *tokenizer = tokenizer_new(kind);
    bool valid = tokenizer_check(tokenizer, 0, text, !prefix, status);
    for (size_t at = 0; valid && at < text.size; at += PIECE_BYTES) {
        tokenizer_feed(tokenizer, span_slice(text, at, PIECE_BYTES), &list);
        move_tokens(&list, corpus);
    }
    if (prefix)
        bytes_append(prefix, tokenizer_peek(tokenizer, &list));
    else
        tokenizer_flush(tokenizer, &list);
    move_tokens(&list, corpus);
    tokenizer_free(tokenizer);
    token_list_free(&list);
    return valid;
}

uint32_t corpus_distinct(const struct corpus *corpus)
{
    return corpus->symbols ? vocab_limit(corpus->symbols) : 0;
}

symbol_id *corpus_find_in(const struct corpus *corpus, const struct vocab *vocab)
{
    symbol_id *found = mem_new(corpus_distinct(corpus), sizeof *found);
    for (symbol_id id = 0; id < corpus_distinct(corpus); id++)
        found[id] = vocab_find(vocab, vocab_text(corpus->symbols, id));
    return found;
}

void corpus_free(struct corpus *corpus)
{
    vocab_free(corpus->symbols);
    free(corpus->shortcuts);
    corpus->symbols = NULL;
    corpus->shortcuts = NULL;
    ARRAY_FREE(corpus->ids);
    ARRAY_FREE(corpus->ends);
}
