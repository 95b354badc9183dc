#include "daemon/model/corpus.h"

#include <math.h>

#include "daemon/math/hmm/fit.h"

struct corpus corpus_last(const struct corpus *corpus)
{
    struct corpus last = {corpus->symbols, corpus->ids, .values = corpus->values, corpus->width};
    size_t start = corpus->ends.count ? corpus->ends.items[corpus->ends.count - 1] : 0;
    if (start) {
        last.ids.items += start;
        last.ids.count -= start;
    }
    if (start && last.width) {
        last.values.items += start * last.width;
        last.values.count -= start * last.width;
    }
    return last;
}

void corpus_end(struct corpus *corpus)
{
    if (!corpus->letters.count && corpus_last(corpus).ids.count)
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

void corpus_borrow_letters(struct corpus *corpus, struct span letters)
{
    bool seen[LETTER_CODES] = {0};
    if (!letters.size)
        return;
    if (!corpus->symbols)
        corpus->symbols = vocab_new();
    size_t end = corpus_length(corpus) + letters.size;
    ARRAY_PUSH(corpus->ends, end);
    ARRAY_PUSH(corpus->letters, letters.data);
    ARRAY_EXTEND(corpus->ids, LETTER_CODES);
    for (const char *at = letters.data; at < letters.data + letters.size; at++) {
        if (!seen[(size_t)*at])
            corpus->ids.items[(size_t)*at] =
                vocab_add(corpus->symbols, (struct span){at, *at != 0});
        seen[(size_t)*at] = true;
    }
}

size_t corpus_length(const struct corpus *corpus)
{
    return corpus->letters.count ? corpus->ends.items[corpus->ends.count - 1] : corpus->ids.count;
}

void corpus_add_values(struct corpus *corpus, const double *values, size_t count, uint32_t width)
{
    if (!corpus->symbols) {
        corpus->symbols = vocab_new();
        vocab_add(corpus->symbols, span_of(""));
    }
    corpus->width = corpus->width ? corpus->width : width;
    size_t given = width == corpus->width ? count * width : 0, length = corpus->ids.count + count;
    ARRAY_EXTEND(corpus->ids, length);
    while (corpus->values.count + given < length * corpus->width)
        ARRAY_PUSH(corpus->values, NAN);
    ARRAY_APPEND(corpus->values, values, given);
}

void corpus_take_values(struct corpus *corpus, double_array *values, size_t count, uint32_t width)
{
    if (corpus->symbols) {
        corpus_add_values(corpus, values->items, count, width);
        return;
    }
    corpus_add_values(corpus, NULL, 0, width);
    ARRAY_FREE(corpus->values);
    ARRAY_FREE(corpus->ids);
    corpus->values = *values;
    corpus->ids = (id_array){mem_new(count, sizeof(symbol_id)), count, count};
    *values = (double_array){0};
}

void corpus_add_vectors(struct corpus *corpus, const struct token *tokens, size_t count)
{
    double numbers[MAX_WIDTH];
    for (const struct token *token = tokens; token < tokens + count; token++) {
        token_numbers(*token, token_width(*token), numbers);
        if (token->text)
            corpus_add_values(corpus, numbers, 1, token_width(*token));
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
    ARRAY_FREE(corpus->letters);
    ARRAY_FREE(corpus->values);
}
