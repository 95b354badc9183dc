// Each place in the examples that ends as the typed text does votes for what follows it there. The
// votes are shared out over several contexts, interpolated as by Witten and Bell.
#include "common/shell/next_word.h"

#include <ctype.h>
#include <math.h>

// Every command is taken to start with this, so that its first word follows a space as others do.
#define START "\n "

// These bound the time, whatever the examples hold. Only the whole line is a longer context.
enum { VOTES_PER_CONTEXT = 200, CONTEXT_BYTES = 64 };

// What a place shares with the typed text, from most to least. Each includes the word begun.
static const struct word_context {
    unsigned words; // how many back from the end; 0 for the part of one since its last sign
    bool same_program;
} contexts[] = {
    {UINT32_MAX, false}, {4, false}, {3, false}, {2, true},
    {2, false},          {1, true},  {1, false}, {0, false},
};
enum { CONTEXTS = COUNT_OF(contexts) };

struct vote {
    struct span text;
    uint32_t example, contexts; // a bit for each that it is in
    double p;
};

struct poll {
    const struct examples *examples;
    struct span typed, program;
    size_t sizes[CONTEXTS]; // the bytes at the end of `typed` that each context takes
    size_t counts[CONTEXTS];
    ARRAY(struct vote) votes;
};

void examples_add(struct examples *examples, struct span command, double weight)
{
    bytes_append(&examples->text, span_of(START));
    bytes_append(&examples->text, command);
    ARRAY_PUSH(examples->list, (struct example){(uint32_t)examples->text.count, (float)weight});
}

static struct span with_start(const struct examples *examples, size_t index)
{
    size_t start = index ? examples->list.items[index - 1].end : 0;
    return (struct span){examples->text.items + start, examples->list.items[index].end - start};
}

struct span examples_text(const struct examples *examples, size_t index)
{
    return span_slice(with_start(examples, index), strlen(START), SIZE_MAX);
}

void examples_free(struct examples *examples)
{
    ARRAY_FREE(examples->text);
    ARRAY_FREE(examples->list);
}

static bool is_sign(char c)
{
    return (unsigned char)c < 0x80 && !isalnum(c);
}

// Any spaces at the start, and the word after them.
static struct span first_word(struct span text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] == ' ')
        size++;
    while (size < text.size && text.data[size] != ' ')
        size++;
    return (struct span){text.data, size};
}

static size_t context_size(struct span typed, unsigned words)
{
    for (size_t size = 1; size < typed.size; size++) {
        char c = typed.data[typed.size - size];
        if (words ? c == ' ' && --words == 0 : is_sign(c))
            return MIN(size, CONTEXT_BYTES);
    }
    return typed.size;
}

static void vote_at(struct poll *poll, uint32_t example, struct span text, size_t at)
{
    const char *ours = poll->typed.data + poll->typed.size, *theirs = text.data + at;
    size_t shared = 1,
           most = at == poll->typed.size ? at : MIN(MIN(at, poll->typed.size), CONTEXT_BYTES);
    while (shared < most && *(ours - shared - 1) == *(theirs - shared - 1))
        shared++;
    if (shared < poll->sizes[CONTEXTS - 1])
        return;
    bool same_program = span_starts_with(text, poll->program);
    uint32_t found = 0;
    for (unsigned i = 0; i < CONTEXTS; i++) {
        if (shared >= poll->sizes[i] && poll->counts[i] < VOTES_PER_CONTEXT &&
            (same_program || !contexts[i].same_program)) {
            found |= 1U << i;
            poll->counts[i]++;
        }
    }
    if (found)
        ARRAY_PUSH(poll->votes, (struct vote){first_word(span_slice(text, at, SIZE_MAX)), example,
                                              found, poll->examples->list.items[example].weight});
}

static void gather_votes(struct poll *poll)
{
    const struct examples *examples = poll->examples;
    const char *at = examples->text.items, *end = at + examples->text.count;
    char last = poll->typed.data[poll->typed.size - 1];
    for (uint32_t example = 0; (at = memchr(at, last, (size_t)(end - at)));) {
        at++;
        while (at > examples->text.items + examples->list.items[example].end)
            example++;
        struct span text = with_start(examples, example);
        vote_at(poll, example, text, (size_t)(at - text.data));
    }
}

static int compare_votes(const void *left, const void *right)
{
    const struct vote *a = left, *b = right;
    int order = span_compare(a->text, b->text);
    return order ? order : (a->text.data > b->text.data) - (a->text.data < b->text.data);
}

// The votes are sorted. A context keeps less for itself the more different words it has seen.
static void weigh_votes(struct poll *poll)
{
    double scales[CONTEXTS], left = 1;
    for (unsigned i = 0; i < CONTEXTS; i++) {
        const struct vote *previous = NULL;
        double total = 0, distinct = 0, count = (double)poll->counts[i];
        ARRAY_EACH (vote, poll->votes) {
            if (vote->contexts >> i & 1) {
                total += vote->p;
                distinct += !previous || !span_equal(previous->text, vote->text);
                previous = vote;
            }
        }
        double kept = previous ? left * count / (count + distinct) : 0;
        scales[i] = previous ? kept / total : 0;
        left -= kept;
    }
    ARRAY_EACH (vote, poll->votes) {
        double scale = 0;
        for (unsigned i = 0; i < CONTEXTS; i++)
            scale += vote->contexts >> i & 1 ? scales[i] : 0;
        vote->p *= scale;
    }
}

static void add_up_votes(const struct poll *poll, continuation_array *out)
{
    ARRAY_EACH (vote, poll->votes) {
        if (vote == poll->votes.items || !span_equal(vote[-1].text, vote->text))
            ARRAY_PUSH(*out, (struct continuation){vote->text, .example = vote->example});
        out->items[out->count - 1].p += vote->p;
    }
}

// A word also helps if it is the start of the one that is wanted, and those follow it in the list.
// Taking it costs a key. A long one saves more, but less than in proportion, since it could still
// be taken a key later.
static void find_gains(continuation_array *words)
{
    const struct continuation *end = words->items + words->count;
    ARRAY_EACH (word, *words) {
        double p = word->p;
        for (const struct continuation *longer = word + 1;
             word->text.size && longer < end && span_starts_with(longer->text, word->text);
             longer++)
            p += longer->p;
        word->gain = p * sqrt(fmax((double)word->text.size - 1, 0.1));
    }
}

static int compare_gains(const void *left, const void *right)
{
    const struct continuation *a = left, *b = right;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return (a->text.data > b->text.data) - (a->text.data < b->text.data);
}

void next_word(const struct examples *examples, struct span typed, continuation_array *out)
{
    out->count = 0;
    if (!examples->list.count)
        return;
    byte_array line = {0};
    bytes_append(&line, span_of(START));
    bytes_append(&line, typed);
    struct poll poll = {examples, .typed = bytes_span(&line)};
    poll.program = span_slice(poll.typed, 0, strlen(START) + first_word(typed).size + 1);
    for (unsigned i = 0; i < CONTEXTS; i++)
        poll.sizes[i] = context_size(poll.typed, contexts[i].words);
    gather_votes(&poll);
    if (poll.votes.count) {
        qsort(poll.votes.items, poll.votes.count, sizeof(struct vote), compare_votes);
        weigh_votes(&poll);
        add_up_votes(&poll, out);
        find_gains(out);
        qsort(out->items, out->count, sizeof *out->items, compare_gains);
    }
    ARRAY_FREE(poll.votes);
    ARRAY_FREE(line);
}
