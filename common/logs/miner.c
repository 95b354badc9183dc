#include "common/logs/miner.h"

#include "common/base/vocab.h"
#include "common/logs/mask.h"
#include "common/logs/phrase.h"

// A place that has had this many different words holds a value, whatever they look like.
enum { SIBLINGS = 8, LONGEST_NAME = 2 * MOST_SHAPE_BYTES };

#define CATCH_ALL "<other>"

struct entry {
    uint64_t count, varied; // `varied` has a bit for each word
    uint32_t first_word, word_count;
    uint32_t next; // the next younger in its family
    bool trouble;
};

struct family {
    uint32_t oldest, youngest, size;
};

struct miner {
    struct vocab *names, *family_keys;
    ARRAY(struct entry) entries;
    ARRAY(struct family) families;
    ARRAY(struct word) words;
};

struct miner *miner_new(void)
{
    struct miner *miner = NEW(struct miner);
    miner->names = vocab_new();
    miner->family_keys = vocab_new();
    return miner;
}

void miner_free(struct miner *miner)
{
    if (!miner)
        return;
    vocab_free(miner->names);
    vocab_free(miner->family_keys);
    ARRAY_FREE(miner->entries);
    ARRAY_FREE(miner->families);
    ARRAY_FREE(miner->words);
    free(miner);
}

static struct span family_key(const struct phrase *phrase)
{
    return (struct span){(const char *)&phrase->family, sizeof phrase->family};
}

static void join_family(struct miner *miner, const struct phrase *phrase, uint32_t number)
{
    size_t index = vocab_add(miner->family_keys, family_key(phrase));
    ARRAY_EXTEND(miner->families, index + 1);
    struct family *family = &miner->families.items[index];
    if (family->size == MOST_IN_FAMILY)
        return;
    if (family->size++)
        miner->entries.items[family->youngest].next = number;
    else
        family->oldest = number;
    family->youngest = number;
}

// Finds or adds exactly this name.
static uint32_t add_name(struct miner *miner, struct span name)
{
    uint32_t number = vocab_add(miner->names, name);
    if (number < miner->entries.count)
        return number;
    struct phrase phrase;
    phrase_parse(&phrase, name);
    ARRAY_PUSH(miner->entries, (struct entry){.first_word = (uint32_t)miner->words.count,
                                              .word_count = phrase.count,
                                              .next = TEMPLATE_NONE,
                                              .trouble = phrase.trouble});
    ARRAY_APPEND(miner->words, phrase.words, phrase.count);
    join_family(miner, &phrase, number);
    return number;
}

// Punctuation stays, so that brackets still match.
static void append_masked(struct span shape, const struct word *words, uint64_t places,
                          byte_array *text)
{
    size_t copied = 0;
    for (; places; places &= places - 1) {
        struct word word = words[__builtin_ctzll(places)];
        for (size_t at = word.from, end; at < word.to; at = MAX(end, at + 1)) {
            if ((end = mask_word_end(shape, at)) == at)
                continue;
            bytes_append(text, span_slice(shape, copied, at - copied));
            bytes_append(text, span_of(MASK));
            copied = end;
        }
    }
    bytes_append(text, span_slice(shape, copied, shape.size));
}

struct match {
    uint32_t found;
    // The words in which the shape differs from what was found; or else those to mask in a new
    // template, so that it takes in the many shapes like this one.
    uint64_t places;
};

static uint64_t unfixed_places(const struct phrase *phrase)
{
    uint64_t places = 0;
    for (uint32_t i = 0; i < phrase->count; i++)
        places |= (uint64_t)(phrase->words[i].role != ROLE_FIXED) << i;
    return places;
}

static struct match match_family(const struct miner *miner, const struct phrase *phrase)
{
    struct match match = {TEMPLATE_NONE, 0};
    uint32_t index = vocab_find(miner->family_keys, family_key(phrase));
    if (index == SYMBOL_UNKNOWN)
        return match;
    struct family family = miner->families.items[index];
    uint8_t siblings[PHRASE_WORDS] = {0};
    for (uint32_t at = family.oldest; at != TEMPLATE_NONE; at = miner->entries.items[at].next) {
        struct likeness like =
            phrase_compare(phrase, miner->words.items + miner->entries.items[at].first_word);
        if (like.joins)
            return (struct match){at, like.differing};
        if (!(like.differing & (like.differing - 1)) &&
            ++siblings[__builtin_ctzll(like.differing)] == SIBLINGS)
            return (struct match){TEMPLATE_NONE, like.differing};
    }
    if (family.size == MOST_IN_FAMILY)
        match.places = unfixed_places(phrase);
    return match;
}

