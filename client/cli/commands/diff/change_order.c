// A score is a sum of points. docs/diff.md gives the reason for each term.
#include "client/cli/commands/diff/change_order.h"

#include <math.h>

#include "common/base/vocab.h"
#include "common/logs/keywords.h"

// New lines at most this many events apart are one passage, which is about one fault.
enum { PASSAGE_GAP = 3 };
// Even a failed run ends with about this many of its usual lines.
enum { EPILOGUE_EVENTS = 30 };

static bool is_in_word(char byte)
{
    return is_letter(byte) || byte & 0x80;
}

// Takes the next run of letters off `text`. It is empty at the end.
static struct span take_word(struct span *text)
{
    size_t start = 0, end;
    while (start < text->size && !is_in_word(text->data[start]))
        start++;
    for (end = start; end < text->size && is_in_word(text->data[end]);)
        end++;
    struct span word = span_slice(*text, start, end - start);
    *text = span_slice(*text, end, SIZE_MAX);
    return word;
}

static struct vocab *known_words(const struct comparison *comparison)
{
    struct vocab *known = vocab_new();
    for (uint32_t number = 0; number < comparison->tallies.count; number++) {
        struct span text = template_name(comparison->miner, number), word;
        while (comparison->tallies.items[number].counts[SIDE_BEFORE] &&
               (word = take_word(&text)).size)
            vocab_add(known, word);
    }
    return known;
}

// From 0 to 1, by the words never seen before. A banner such as "BUILD FAILED" says nothing of the
// cause, so words of trouble do not count.
static double novelty(const struct vocab *known, struct span text)
{
    double unseen = 0;
    for (struct span word; (word = take_word(&text)).size;)
        unseen += vocab_find(known, word) == SYMBOL_UNKNOWN && !word_is_trouble(word);
    return unseen / (unseen + 2);
}

// A line's own level outweighs its words: an error may be mentioned in passing.
static double severity_points(const struct tally *tally)
{
    static const double points[][2] = {[LEVEL_NONE] = {0, 3.5},
                                       [LEVEL_INFO] = {0, 2},
                                       [LEVEL_WARNING] = {1, 2.5},
                                       [LEVEL_ERROR] = {4, 4},
                                       [LEVEL_FATAL] = {4, 4}};
    return points[tally->level][tally->trouble || tally->traced];
}

// From 1, if the log never went on as usual after this line, towards 0. A run survives what is
// harmless.
static double finality(const struct comparison *comparison, const struct tally *tally)
{
    double later = (double)(comparison->familiar - tally->familiar_until) / EPILOGUE_EVENTS;
    double all = (double)comparison->familiar / EPILOGUE_EVENTS;
    return comparison->by_time ? 0 : 1 - log1p(later) / log(10 + all);
}

static double score(const struct comparison *comparison, const struct change *change)
{
    const struct tally *tally = change->tally;
    double size = fmin(log1p(change->evidence) / (comparison->by_time ? 2 : 8), 3);
    double ending = 2 * finality(comparison, tally);
    switch (change->kind) {
    case CHANGE_NEW:
        return size + ending + severity_points(tally) + 0.5 + 2 * change->novelty;
    case CHANGE_MORE:
        return (size + ending + severity_points(tally)) / (change->precedented ? 2 : 1);
    case CHANGE_VALUE:
        return size +
               (change->value.from_zero && tally->trouble ? ending + severity_points(tally) : 0.5);
    default:
        return comparison->by_time ? size + (change->kind == CHANGE_MISSING) : size;
    }
}

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_position(const void *one, const void *other)
{
    const struct change *a = one, *b = other;
    int order = compare(a->kind, b->kind);
    return order ? order : compare((double)a->tally->position, (double)b->tally->position);
}

static int by_score(const void *one, const void *other)
{
    const struct change *a = one, *b = other;
    int order = compare(b->score, a->score);
    if (!order)
        order = compare((double)a->excerpt->event.line, (double)b->excerpt->event.line);
    return order ? order : compare(a->template, b->template);
}

// In a passage, the first severe line is the cause and the rest mostly repeat it or give advice. So
// each loses more, the more has been said before it by lines at least as severe.
static void discount_passages(change_array *changes)
{
    double said_before[5] = {0};
    for (size_t i = 0; i < changes->count && changes->items[i].kind == CHANGE_NEW; i++) {
        struct change *change = changes->items + i;
        if (i && change->tally->position > change[-1].tally->position + PASSAGE_GAP)
            memset(said_before, 0, sizeof said_before);
        size_t grade = (size_t)severity_points(change->tally);
        change->score -= fmin(said_before[grade] * 0.6, 2);
        for (size_t lower = 0; lower <= grade; lower++)
            said_before[lower] += change->novelty;
    }
}

void changes_rank(const struct comparison *comparison, change_array *changes)
{
    if (!changes->count)
        return;
    struct vocab *known = known_words(comparison);
    ARRAY_EACH (change, *changes) {
        change->novelty = novelty(known, template_name(comparison->miner, change->template));
        change->score = score(comparison, change);
    }
    vocab_free(known);
    qsort(changes->items, changes->count, sizeof *changes->items, by_position);
    discount_passages(changes);
    qsort(changes->items, changes->count, sizeof *changes->items, by_score);
}
