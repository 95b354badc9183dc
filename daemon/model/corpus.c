#include "daemon/model/corpus.h"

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
    corpus->symbols = NULL;
    ARRAY_FREE(corpus->ids);
    ARRAY_FREE(corpus->ends);
}
