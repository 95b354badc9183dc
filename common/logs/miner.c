#include "common/logs/miner.h"

#include "common/base/vocab.h"
#include "common/logs/mask.h"
#include "common/logs/older.h"
#include "common/logs/phrase.h"

// A place that has had this many different words holds a value, whatever they look like.
enum { SIBLINGS = 8, LONGEST_NAME = 2 * MOST_SHAPE_BYTES };
// Names and aliases together.
enum { MOST_ENTRIES = 2 * MOST_TEMPLATES };

#define CATCH_ALL "<other>"

// A template's name, or an alias.
struct entry {
    uint32_t template, owner;
    uint32_t first_word, word_count;
    uint32_t next;      // the next younger in its family
    uint64_t varied;    // a bit for each word
    uint64_t word_bits; // of its text
};

struct template
{
    uint32_t entry; // its name
    uint64_t count;
    uint64_t older_for; // how many more events it is older for
    bool current;       // a shape has joined its name under today's rules
    bool trouble;
};

struct family {
    uint32_t oldest, youngest, size;
    uint32_t owner; // of the oldest
    bool shared;    // with another
};

struct miner {
    uint64_t rules;
    struct vocab *names, *family_keys, *owner_keys;
    ARRAY(uint32_t) owned;       // how many templates, numbered as in `owner_keys`
    ARRAY(struct entry) entries; // numbered as in `names`
    ARRAY(struct template) templates;
    ARRAY(struct family) families;
    ARRAY(struct word) words;
    uint32_t older; // how many templates are
};

struct miner *miner_new(void)
{
    return miner_new_under(RULES_FINGERPRINT);
}

struct miner *miner_new_under(uint64_t rules)
{
    struct miner *miner = NEW(struct miner);
    miner->rules = rules;
    miner->names = vocab_new();
    miner->family_keys = vocab_new();
    miner->owner_keys = vocab_new();
    return miner;
}

void miner_free(struct miner *miner)
{
    if (!miner)
        return;
    vocab_free(miner->names);
    vocab_free(miner->family_keys);
    vocab_free(miner->owner_keys);
    ARRAY_FREE(miner->owned);
    ARRAY_FREE(miner->entries);
    ARRAY_FREE(miner->templates);
    ARRAY_FREE(miner->families);
    ARRAY_FREE(miner->words);
    free(miner);
}

static struct span key_of(const uint64_t *key)
{
    return (struct span){(const char *)key, sizeof *key};
}

// Once a family is full, each program has one more of its own, so that the free text of one does
// not have the lines of another masked.
static uint64_t own_family(const struct phrase *phrase, uint32_t owner)
{
    return phrase->family ^ ((uint64_t)owner << 32 | 1u << 31);
}

static bool is_full_of_others(const struct family *family, uint32_t owner)
{
    return family->size == MOST_IN_FAMILY && (family->shared || family->owner != owner);
}

static struct family *family_for(struct miner *miner, uint64_t key)
{
    size_t index = vocab_add(miner->family_keys, key_of(&key));
    ARRAY_EXTEND(miner->families, index + 1);
    return &miner->families.items[index];
}

static uint64_t owner_key(uint32_t owner, bool trouble)
{
    return (uint64_t)owner << 1 | trouble;
}

static bool has_room(const struct miner *miner, uint32_t owner, bool trouble)
{
    symbol_id index = vocab_find(miner->owner_keys, key_of(&(uint64_t){owner_key(owner, trouble)}));
    uint32_t owned = index == SYMBOL_UNKNOWN ? 0 : miner->owned.items[index];
    return owned < (MOST_TEMPLATES - miner_size(miner)) / 2;
}

static bool has_room_for_alias(const struct miner *miner)
{
    return miner->entries.count - miner_size(miner) < MOST_ENTRIES - MOST_TEMPLATES;
}

static void join_family(struct miner *miner, const struct phrase *phrase, uint32_t number)
{
    struct family *family = family_for(miner, phrase->family);
    uint32_t owner = miner->entries.items[number].owner;
    if (is_full_of_others(family, owner))
        family = family_for(miner, own_family(phrase, owner));
    if (family->size == MOST_IN_FAMILY)
        return;
    family->owner = family->size ? family->owner : owner;
    family->shared |= owner != family->owner;
    if (family->size++)
        miner->entries.items[family->youngest].next = number;
    else
        family->oldest = number;
    family->youngest = number;
}

