// The inside of a miner: the names of its templates and their aliases, in families that may join.
#pragma once

#include "common/base/vocab.h"
#include "common/logs/mask.h"
#include "common/logs/miner_query.h"
#include "common/logs/phrase.h"

enum { LONGEST_NAME = 2 * MOST_SHAPE_BYTES, MOST_ENTRIES = 2 * MOST_TEMPLATES };

// A template's name, or an alias.
struct entry {
    uint32_t template, owner;
    uint32_t first_word, word_count;
    uint32_t next;      // the next younger in its family
    uint64_t varied;    // a bit for each word
    uint64_t word_bits; // of its text
};

struct template_state {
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
    ARRAY(struct template_state) templates;
    ARRAY(struct family) families;
    ARRAY(struct word) words;
    uint32_t older;     // how many templates are
    uint64_t older_for; // how many more events may come, in all, before none is
};

static inline struct template_state *template_of(const struct miner *miner, uint32_t entry)
{
    return &miner->templates.items[miner->entries.items[entry].template];
}

// NULL if there is none with this key, which is a phrase's `family` or comes from
// `family_key_of_owner`.
const struct family *family_find(const struct miner *miner, uint64_t key);
// Once a family is full, each program has one more of its own, so that the free text of one does
// not have the lines of another masked.
uint64_t family_key_of_owner(const struct phrase *phrase, uint32_t owner);
bool family_is_full_of_others(const struct family *family, uint32_t owner);
bool miner_has_room(const struct miner *miner, uint32_t owner, bool trouble);
bool miner_has_room_for_alias(const struct miner *miner);

// Finds or adds exactly this name: as an alias of `template`, or else as a new template's.
uint32_t entry_add(struct miner *miner, struct span name, uint32_t template, uint32_t owner);
// Appends the name, with the words that have varied masked.
void entry_text(const struct miner *miner, uint32_t number, byte_array *text);
void entry_vary(struct miner *miner, uint32_t number, uint64_t places);
// Masks the words in these places. Punctuation stays, so that brackets still match.
void shape_append_masked(struct span shape, const struct word *words, uint64_t places,
                         byte_array *text);
