// An interpolated model in back-off form: each n-gram has its whole probability, and each context
// the share that it leaves to the shorter one. N-grams are sorted by their symbols, as IRSTLM
// needs.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "daemon/math/counts/query/mixture.h"

typedef ARRAY(struct context) context_array;

struct arpa {
    const struct counts *counts;
    const struct vocab *vocab;
    struct writer *writer;
    context_array longer; // the contexts of the next level, in the order written
    id_array successors;
};

#define WRITE_FORMAT(writer, ...)                                                                  \
    do {                                                                                           \
        char text_[64];                                                                            \
        write_raw(writer,                                                                          \
                  (struct span){text_, (size_t)snprintf(text_, sizeof text_, __VA_ARGS__)});       \
    } while (0)

// Spaces, controls, '%' and a leading '<' become %XX. The empty symbol is a lone '%'.
static void write_escaped(struct writer *writer, struct span text)
{
    size_t written = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = (uint8_t)text.data[at];
        if (byte > ' ' && byte != 0x7f && byte != '%' && (at || byte != '<'))
            continue;
        write_raw(writer, span_slice(text, written, at - written));
        WRITE_FORMAT(writer, "%%%02X", byte);
        written = at + 1;
    }
    write_raw(writer, text.size ? span_slice(text, written, text.size) : span_of("%"));
}

static void write_symbol(const struct arpa *arpa, symbol_id id)
{
    if (id < SYMBOL_START)
        write_escaped(arpa->writer, vocab_text(arpa->vocab, id));
    else if (id == SYMBOL_UNKNOWN)
        write_raw(arpa->writer, span_of("<unk>"));
    else
        write_raw(arpa->writer, span_of(id == SYMBOL_START ? "<s>" : "</s>"));
}

// Writes the share that an n-gram leaves as a context, and queues it, if it has successors.
static void write_backoff(struct arpa *arpa, struct context context, symbol_id id)
{
    if (context.length == arpa->counts->grams.order)
        return;
    context.ids[context.length++] = id;
    const union link *link = trie_find(&arpa->counts->grams, context.ids, context.length);
    if (!link || !link->bits)
        return;
    struct row spare;
    const struct row *row = row_view(*link, &spare);
    struct discounts discounts = discounts_estimate(&arpa->counts->tallies[context.length]);
    WRITE_FORMAT(arpa->writer, "\t%.8g", log10(interpolate(&discounts, row, 0, 1)));
    ARRAY_PUSH(arpa->longer, context);
}

static void write_gram(struct arpa *arpa, const struct context *context, symbol_id id, double p)
{
    WRITE_FORMAT(arpa->writer, "%.8g\t", id == SYMBOL_START ? -99 : log10(MIN(p, 1)));
    for (uint32_t at = 0; at < context->length; at++) {
        write_symbol(arpa, context->ids[at]);
        write_raw(arpa->writer, span_of(" "));
    }
    write_symbol(arpa, id);
    write_backoff(arpa, *context, id);
    write_raw(arpa->writer, span_of("\n"));
}

static int compare_ids(const void *left, const void *right)
{
    symbol_id a = *(const symbol_id *)left, b = *(const symbol_id *)right;
    return (a > b) - (a < b);
}

static void write_row(struct arpa *arpa, const struct context *context)
{
    struct path path;
    struct mixture mixture;
    struct row spare;
    trie_path(&arpa->counts->grams, context->ids, context->length, &path);
    mixture_of_path(&mixture, arpa->counts, &path, NULL);
    const struct row *row = row_view(*path.links[path.depth], &spare);
    arpa->successors.count = 0;
    ARRAY_RESERVE(arpa->successors, row->size);
    for (uint32_t at = 0; at < row->size; at++)
        if (context->length || row_symbol(row, at) != SYMBOL_END)
            ARRAY_PUSH(arpa->successors, row_symbol(row, at));
    static const symbol_id marks[] = {SYMBOL_START, SYMBOL_END, SYMBOL_UNKNOWN};
    ARRAY_APPEND(arpa->successors, marks, context->length ? 0 : COUNT_OF(marks));
    qsort(arpa->successors.items, arpa->successors.count, sizeof(symbol_id), compare_ids);
    ARRAY_EACH (id, arpa->successors)
        write_gram(arpa, context, *id, mixture_p(&mixture, *id));
}

void ngram_write_arpa(const struct counts *counts, const struct vocab *vocab, struct writer *writer)
{
    struct arpa arpa = {.counts = counts, .vocab = vocab, .writer = writer};
    WRITE_FORMAT(writer, "\\data\\\nngram 1=%" PRIu64 "\n",
                 counts_vocabulary(counts) + UINT64_C(3));
    for (unsigned level = 1; level <= counts->grams.order; level++)
        WRITE_FORMAT(writer, "ngram %u=%" PRIu64 "\n", level + 1,
                     counts->tallies[level].reached[0]);
    ARRAY_PUSH(arpa.longer, (struct context){0});
    for (unsigned level = 0; level <= counts->grams.order; level++) {
        WRITE_FORMAT(writer, "\n\\%u-grams:\n", level + 1);
        context_array contexts = arpa.longer;
        arpa.longer = (context_array){0};
        ARRAY_EACH (context, contexts)
            write_row(&arpa, context);
        ARRAY_FREE(contexts);
    }
    write_raw(writer, span_of("\n\\end\\\n"));
    ARRAY_FREE(arpa.successors);
}
