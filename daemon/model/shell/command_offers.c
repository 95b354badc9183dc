#include "daemon/model/shell/command_offers.h"

#include "common/shell/next_word.h"
#include "daemon/model/shell/line_history.h"
#include "daemon/model/shell/line_usage.h"

// These bound the time that a request takes, whatever the model holds.
enum {
    RANKED_LINES = 200,
    TRIED_WORDS = 32,
    EXAMPLE_BYTES = 256 << 10,
    MOST_WORDS = 8,
    JUDGED_BYTES = 64 << 10
};

static const double USAGE_WEIGHT = 0.3;    // beside the n-grams' 1, in the rank of a known line
static const double LIKELY_REPEAT = 0.02;  // from this chance on, known lines come first
static const double LIKELY_WORD = 0.4;     // a new line goes on while its next word has this chance
static const double PLAUSIBLE_WORD = 0.05; // the least chance of any but the first offer
static const double HERE_WEIGHT = 4;       // of the words of a line that was used only here

struct search {
    const struct conditioning *conditioning;
    struct command_filter *filter;
    size_t k, judged_bytes;
    struct usage_table usage;
    struct examples examples;
    suggestion_array found;
};

static bool may_offer(struct search *search, struct span line)
{
    search->judged_bytes += MIN(line.size, MAX_COMMAND_BYTES);
    return search->judged_bytes <= JUDGED_BYTES &&
           command_judge(search->filter, line) == COMMAND_ORDINARY;
}

static void offer(struct search *search, struct span line)
{
    bool wanted = search->found.count < search->k && line.size > search->conditioning->prefix.size;
    ARRAY_EACH (earlier, search->found)
        wanted &= !span_equal(bytes_span(earlier), line);
    if (!wanted || !may_offer(search, line))
        return;
    byte_array copy = {0};
    bytes_append(&copy, line);
    ARRAY_PUSH(search->found, copy);
}

// ---- Known lines

static struct span text_of(const struct search *search, symbol_id id)
{
    return vocab_text(search->conditioning->model->vocab, id);
}

static bool goes_on(const struct search *search, symbol_id id)
{
    struct span text = text_of(search, id), typed = search->conditioning->prefix;
    return text.size > typed.size && span_starts_with(text, typed);
}

// For each of the usage table's lines, its share among those that go on from the prefix: by the
// n-grams, and by its use of late. For free().
static double *share_lines(struct search *search)
{
    struct ranking next = {.k = RANKED_LINES};
    search->conditioning->predictor->rank(search->conditioning, &next);
    double total = 0, used = 0;
    ARRAY_EACH (ranked, next.best) {
        ranked->p = goes_on(search, usage_of(&search->usage, ranked->id)->id) ? ranked->p : 0;
        total += ranked->p;
    }
    const struct line_usage *lines = search->usage.lines.items;
    size_t count = search->usage.lines.count;
    double *shares = mem_new(count, sizeof *shares);
    for (size_t i = 0; i < count; i++)
        used += shares[i] = goes_on(search, lines[i].id) ? lines[i].due : 0;
    for (size_t i = 0; used > 0 && i < count; i++)
        shares[i] *= USAGE_WEIGHT / used;
    ARRAY_EACH (ranked, next.best)
        shares[search->usage.positions[ranked->id] - 1] += total > 0 ? ranked->p / total : 0;
    ARRAY_FREE(next.best);
    return shares;
}

// Sorted. Returns the chance that the first is what will be typed.
static double rank_lines(struct search *search, struct ranking *known)
{
    double *shares = share_lines(search), total = 0;
    for (size_t i = 0; i < search->usage.lines.count; i++) {
        const struct line_usage *line = &search->usage.lines.items[i];
        double score = shares[i] > 0 ? shares[i] * usage_fit(&search->usage, line) : 0;
        total += score;
        ranking_offer(known, line->id, score);
    }
    free(shares);
    ranking_sort(known);
    return known->best.count ? search->usage.repeat_rate * known->best.items[0].p / total : 0;
}

static void offer_known(struct search *search, const struct ranking *known)
{
    ARRAY_EACH (ranked, known->best)
        offer(search, text_of(search, ranked->id));
}

// ---- New lines

static void gather_examples(struct search *search)
{
    ARRAY_EACH (line, search->usage.lines) {
        struct span text = text_of(search, line->id);
        if (search->examples.text.count > EXAMPLE_BYTES)
            break;
        if (line->weight > 0 && text.size <= MAX_COMMAND_BYTES)
            examples_add(&search->examples, text, line->weight + (HERE_WEIGHT - 1) * line->here);
    }
}

// Out of its line, a secret would look like any other word.
static bool may_use(struct search *search, const struct continuation *word)
{
    return may_offer(search, examples_text(&search->examples, word->example));
}

static void add_likely_words(struct search *search, byte_array *line)
{
    continuation_array words = {0};
    for (int count = 1; count < MOST_WORDS; count++) {
        next_word(&search->examples, bytes_span(line), &words);
        const struct continuation *best = NULL;
        ARRAY_EACH (word, words)
            best = best && best->p >= word->p ? best : word;
        if (!best || !best->text.size || best->p < LIKELY_WORD || !may_use(search, best))
            break;
        bytes_append(line, best->text);
    }
    ARRAY_FREE(words);
}

// Only the first goes on past its next word.
static void offer_new(struct search *search, size_t most)
{
    continuation_array words = {0};
    byte_array line = {0};
    gather_examples(search);
    next_word(&search->examples, search->conditioning->prefix, &words);
    bool first = !search->found.count;
    for (size_t i = 0; i < MIN(words.count, TRIED_WORDS) && search->found.count < most; i++) {
        const struct continuation *word = &words.items[i];
        if (!word->text.size || (!first && word->p < PLAUSIBLE_WORD) || !may_use(search, word))
            continue;
        line.count = 0;
        bytes_append(&line, search->conditioning->prefix);
        bytes_append(&line, word->text);
        if (first)
            add_likely_words(search, &line);
        first = false;
        offer(search, bytes_span(&line));
    }
    ARRAY_FREE(line);
    ARRAY_FREE(words);
}

suggestion_array suggestions_for(const struct conditioning *conditioning, uint32_t place, size_t k)
{
    struct line_history *history = conditioning->model->line_history;
    if (!history->filter)
        history->filter = command_filter_new();
    struct search search = {conditioning, history->filter, .k = k};
    struct ranking known = {.k = RANKED_LINES};
    usage_gather(&search.usage, conditioning->model, &conditioning->context, place);
    bool repeats = rank_lines(&search, &known) >= LIKELY_REPEAT;
    if (repeats)
        offer_known(&search, &known);
    if (search.found.count < k)
        offer_new(&search, known.best.count && !repeats ? (k + 1) / 2 : k);
    if (!repeats)
        offer_known(&search, &known);
    ARRAY_FREE(known.best);
    examples_free(&search.examples);
    usage_free(&search.usage);
    return search.found;
}

void suggestions_free(suggestion_array *suggestions)
{
    ARRAY_EACH (line, *suggestions)
        ARRAY_FREE(*line);
    ARRAY_FREE(*suggestions);
}
