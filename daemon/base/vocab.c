#include "vocab.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct entry {
    uint64_t offset : 40, size : 23, used : 1;
};

// Open addressing with linear probing. A zeroed slot is empty.
struct slot {
    uint32_t hash, id_plus_one;
};

struct vocab {
    struct slot *slots;
    uint32_t mask;
    uint64_t seed;
    ARRAY(struct entry) entries;
    byte_array text;
    size_t wiped_bytes;
    id_array unused;
    uint32_t single_plus_one[256]; // one-byte strings skip the hash
};

struct vocab *vocab_new(void)
{
    struct vocab *vocab = NEW(struct vocab);
    vocab->mask = 15;
    vocab->slots = mem_new(vocab->mask + 1, sizeof *vocab->slots);
    // Address randomisation keeps collisions unpredictable. No result depends on the seed.
    vocab->seed = (uintptr_t)vocab;
    return vocab;
}

struct vocab *vocab_copy(const struct vocab *vocab)
{
    struct vocab *copy = NEW(struct vocab);
    copy->slots = mem_copy(vocab->slots, (size_t)vocab->mask + 1, sizeof *vocab->slots);
    copy->mask = vocab->mask;
    copy->seed = vocab->seed;
    copy->wiped_bytes = vocab->wiped_bytes;
    ARRAY_APPEND(copy->entries, vocab->entries.items, vocab->entries.count);
    ARRAY_APPEND(copy->text, vocab->text.items, vocab->text.count);
    ARRAY_APPEND(copy->unused, vocab->unused.items, vocab->unused.count);
    memcpy(copy->single_plus_one, vocab->single_plus_one, sizeof copy->single_plus_one);
    return copy;
}

void vocab_free(struct vocab *vocab)
{
    if (!vocab)
        return;
    free(vocab->slots);
    ARRAY_FREE(vocab->entries);
    ARRAY_FREE(vocab->text);
    ARRAY_FREE(vocab->unused);
    free(vocab);
}

bool vocab_has(const struct vocab *vocab, symbol_id id)
{
    return id < vocab->entries.count && vocab->entries.items[id].used;
}

static struct span entry_text(const struct vocab *vocab, symbol_id id)
{
    struct entry entry = vocab->entries.items[id];
    return (struct span){vocab->text.items + entry.offset, entry.size};
}

struct span vocab_text(const struct vocab *vocab, symbol_id id)
{
    return vocab_has(vocab, id) ? entry_text(vocab, id) : span_of("");
}

static uint32_t hash_of(const struct vocab *vocab, struct span text)
{
    return (uint32_t)XXH3_64bits_withSeed(text.data, text.size, vocab->seed);
}

// The slot that holds `text`, or the empty one where it belongs.
static inline struct slot *slot_of(const struct vocab *vocab, struct span text, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        struct slot *slot = &vocab->slots[at & vocab->mask];
        if (!slot->id_plus_one ||
            (slot->hash == hash && span_equal(entry_text(vocab, slot->id_plus_one - 1), text)))
            return slot;
    }
}

symbol_id vocab_find(const struct vocab *vocab, struct span text)
{
    if (text.size == 1)
        return vocab->single_plus_one[(uint8_t)text.data[0]] - 1;
    return slot_of(vocab, text, hash_of(vocab, text))->id_plus_one - 1;
}

static void place(struct vocab *vocab, struct slot slot)
{
    uint32_t at = slot.hash;
    while (vocab->slots[at & vocab->mask].id_plus_one)
        at++;
    vocab->slots[at & vocab->mask] = slot;
}

static void double_slots(struct vocab *vocab)
{
    struct slot *old = vocab->slots;
    size_t count = (size_t)vocab->mask + 1;
    vocab->slots = mem_new(2 * count, sizeof *old);
    vocab->mask = vocab->mask * 2 + 1;
    for (size_t i = 0; i < count; i++)
        if (old[i].id_plus_one)
            place(vocab, old[i]);
    free(old);
}

static void insert(struct vocab *vocab, symbol_id id, struct span text)
{
    ARRAY_EXTEND(vocab->entries, (size_t)id + 1);
    vocab->entries.items[id] =
        (struct entry){vocab->text.count & 0xffffffffff, text.size & 0x7fffff, true};
    bytes_append(&vocab->text, text);
    if (text.size == 1) {
        vocab->single_plus_one[(uint8_t)text.data[0]] = id + 1;
        return;
    }
    while (vocab->entries.count > vocab->mask / 2)
        double_slots(vocab);
    place(vocab, (struct slot){hash_of(vocab, text), id + 1});
}