// Where nothing is found, `name` is that of the template to add. A shape that is masked further is
// sought again, since that too may have joined a template.
static struct match match_shape(const struct miner *miner, struct span shape, byte_array *name)
{
    struct phrase phrase;
    bytes_append(name, shape);
    for (bool masked = true; masked && name->count <= LONGEST_NAME;) {
        struct match match = {vocab_find(miner->names, bytes_span(name)), 0};
        if (match.found != TEMPLATE_NONE)
            return match;
        phrase_parse(&phrase, bytes_span(name));
        match = match_family(miner, &phrase);
        if (match.found != TEMPLATE_NONE)
            return match;
        byte_array wider = {0};
        append_masked(bytes_span(name), phrase.words, match.places, &wider);
        masked = !span_equal(bytes_span(&wider), bytes_span(name));
        ARRAY_FREE(*name);
        *name = wider;
    }
    if (name->count > LONGEST_NAME ||
        miner->entries.count >= (phrase.trouble ? MOST_TEMPLATES - 1 : MOST_TEMPLATES / 4 * 3)) {
        name->count = 0;
        bytes_append(name, span_of(CATCH_ALL));
    }
    return (struct match){vocab_find(miner->names, bytes_span(name)), 0};
}

uint32_t miner_find(const struct miner *miner, struct span shape)
{
    byte_array name = {0};
    uint32_t number = match_shape(miner, shape, &name).found;
    ARRAY_FREE(name);
    return number;
}

uint32_t miner_learn(struct miner *miner, struct span shape)
{
    byte_array name = {0};
    struct match match = match_shape(miner, shape, &name);
    if (match.found == TEMPLATE_NONE)
        match.found = add_name(miner, bytes_span(&name));
    miner->entries.items[match.found].varied |= match.places;
    ARRAY_FREE(name);
    return match.found;
}

uint32_t miner_size(const struct miner *miner)
{
    return (uint32_t)miner->entries.count;
}

struct span template_name(const struct miner *miner, uint32_t number)
{
    return vocab_text(miner->names, number);
}

void template_text(const struct miner *miner, uint32_t number, byte_array *text)
{
    const struct entry *entry = &miner->entries.items[number];
    append_masked(template_name(miner, number), miner->words.items + entry->first_word,
                  entry->varied, text);
}

bool template_tells_of_trouble(const struct miner *miner, uint32_t number)
{
    return miner->entries.items[number].trouble;
}

uint64_t template_count(const struct miner *miner, uint32_t number)
{
    return miner->entries.items[number].count;
}

void template_add_count(struct miner *miner, uint32_t number, uint64_t count)
{
    miner->entries.items[number].count += count;
}

static void add_history(struct miner *miner, uint32_t number, uint64_t count, uint64_t varied)
{
    struct entry *entry = &miner->entries.items[number];
    entry->count += count;
    if (entry->word_count)
        entry->varied |= varied & UINT64_MAX >> (PHRASE_WORDS - entry->word_count);
}

void miner_keep(struct miner *miner, const bool *wanted)
{
    struct miner *kept = miner_new();
    for (uint32_t number = 0; number < miner_size(miner); number++) {
        const struct entry *entry = &miner->entries.items[number];
        struct span name = template_name(miner, number);
        if (wanted[number])
            add_history(kept, add_name(kept, name), entry->count, entry->varied);
    }
    struct miner old = *miner;
    *miner = *kept;
    *kept = old;
    miner_free(kept);
}

void miner_merge(struct miner *into, const struct miner *from)
{
    for (uint32_t number = 0; number < miner_size(from); number++) {
        const struct entry *entry = &from->entries.items[number];
        add_history(into, miner_learn(into, template_name(from, number)), entry->count,
                    entry->varied);
    }
}

size_t miner_bytes(const struct miner *miner)
{
    return sizeof *miner + vocab_bytes(miner->names) + vocab_bytes(miner->family_keys) +
           ARRAY_BYTES(miner->entries) + ARRAY_BYTES(miner->families) + ARRAY_BYTES(miner->words);
}

void miner_save(const struct miner *miner, struct writer *writer)
{
    write_uint(writer, miner_size(miner));
    for (uint32_t number = 0; number < miner_size(miner); number++) {
        write_span(writer, template_name(miner, number));
        write_uint(writer, miner->entries.items[number].count);
        write_uint(writer, miner->entries.items[number].varied);
    }
}

void miner_load(struct miner *miner, struct reader *reader)
{
    for (uint32_t left = read_below(reader, MOST_TEMPLATES + 1); left; left--) {
        struct span name = read_span(reader);
        uint64_t count = read_uint(reader), varied = read_uint(reader);
        if (!reader_require(reader, name.size && name.size <= LONGEST_NAME))
            break;
        add_history(miner, add_name(miner, name), count, varied);
    }
}
