#include "common/logs/miner_entries.h"

#include "common/logs/older.h"

static struct span key_of(const uint64_t *key)
{
    return (struct span){(const char *)key, sizeof *key};
}

uint64_t family_key_of_owner(const struct phrase *phrase, uint32_t owner)
{
    return phrase->family ^ ((uint64_t)owner << 32 | 1u << 31);
}

bool family_is_full_of_others(const struct family *family, uint32_t owner)
{
    return family->size == MOST_IN_FAMILY && (family->shared || family->owner != owner);
}

const struct family *family_find(const struct miner *miner, uint64_t key)
{
    symbol_id index = vocab_find(miner->family_keys, key_of(&key));
    return index == SYMBOL_UNKNOWN ? NULL : &miner->families.items[index];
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

bool miner_has_room(const struct miner *miner, uint32_t owner, bool trouble)
{
    symbol_id index = vocab_find(miner->owner_keys, key_of(&(uint64_t){owner_key(owner, trouble)}));
    uint32_t owned = index == SYMBOL_UNKNOWN ? 0 : miner->owned.items[index];
    return owned < (MOST_TEMPLATES - (uint32_t)miner->templates.count) / 2;
}

bool miner_has_room_for_alias(const struct miner *miner)
{
    return miner->entries.count - (uint32_t)miner->templates.count < MOST_ENTRIES - MOST_TEMPLATES;
}

static void join_family(struct miner *miner, const struct phrase *phrase, uint32_t number)
{
    struct family *family = family_for(miner, phrase->family);
    uint32_t owner = miner->entries.items[number].owner;
    if (family_is_full_of_others(family, owner))
        family = family_for(miner, family_key_of_owner(phrase, owner));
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

uint32_t entry_add(struct miner *miner, struct span name, uint32_t template, uint32_t owner)
{
    uint32_t number = vocab_add(miner->names, name);
    if (number < miner->entries.count)
        return number;
    struct phrase phrase;
    phrase_parse(&phrase, name);
    if (template == TEMPLATE_NONE) {
        template = (uint32_t)miner->templates.count;
        size_t index =
            vocab_add(miner->owner_keys, key_of(&(uint64_t){owner_key(owner, phrase.trouble)}));
        ARRAY_EXTEND(miner->owned, index + 1);
        miner->owned.items[index]++;
        ARRAY_PUSH(miner->templates,
                   (struct template_state){.entry = number, .trouble = phrase.trouble});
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

void shape_append_masked(struct span shape, const struct word *words, uint64_t places,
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

void entry_text(const struct miner *miner, uint32_t number, byte_array *text)
{
    const struct entry *entry = &miner->entries.items[number];
    shape_append_masked(vocab_text(miner->names, number), miner->words.items + entry->first_word,
                        entry->varied, text);
}

void entry_vary(struct miner *miner, uint32_t number, uint64_t places)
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
