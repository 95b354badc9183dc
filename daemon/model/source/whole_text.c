// Reading a whole text with a source, outside any stream.
#include "daemon/model/source/source.h"

static void scan_all(const struct source_ops *ops, void *input, enum scan_mode mode,
                     struct span text, take_tokens_fn *take, void *out)
{
    struct scan scan = {.mode = mode, .text = text};
    while (ops->next(input, &scan))
        take(out, &scan.list);
    token_list_free(&scan.list);
}

void source_scan(const struct source_ops *ops, void *input, struct span text, take_tokens_fn *take,
                 void *out)
{
    scan_all(ops, input, SCAN_TEXT, text, take, out);
    scan_all(ops, input, SCAN_FLUSH, span_of(""), take, out);
}

static void add_to_corpus(void *corpus, const struct token_list *list)
{
    corpus_add_tokens(corpus, list->tokens.items, list->tokens.count);
}

static void add_vectors(void *corpus, const struct token_list *list)
{
    corpus_add_vectors(corpus, list->tokens.items, list->tokens.count);
}

void source_read(const struct source_ops *ops, void *input, struct span text, struct corpus *corpus,
                 byte_array *prefix)
{
    take_tokens_fn *add = ops->numeric ? add_vectors : add_to_corpus;
    if (!prefix || !ops->peek) {
        source_scan(ops, input, text, add, corpus);
        return;
    }
    scan_all(ops, input, SCAN_TEXT, text, add, corpus);
    struct token_list held = {0};
    bytes_append(prefix, ops->peek(input, &held));
    add_to_corpus(corpus, &held);
    token_list_free(&held);
}

static void copy_to_list(void *out, const struct token_list *list)
{
    struct token_list *copies = out;
    size_t size = 0;
    ARRAY_EACH (token, list->tokens)
        size += token->size;
    char *text = mem_new(size, 1);
    ARRAY_PUSH(copies->storage, text);
    ARRAY_EACH (token, list->tokens) {
        ARRAY_PUSH(copies->tokens,
                   (struct token){token->text ? text : NULL, token->size, token->line});
        mem_move(text, token->text, token->size);
        text += token->size;
    }
}

void source_read_tokens(const struct source_ops *ops, void *input, struct span text,
                        struct token_list *out)
{
    source_scan(ops, input, text, copy_to_list, out);
}