// Finds or adds exactly this name: as an alias of `template`, or else as a new template's.
static uint32_t add_entry(struct miner *miner, struct span name, uint32_t template, uint32_t owner)
{
    uint32_t number = vocab_add(miner->names, name);
    if (number < miner->entries.count)
        return number;
    struct phrase phrase;
    phrase_parse(&phrase, name);
    if (template == TEMPLATE_NONE) {
        template = miner_size(miner);
        size_t index =
            vocab_add(miner->owner_keys, key_of(&(uint64_t){owner_key(owner, phrase.trouble)}));
        ARRAY_EXTEND(miner->owned, index + 1);
        miner->owned.items[index]++;
        ARRAY_PUSH(miner->templates, (struct template){.entry = number, .trouble = phrase.trouble});
    }
    ARRAY_PUSH(miner->entries, (struct entry){.template = template,
                                              .owner = owner,
                                              .first_word = (uint32_t)miner->words.count,
                                              .word_count = phrase.count,
                                              .next = TEMPLATE_NONE,
                                              .word_bits = older_word_bits(name)});
    ARRAY_APPEND(miner->words, phrase.words, phrase.count);
    join_family(miner, &phrase, number);
    return number;
}

static struct template *template_of(const struct miner *miner, uint32_t entry)
{
    return &miner->templates.items[miner->entries.items[entry].template];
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

static void entry_text(const struct miner *miner, uint32_t number, byte_array *text)
{
    const struct entry *entry = &miner->entries.items[number];
    append_masked(vocab_text(miner->names, number), miner->words.items + entry->first_word,
                  entry->varied, text);
}

static void entry_vary(struct miner *miner, uint32_t number, uint64_t places)
{
    struct entry *entry = &miner->entries.items[number];
    places &= entry->word_count ? UINT64_MAX >> (PHRASE_WORDS - entry->word_count) : 0;
    if (!(places & ~entry->varied))
        return;
    entry->varied |= places;
    byte_array text = {0};
    entry_text(miner, number, &text);
    entry->word_bits = older_word_bits(bytes_span(&text));
    ARRAY_FREE(text);
}

struct match {
    uint32_t found; // an entry
    // The words in which the shape differs from what was found; or else those to mask in a new
    // template, so that it takes in the many shapes like this one.
    uint64_t places;
    bool crowded; // it met a full family, or no room, and so depends on the owner
};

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
    uint32_t index = vocab_find(miner->family_keys, key_of(&key));
    if (index == SYMBOL_UNKNOWN)
        return (struct match){.found = TEMPLATE_NONE};
    struct family family = miner->families.items[index];
    uint8_t siblings[PHRASE_WORDS] = {0};
    for (uint32_t at = family.oldest; at != TEMPLATE_NONE; at = miner->entries.items[at].next) {
        struct likeness like =
            phrase_compare(phrase, miner->words.items + miner->entries.items[at].first_word);
        if (like.joins)
            return (struct match){at, like.differing, false};
        if (!(like.differing & (like.differing - 1)) &&
            ++siblings[__builtin_ctzll(like.differing)] == SIBLINGS)
            return (struct match){TEMPLATE_NONE, like.differing, false};
    }
    bool full = family.size == MOST_IN_FAMILY;
    return (struct match){TEMPLATE_NONE, full ? unfixed_places(phrase) : 0, full};
}

static struct match match_phrase(const struct miner *miner, const struct phrase *phrase,
                                 uint32_t owner)
{
    struct match match = match_in_family(miner, phrase, phrase->family);
    if (!match.crowded ||
        !is_full_of_others(
            miner->families.items + vocab_find(miner->family_keys, key_of(&phrase->family)), owner))
        return match;
    match = match_in_family(miner, phrase, own_family(phrase, owner));
    match.crowded = true;
    return match;
}

