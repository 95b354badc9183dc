// The kinds of event in a log. A template is named for good by the first shape that made it, and a
// shape belongs to the oldest template that it joins, so no later line can ever move it.
//
// Templates that were stored under other rules are *older*. A shape that joins no template is
// compared with those by its event's words, and becomes an alias of the one that fits. A template
// is older until it has had as many events again as it had before the change.
#pragma once

#include "common/base/archive.h"
#include "common/base/secret.h"
#include "common/logs/miner_query.h"

struct miner;

// Its rules are today's.
struct miner *miner_new(void);
// `rules` is a fingerprint of the rules that make its shapes.
struct miner *miner_new_under(uint64_t rules);
void miner_free(struct miner *miner);

struct miner_answer {
    uint32_t template; // its number, which holds until `miner_keep`; or TEMPLATE_NONE
    // Which other events of this shape get the same: none, those of this owner while the miner has
    // so many entries, or all.
    enum { HOLDS_ONCE, HOLDS_FOR_NOW, HOLDS_ALWAYS } holds;
    uint32_t owner, entries;
};

struct miner_answer miner_match(struct miner *miner, const struct miner_query *query);
bool miner_answer_holds(const struct miner *miner, const struct miner_answer *answer,
                        uint32_t owner);
// The same for a shape or name alone, which is not compared with older templates.
uint32_t miner_find(const struct miner *miner, struct span shape);
uint32_t miner_learn(struct miner *miner, struct span shape);
// Numbers run from 0 to under this.
uint32_t miner_size(const struct miner *miner);

// Valid until the next change.
struct span template_name(const struct miner *miner, uint32_t number);
// Appends the name, with "<*>" for the words that have varied since.
void template_text(const struct miner *miner, uint32_t number, byte_array *text);
bool template_tells_of_trouble(const struct miner *miner, uint32_t number);
// How many events it has had.
uint64_t template_count(const struct miner *miner, uint32_t number);
void template_add_count(struct miner *miner, uint32_t number, uint64_t count);

// Drops the templates that are not `wanted`, which has an entry for each. The rest keep their
// order.
void miner_keep(struct miner *miner, const bool *wanted);
// Drops the aliases that hold the secret.
void miner_forget(struct miner *miner, const struct secret *secret);
// Fills `to` with the template that took in each of those of `from`.
void miner_merge(struct miner *into, const struct miner *from, uint32_t *to);

size_t miner_bytes(const struct miner *miner);
void miner_save(const struct miner *miner, struct writer *writer);
// Into a new miner.
void miner_load(struct miner *miner, struct reader *reader);