symbol_id vocab_add(struct vocab *vocab, struct span text)
{
    symbol_id id = vocab_find(vocab, text);
    if (id != SYMBOL_UNKNOWN)
        return id;
    id = vocab->unused.count ? vocab->unused.items[--vocab->unused.count] : vocab_limit(vocab);
    insert(vocab, id, text);
    return id;
}

// Empties a slot, and places again those after it that may have probed past it.
static void vacate(struct vocab *vocab, struct slot *slot)
{
    *slot = (struct slot){0};
    for (size_t at = (size_t)(slot - vocab->slots) + 1;; at++) {
        struct slot moved = vocab->slots[at & vocab->mask];
        if (!moved.id_plus_one)
            return;
        vocab->slots[at & vocab->mask] = (struct slot){0};
        place(vocab, moved);
    }
}

static void compact_text(struct vocab *vocab)
{
    byte_array kept = {0};
    ARRAY_RESERVE(kept, vocab->text.count - vocab->wiped_bytes);
    for (symbol_id id = 0; id < vocab_limit(vocab); id++) {
        struct span text = vocab_text(vocab, id);
        vocab->entries.items[id].offset = kept.count & 0xffffffffff;
        bytes_append(&kept, text);
    }
    ARRAY_FREE(vocab->text);
    vocab->text = kept;
    vocab->wiped_bytes = 0;
}

void vocab_remove(struct vocab *vocab, symbol_id id)
{
    if (!vocab_has(vocab, id))
        return;
    struct span text = entry_text(vocab, id);
    if (text.size == 1)
        vocab->single_plus_one[(uint8_t)text.data[0]] = 0;
    else
        vacate(vocab, slot_of(vocab, text, hash_of(vocab, text)));
    explicit_bzero(vocab->text.items + vocab->entries.items[id].offset, text.size);
    vocab->entries.items[id] = (struct entry){0};
    ARRAY_PUSH(vocab->unused, id);
    vocab->wiped_bytes += text.size;
    if (vocab->wiped_bytes > vocab->text.count / 2 + vocab->entries.count)
        compact_text(vocab);
}

uint32_t vocab_count(const struct vocab *vocab)
{
    return (uint32_t)(vocab->entries.count - vocab->unused.count);
}

uint32_t vocab_limit(const struct vocab *vocab)
{
    return (uint32_t)vocab->entries.count;
}

size_t vocab_bytes(const struct vocab *vocab)
{
    return sizeof *vocab + ((size_t)vocab->mask + 1) * sizeof *vocab->slots +
           ARRAY_BYTES(vocab->entries) + ARRAY_BYTES(vocab->text) + ARRAY_BYTES(vocab->unused);
}

// The unused numbers keep their order, so that a loaded vocabulary gives out the same ones.
void vocab_save(const struct vocab *vocab, struct writer *writer)
{
    write_uint(writer, vocab_limit(vocab));
    write_uint(writer, vocab->unused.count);
    ARRAY_EACH (id, vocab->unused)
        write_uint(writer, *id);
    for (symbol_id id = 0; id < vocab_limit(vocab); id++)
        if (vocab_has(vocab, id))
            write_span(writer, entry_text(vocab, id));
}

struct vocab *vocab_load(struct reader *reader)
{
    struct vocab *vocab = vocab_new();
    size_t limit = read_count(reader, 1);
    bool *unused = mem_new(limit, sizeof *unused);
    ARRAY_EXTEND(vocab->entries, limit);
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--) {
        symbol_id id = read_below(reader, limit);
        if (!reader->failed && reader_require(reader, !unused[id])) {
            unused[id] = true;
            ARRAY_PUSH(vocab->unused, id);
        }
    }
    for (symbol_id id = 0; id < limit && !reader->failed; id++) {
        if (unused[id])
            continue;
        struct span text = read_span(reader);
        if (reader_require(reader,
                           text.size < 1 << 23 && vocab_find(vocab, text) == SYMBOL_UNKNOWN))
            insert(vocab, id, text);
    }
    free(unused);
    return vocab;
}
