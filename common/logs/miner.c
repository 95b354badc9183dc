#include "common/logs/miner.h"

#include "common/logs/miner_matching.h"

// A template that never comes again must not go on taking in new lines. So none is older after four
// times the events that came before the change, and this many more.
enum { LEAST_OLDER_EVENTS = 100000 };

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

static uint32_t template_found(const struct miner *miner, struct match match)
{
    return match.found == TEMPLATE_NONE ? TEMPLATE_NONE
                                        : miner->entries.items[match.found].template;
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
            match.found = entry_add(miner, bytes_span(&name), template, query->owner);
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

static void set_older_for(struct miner *miner, struct template_state *template, uint64_t events)
{
    miner->older += (uint32_t)((events > 0) - (template->older_for > 0));
    template->older_for = events;
}

void template_add_count(struct miner *miner, uint32_t number, uint64_t count)
{
    struct template_state *template = &miner->templates.items[number];
    template->count += count;
    if (template->older_for)
        set_older_for(miner, template, template->older_for - MIN(template->older_for, count));
    miner->older_for -= MIN(miner->older_for, count);
    for (size_t i = 0; miner->older && !miner->older_for && i < miner->templates.count; i++)
        set_older_for(miner, &miner->templates.items[i], 0);
}

// Adds what `from` knows of an entry, and of its template if it names one, to entry `number`.
static void add_history(struct miner *miner, uint32_t number, const struct miner *from,
                        uint32_t source)
{
    entry_vary(miner, number, from->entries.items[source].varied);
    const struct template_state *theirs = template_of(from, source);
    struct template_state *ours = template_of(miner, number);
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
    kept->older_for = miner->older_for;
    for (uint32_t at = 0; at < miner->entries.count; at++) {
        uint32_t template = miner->entries.items[at].template;
        struct span name = vocab_text(miner->names, at);
        bool alias = template_of(miner, at)->entry != at;
        if ((wanted && !wanted[template]) || (alias && secret && secret_in(secret, name)))
            continue;
        uint32_t target = alias ? miner_find(kept, template_name(miner, template)) : TEMPLATE_NONE;
        add_history(kept, entry_add(kept, name, target, miner->entries.items[at].owner), miner, at);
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
    into->older_for = MAX(into->older_for, from->older_for);
    byte_array name = {0};
    for (uint32_t at = 0; at < from->entries.count; at++) {
        const struct entry *entry = &from->entries.items[at];
        struct match match = match_shape(into, vocab_text(from->names, at), entry->owner, &name);
        bool alias = template_of(from, at)->entry != at;
        if (alias &&
            (match.found != TEMPLATE_NONE || match.crowded || !miner_has_room_for_alias(into)))
            continue;
        if (match.found == TEMPLATE_NONE)
            match.found = entry_add(into, bytes_span(&name),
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
    write_uint(writer, miner->older_for);
    write_uint(writer, miner->entries.count);
    for (uint32_t at = 0; at < miner->entries.count; at++) {
        const struct template_state *template = template_of(miner, at);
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
        entry_add(miner, name, target_plus_one ? target_plus_one - 1 : TEMPLATE_NONE, owner);
    entry_vary(miner, number, varied);
    if (target_plus_one)
        return;
    struct template_state *template = template_of(miner, number);
    template->count += count;
    template->current = current && !older;
    set_older_for(miner, template, older ? MAX(count, 1) : older_for);
}

void miner_load(struct miner *miner, struct reader *reader)
{
    unsigned version = read_section(reader, "miner", 2);
    bool older = version == 1 || read_uint(reader) != miner->rules;
    miner->older_for = version > 1 ? read_uint(reader) : 0;
    for (uint32_t left = read_below(reader, MOST_ENTRIES + 1); left && !reader->failed; left--)
        load_entry(miner, reader, version, older);
    if (!older)
        return;
    miner->older_for = LEAST_OLDER_EVENTS;
    ARRAY_EACH (template, miner->templates)
        miner->older_for += 4 * template->count;
}