// Where nothing is found, `name` is that of the template to add. A shape that is masked further is
// sought again, since that too may have joined a template.
static struct match match_shape(const struct miner *miner, struct span shape, uint32_t owner,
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
        append_masked(bytes_span(name), phrase.words, match.places, &wider);
        masked = !span_equal(bytes_span(&wider), bytes_span(name));
        ARRAY_FREE(*name);
        *name = wider;
    }
    if (name->count > LONGEST_NAME || !has_room(miner, owner, phrase.trouble)) {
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
        append_masked(shape, phrase.words, (uint64_t)1 << i, &text);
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

static uint32_t template_found(const struct miner *miner, struct match match)
{
    return match.found == TEMPLATE_NONE ? TEMPLATE_NONE
                                        : miner->entries.items[match.found].template;
}

// The template of which a shape that joins none is an alias, or TEMPLATE_NONE.
static uint32_t match_alias(const struct miner *miner, const struct miner_query *query,
                            struct span name)
{
    if (span_equal(name, span_of(CATCH_ALL)) || !has_room_for_alias(miner))
        return TEMPLATE_NONE;
    uint32_t template = match_longer_value(miner, name, query->owner);
    return template == TEMPLATE_NONE ? match_older(miner, query) : template;
}

struct miner_answer miner_match(struct miner *miner, const struct miner_query *query)
{
    byte_array name = {0};
    struct match match = match_shape(miner, query->shape, query->owner, &name);
    uint32_t template = template_found(miner, match);
    if (template == TEMPLATE_NONE)
        template = match_alias(miner, query, bytes_span(&name));
    if (query->learn) {
        if (match.found == TEMPLATE_NONE)
            match.found = add_entry(miner, bytes_span(&name), template, query->owner);
        entry_vary(miner, match.found, match.places);
        template_of(miner, match.found)->current |=
            template_of(miner, match.found)->entry == match.found;
        template = template_found(miner, match);
    }
    ARRAY_FREE(name);
    return (struct miner_answer){template,
                                 match.found == TEMPLATE_NONE ? HOLDS_ONCE
                                 : match.crowded              ? HOLDS_FOR_NOW
                                                              : HOLDS_ALWAYS,
                                 query->owner, (uint32_t)miner->entries.count};
}

bool miner_answer_holds(const struct miner *miner, const struct miner_answer *answer,
                        uint32_t owner)
{
    return answer->holds == HOLDS_ALWAYS ||
           (answer->holds == HOLDS_FOR_NOW && answer->owner == owner &&
            answer->entries == miner->entries.count);
}

uint32_t miner_find(const struct miner *miner, struct span shape)
{
    byte_array name = {0};
    uint32_t number = template_found(miner, match_shape(miner, shape, 0, &name));
    ARRAY_FREE(name);
    return number;
}

uint32_t miner_learn(struct miner *miner, struct span shape)
{
    return miner_match(miner, &(struct miner_query){.shape = shape, .learn = true}).template;
}

uint32_t miner_size(const struct miner *miner)
{
    return (uint32_t)miner->templates.count;
}

struct span template_name(const struct miner *miner, uint32_t number)
{
    return vocab_text(miner->names, miner->templates.items[number].entry);
}

void template_text(const struct miner *miner, uint32_t number, byte_array *text)
{
    entry_text(miner, miner->templates.items[number].entry, text);
}

bool template_tells_of_trouble(const struct miner *miner, uint32_t number)
{
    return miner->templates.items[number].trouble;
}

uint64_t template_count(const struct miner *miner, uint32_t number)
{
    return miner->templates.items[number].count;
}

static void set_older_for(struct miner *miner, struct template *template, uint64_t events)
{
    miner->older += (uint32_t)((events > 0) - (template->older_for > 0));
    template->older_for = events;
}

void template_add_count(struct miner *miner, uint32_t number, uint64_t count)
{
    struct template *template = &miner->templates.items[number];
    template->count += count;
    if (template->older_for)
        set_older_for(miner, template, template->older_for - MIN(template->older_for, count));
}

// Adds what `from` knows of an entry, and of its template if it names one, to entry `number`.
static void add_history(struct miner *miner, uint32_t number, const struct miner *from,
                        uint32_t source)
{
    entry_vary(miner, number, from->entries.items[source].varied);
    const struct template *theirs = template_of(from, source);
    struct template *ours = template_of(miner, number);
    if (theirs->entry != source)
        return;
    ours->count += theirs->count;
    ours->current |= theirs->current;
    set_older_for(miner, ours, MAX(ours->older_for, theirs->older_for));
}

// Makes the miner again, of the `wanted` templates (all if NULL), less the aliases with `secret`.
static void rebuild(struct miner *miner, const bool *wanted, const struct secret *secret)
{
    struct miner *kept = miner_new_under(miner->rules);
    for (uint32_t at = 0; at < miner->entries.count; at++) {
        uint32_t template = miner->entries.items[at].template;
        struct span name = vocab_text(miner->names, at);
        bool alias = template_of(miner, at)->entry != at;
        if ((wanted && !wanted[template]) || (alias && secret && secret_in(secret, name)))
            continue;
        uint32_t target = alias ? miner_find(kept, template_name(miner, template)) : TEMPLATE_NONE;
        add_history(kept, add_entry(kept, name, target, miner->entries.items[at].owner), miner, at);
    }
    struct miner old = *miner;
    *miner = *kept;
    *kept = old;
    miner_free(kept);
}

void miner_keep(struct miner *miner, const bool *wanted)
{
    rebuild(miner, wanted, NULL);
}

void miner_forget(struct miner *miner, const struct secret *secret)
{
    if (miner->entries.count > miner_size(miner))
        rebuild(miner, NULL, secret);
}

void miner_merge(struct miner *into, const struct miner *from, uint32_t *to)
{
    byte_array name = {0};
    for (uint32_t at = 0; at < from->entries.count; at++) {
        const struct entry *entry = &from->entries.items[at];
        struct match match = match_shape(into, vocab_text(from->names, at), entry->owner, &name);
        bool alias = template_of(from, at)->entry != at;
        if (alias && (match.found != TEMPLATE_NONE || match.crowded || !has_room_for_alias(into)))
            continue;
        if (match.found == TEMPLATE_NONE)
            match.found = add_entry(into, bytes_span(&name),
                                    alias ? to[entry->template] : TEMPLATE_NONE, entry->owner);
        to[entry->template] = template_found(into, match);
        entry_vary(into, match.found, match.places);
        add_history(into, match.found, from, at);
    }
    ARRAY_FREE(name);
}

size_t miner_bytes(const struct miner *miner)
{
    return sizeof *miner + vocab_bytes(miner->names) + vocab_bytes(miner->family_keys) +
           vocab_bytes(miner->owner_keys) + ARRAY_BYTES(miner->owned) +
           ARRAY_BYTES(miner->entries) + ARRAY_BYTES(miner->templates) +
           ARRAY_BYTES(miner->families) + ARRAY_BYTES(miner->words);
}

void miner_save(const struct miner *miner, struct writer *writer)
{
    write_section(writer, "miner", 2);
    write_uint(writer, miner->rules);
    write_uint(writer, miner->entries.count);
    for (uint32_t at = 0; at < miner->entries.count; at++) {
        const struct template *template = template_of(miner, at);
        bool alias = template->entry != at;
        write_span(writer, vocab_text(miner->names, at));
        write_uint(writer, alias ? 0 : template->count);
        write_uint(writer, miner->entries.items[at].varied);
        write_uint(writer, alias ? miner->entries.items[at].template + 1 : 0);
        write_uint(writer, alias ? 0 : template->older_for);
        write_uint(writer, !alias && template->current);
        write_uint(writer, miner->entries.items[at].owner);
    }
}

static void load_entry(struct miner *miner, struct reader *reader, unsigned version, bool older)
{
    struct span name = read_span(reader);
    uint64_t count = read_uint(reader), varied = read_uint(reader);
    uint32_t target_plus_one = version > 1 ? read_below(reader, miner_size(miner) + 1) : 0;
    uint64_t older_for = version > 1 ? read_uint(reader) : 0;
    bool current = version > 1 && read_bool(reader);
    uint32_t owner = version > 1 ? read_below(reader, 1ull << 32) : 0;
    if (!reader_require(reader, name.size && name.size <= LONGEST_NAME &&
                                    (target_plus_one || miner_size(miner) < MOST_TEMPLATES)))
        return;
    uint32_t number =
        add_entry(miner, name, target_plus_one ? target_plus_one - 1 : TEMPLATE_NONE, owner);
    entry_vary(miner, number, varied);
    if (target_plus_one)
        return;
    struct template *template = template_of(miner, number);
    template->count += count;
    template->current = current && !older;
    set_older_for(miner, template, older ? MAX(count, 1) : older_for);
}

void miner_load(struct miner *miner, struct reader *reader)
{
    unsigned version = read_section(reader, "miner", 2);
    bool older = version == 1 || read_uint(reader) != miner->rules;
    for (uint32_t left = read_below(reader, MOST_ENTRIES + 1); left && !reader->failed; left--)
        load_entry(miner, reader, version, older);
}
