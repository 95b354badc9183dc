#include "common/logs/miner_matching.h"

#include "common/logs/older.h"

// A place that has had this many different words holds a value, whatever they look like. It takes
// fewer in a long phrase, where more words agree.
enum { SIBLINGS = 8, SIBLINGS_IF_LONG = 3, LONG_PHRASE_WORDS = 6 };

static uint64_t unfixed_places(const struct phrase *phrase)
{
    uint64_t places = 0;
    for (uint32_t i = 0; i < phrase->count; i++)
        places |= (uint64_t)(phrase->words[i].role != ROLE_FIXED) << i;
    return places;
}

static struct match match_in_family(const struct miner *miner, const struct phrase *phrase,
                                    uint64_t key)
{
    const struct family *family = family_find(miner, key);
    if (!family)
        return (struct match){.found = TEMPLATE_NONE};
    uint8_t siblings[PHRASE_WORDS] = {0};
    uint8_t enough = phrase->count < LONG_PHRASE_WORDS ? SIBLINGS : SIBLINGS_IF_LONG;
    for (uint32_t at = family->oldest; at != TEMPLATE_NONE; at = miner->entries.items[at].next) {
        struct likeness like =
            phrase_compare(phrase, miner->words.items + miner->entries.items[at].first_word);
        if (like.joins)
            return (struct match){at, like.differing, false};
        if (!(like.differing & (like.differing - 1)) &&
            ++siblings[__builtin_ctzll(like.differing)] == enough)
            return (struct match){TEMPLATE_NONE, like.differing, false};
    }
    bool full = family->size == MOST_IN_FAMILY;
    return (struct match){TEMPLATE_NONE, full ? unfixed_places(phrase) : 0, full};
}

static struct match match_phrase(const struct miner *miner, const struct phrase *phrase,
                                 uint32_t owner)
{
    struct match match = match_in_family(miner, phrase, phrase->family);
    if (!match.crowded || !family_is_full_of_others(family_find(miner, phrase->family), owner))
        return match;
    match = match_in_family(miner, phrase, family_key_of_owner(phrase, owner));
    match.crowded = true;
    return match;
}

struct match match_shape(const struct miner *miner, struct span shape, uint32_t owner,
                         byte_array *name)
{
    struct phrase phrase;
    bool crowded = false;
    name->count = 0;
    bytes_append(name, shape);
    for (bool masked = true; masked && name->count <= LONGEST_NAME;) {
        struct match match = {vocab_find(miner->names, bytes_span(name)), 0, crowded};
        if (match.found != TEMPLATE_NONE)
            return match;
        phrase_parse(&phrase, bytes_span(name));
        match = match_phrase(miner, &phrase, owner);
        match.crowded = crowded |= match.crowded;
        if (match.found != TEMPLATE_NONE)
            return match;
        byte_array wider = {0};
        shape_append_masked(bytes_span(name), phrase.words, match.places, &wider);
        masked = !span_equal(bytes_span(&wider), bytes_span(name));
        ARRAY_FREE(*name);
        *name = wider;
    }
    if (name->count > LONGEST_NAME || !miner_has_room(miner, owner, phrase.trouble)) {
        name->count = 0;
        bytes_append(name, span_of(CATCH_ALL));
        crowded = true;
    }
    return (struct match){vocab_find(miner->names, bytes_span(name)), 0, crowded};
}

// The template that the shape joins if a plain word after a value is taken as part of that value,
// as in "user kim lee". The template must have had different values there.
static uint32_t match_longer_value(const struct miner *miner, struct span shape, uint32_t owner)
{
    struct phrase phrase, shorter;
    phrase_parse(&phrase, shape);
    byte_array text = {0};
    uint32_t template = TEMPLATE_NONE;
    for (uint32_t i = 2; i + 1 < phrase.count && template == TEMPLATE_NONE; i++) {
        const struct word *word = phrase.words + i - 1;
        if (word->role != ROLE_VALUE || word[1].role != ROLE_PLAIN ||
            word[1].from != word->to + 1 || shape.data[word->to] != ' ')
            continue;
        text.count = 0;
        shape_append_masked(shape, phrase.words, (uint64_t)1 << i, &text);
        phrase_parse(&shorter, bytes_span(&text));
        uint32_t found = match_phrase(miner, &shorter, owner).found;
        if (found != TEMPLATE_NONE && miner->entries.items[found].varied >> (i - 1) & 1)
            template = miner->entries.items[found].template;
    }
    ARRAY_FREE(text);
    return template;
}

// The older template that fits with the most literal words, or TEMPLATE_NONE.
static uint32_t match_older(const struct miner *miner, const struct miner_query *query)
{
    if (!miner->older || !query->text.size)
        return TEMPLATE_NONE;
    struct word_set event = {0};
    word_set_add(&event, query->shape);
    if (span_starts_with(query->shape, span_of("FATAL "))) // as version 0.1.0 wrote it
        word_set_add(&event, span_of("ERROR"));
    word_set_add(&event, query->text);
    word_set_add(&event, query->head);
    byte_array text = {0};
    uint32_t best = TEMPLATE_NONE;
    for (uint32_t at = 0, most = 0; at < miner->entries.count; at++) {
        if (miner->entries.items[at].word_bits & ~event.bits || !template_of(miner, at)->older_for)
            continue;
        text.count = 0;
        entry_text(miner, at, &text);
        // An alias has the shape of the rules that made it, which are most likely today's.
        bool current = template_of(miner, at)->current || template_of(miner, at)->entry != at;
        unsigned fit = older_fit(bytes_span(&text), current, query->shape, &event);
        best = fit > most ? miner->entries.items[at].template : best;
        most = MAX(most, fit);
    }
    ARRAY_FREE(text);
    word_set_free(&event);
    return best;
}

uint32_t match_alias(const struct miner *miner, const struct miner_query *query, struct span name)
{
    if (span_equal(name, span_of(CATCH_ALL)) || !miner_has_room_for_alias(miner))
        return TEMPLATE_NONE;
    uint32_t template = match_longer_value(miner, name, query->owner);
    return template == TEMPLATE_NONE ? match_older(miner, query) : template;
}
