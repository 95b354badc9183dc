#include "daemon/model/keyed_corpus.h"

#include "daemon/model/keyed.h"

struct sorting {
    struct keyed *keyed;
    ARRAY(id_array) open; // the corpus's numbers for the symbols, by the number of their sequence
    struct corpus *corpus;
};

static void close_sequence(struct corpus *corpus, id_array *ids)
{
    ARRAY_APPEND(corpus->ids, ids->items, ids->count);
    corpus_end(corpus);
    ARRAY_FREE(*ids);
}

static void add_event(struct sorting *sorting, struct token token, const struct event *event)
{
    struct keyed_sequence *entry = keyed_find(sorting->keyed, event, 0);
    ARRAY_EXTEND(sorting->open, (size_t)entry->number + 1);
    id_array *ids = &sorting->open.items[entry->number];
    ARRAY_PUSH(*ids, vocab_add(sorting->corpus->symbols, token_text(token)));
    if (!event->last)
        return;
    close_sequence(sorting->corpus, ids);
    keyed_remove(sorting->keyed, entry);
}

void keyed_corpus_read(const struct source_ops *ops, void *input, struct span text,
                       struct corpus *corpus)
{
    struct sorting sorting = {keyed_new(), .corpus = corpus};
    struct scan scans[] = {{.mode = SCAN_TEXT, .text = text},
                           {.mode = SCAN_FLUSH, .text = {"", 0}}};
    if (!corpus->symbols)
        corpus->symbols = vocab_new();
    for (struct scan *scan = scans; scan < scans + COUNT_OF(scans); scan++) {
        while (ops->next(input, scan))
            add_event(&sorting, scan->list.tokens.items[0], &scan->event);
        token_list_free(&scan->list);
    }
    ARRAY_EACH (ids, sorting.open)
        close_sequence(corpus, ids);
    ARRAY_FREE(sorting.open);
    keyed_free(sorting.keyed);
}
