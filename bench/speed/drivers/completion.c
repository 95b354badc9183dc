// completion TRAIN TYPED: learns word trigrams from one text, then asks for the top 5 before each
// key of the other's words. Prints the mean CPU time of a query: exact, loose, and loose with a
// wrong second letter.
#include "bench/speed/drivers/driver.h"
#include "daemon/math/counts/estimator.h"

enum { ORDER = 2, SUGGESTIONS = 5 };

// The next word, which is empty at a line's end. One space or line end follows each.
static struct span word_take(struct span *text)
{
    size_t size = 0;
    while (size < text->size && text->data[size] != ' ' && text->data[size] != '\n')
        size++;
    struct span word = {span_take(text, size), size};
    if (text->size && (size == 0 || *text->data == ' '))
        span_take(text, 1);
    return word;
}

static void learn(struct counts *counts, struct vocab *vocab, struct span text)
{
    struct context context = {0};
    while (text.size) {
        struct span word = word_take(&text);
        counts_learn(counts, &context,
                     &(symbol_id){word.size ? vocab_add(vocab, word) : SYMBOL_END}, 1, NULL);
    }
}

enum typing { EXACT, LOOSE, MISTYPED };

static void suggest(struct counts *counts, struct query query, enum typing typing)
{
    struct ranking ranking = {.k = SUGGESTIONS};
    char mistyped[64];
    if (typing == MISTYPED && query.prefix.size > 1 && query.prefix.size <= sizeof mistyped) {
        query.prefix.data = memcpy(mistyped, query.prefix.data, query.prefix.size);
        mistyped[1] = mistyped[1] == 'x' ? 'z' : 'x';
    }
    if (typing == EXACT)
        ngram_estimator.predict(counts, &query, &ranking);
    else
        loose_predict(&ngram_estimator, counts, &query, &ranking);
    ranking_sort(&ranking);
    ARRAY_FREE(ranking.best);
}

// Returns the mean time of a query.
static double type(struct counts *counts, const struct vocab *vocab, struct span text,
                   enum typing typing)
{
    struct context context = {0};
    double queries = 0, began = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    while (text.size) {
        struct span word = word_take(&text);
        for (size_t typed = 0; typed < word.size; typed++)
            suggest(counts, (struct query){&context, vocab, .prefix = span_slice(word, 0, typed)},
                    typing);
        queries += (double)word.size;
        context_push(&context, &(symbol_id){word.size ? vocab_find(vocab, word) : SYMBOL_END}, 1);
    }
    return (clock_seconds(CLOCK_THREAD_CPUTIME_ID) - began) / queries;
}

int main(int count, char **arguments)
{
    if (count != 3)
        errx(2, "arguments: TRAIN TYPED");
    struct counts *counts = counts_new(ORDER);
    struct vocab *vocab = vocab_new();
    learn(counts, vocab, file_map(arguments[1]));
    struct span typed = file_map(arguments[2]);
    double exact = type(counts, vocab, typed, EXACT), loose = type(counts, vocab, typed, LOOSE);
    printf("{\"seconds\": %g, \"loose\": %g, \"mistyped\": %g, \"ngrams\": %llu}\n", exact, loose,
           type(counts, vocab, typed, MISTYPED), (unsigned long long)counts_ngrams(counts));
    counts_free(counts);
    vocab_free(vocab);
}
