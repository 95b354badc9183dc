#include "common/base/vocab.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct entry {
    uint64_t offset : 40, size : 23, used : 1;
};

// Nearly all words are short enough to be their own key, and are found without reading their
// text. The key of a longer one is its hash.
enum { MAX_KEYED_BYTES = 11, HASHED = 0xff };

struct key {
    uint64_t head;
    uint32_t tail; // the lowest byte is the size, or HASHED
};

// A zeroed slot is empty.
struct slot {
    uint64_t head;
    uint32_t tail, id_plus_one;
};

// Open addressing with linear probing, at most half full.
struct table {
    struct slot *slots;
    unsigned bits;
};

enum { FIRST_BITS = 3, MOVES_PER_INSERTION = 16, CHUNK = 64 };

struct vocab {
    // A new table takes over a little with each insertion, and so without a pause. Until then,
    // what it lacks may be in the `unmoved` first slots of the old one.
    struct table table, old;
    size_t unmoved;
    uint64_t seed;
    ARRAY(struct entry) entries;
    byte_array text;
    size_t wiped_bytes;
    id_array unused;
    uint32_t single_plus_one[256]; // one-byte strings skip the table
};

static size_t table_size(struct table table)
{
    return table.slots ? (size_t)1 << table.bits : 0;
}

static struct table table_new(unsigned bits)
{
    return (struct table){mem_new((size_t)1 << bits, sizeof(struct slot)), bits};
}

static struct slot *slots_copy(struct table table)
{
    return table.slots ? mem_copy(table.slots, table_size(table), sizeof *table.slots) : NULL;
}

struct vocab *vocab_new(void)
{
    struct vocab *vocab = NEW(struct vocab);
    vocab->table = table_new(FIRST_BITS);
    // Address randomisation keeps collisions unpredictable. No result depends on the seed.
    vocab->seed = XXH3_64bits(&vocab, sizeof vocab);
    return vocab;
}

struct vocab *vocab_copy(const struct vocab *vocab)
{
    struct vocab *copy = NEW(struct vocab);
    copy->table = (struct table){slots_copy(vocab->table), vocab->table.bits};
    copy->old = (struct table){slots_copy(vocab->old), vocab->old.bits};
    copy->unmoved = vocab->unmoved;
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
    free(vocab->table.slots);
    free(vocab->old.slots);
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

static inline uint64_t pair_at(const char *data, size_t at)
{
    uint16_t pair;
    memcpy(&pair, data + at, sizeof pair);
    return pair;
}

static __attribute__((noinline)) struct key hashed_key(const struct vocab *vocab, struct span text)
{
    return (struct key){XXH3_64bits_withSeed(text.data, text.size, vocab->seed), HASHED};
}

// Pieces that overlap as needed cover 2 to 11 bytes without a branch on the size.
static inline struct key key_of(const struct vocab *vocab, struct span text)
{
    size_t last = text.size - 2;
    if (last > MAX_KEYED_BYTES - 2)
        return hashed_key(vocab, text);
    uint64_t head = pair_at(text.data, 0) | pair_at(text.data, MIN(last, 2)) << 16 |
                    pair_at(text.data, MIN(last, 4)) << 32 | pair_at(text.data, MIN(last, 6)) << 48;
    uint64_t ninth = (uint8_t)text.data[MIN(last, 8)];
    return (struct key){head, (uint32_t)(pair_at(text.data, last) << 16 | ninth << 8 | text.size)};
}

static inline struct slot *slot_at(struct table table, size_t at)
{
    return &table.slots[at & (((size_t)1 << table.bits) - 1)];
}

static inline size_t home_of(const struct vocab *vocab, struct table table, struct key key)
{
    uint64_t hash = (key.head ^ vocab->seed) * 0x9e3779b97f4a7c15;
    return (size_t)((hash ^ hash >> 32 ^ key.tail) * 0xbf58476d1ce4e5b9 >> (64 - table.bits));
}

static inline bool slot_has_key(const struct slot *slot, struct key key)
{
    return !((slot->head ^ key.head) | (slot->tail ^ key.tail));
}

// The slot that holds `text`, or the empty one where it belongs.
static inline struct slot *slot_of(const struct vocab *vocab, struct table table, struct span text,
                                   struct key key)
{
    for (size_t at = home_of(vocab, table, key);; at++) {
        struct slot *slot = slot_at(table, at);
        if (!slot->id_plus_one ||
            (slot_has_key(slot, key) &&
             (key.tail != HASHED || span_equal(entry_text(vocab, slot->id_plus_one - 1), text))))
            return slot;
    }
}

static inline symbol_id find_single(const struct vocab *vocab, struct span text)
{
    return vocab->single_plus_one[(uint8_t)text.data[0]] - 1;
}

static symbol_id find_keyed(const struct vocab *vocab, struct span text, struct key key)
{
    uint32_t id_plus_one = slot_of(vocab, vocab->table, text, key)->id_plus_one;
    if (!id_plus_one && vocab->old.slots)
        id_plus_one = slot_of(vocab, vocab->old, text, key)->id_plus_one;
    return id_plus_one - 1;
}

symbol_id vocab_find(const struct vocab *vocab, struct span text)
{
    return text.size == 1 ? find_single(vocab, text) : find_keyed(vocab, text, key_of(vocab, text));
}

// Earlier strings tend to be the more frequent, and so get the slots with the shortest probes.
static void place(struct vocab *vocab, struct slot slot)
{
    size_t at = home_of(vocab, vocab->table, (struct key){slot.head, slot.tail});
    for (; slot_at(vocab->table, at)->id_plus_one; at++) {
        struct slot resident = *slot_at(vocab->table, at);
        if (resident.id_plus_one > slot.id_plus_one) {
            *slot_at(vocab->table, at) = slot;
            slot = resident;
        }
    }
    *slot_at(vocab->table, at) = slot;
}

static void move_old_slots(struct vocab *vocab, size_t most)
{
    for (most = MIN(most, vocab->unmoved); most; most--)
        if (vocab->old.slots[--vocab->unmoved].id_plus_one)
            place(vocab, vocab->old.slots[vocab->unmoved]);
    if (vocab->old.slots && !vocab->unmoved) {
        free(vocab->old.slots);
        vocab->old.slots = NULL;
    }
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
    while (vocab->entries.count > table_size(vocab->table) / 2) {
        move_old_slots(vocab, SIZE_MAX);
        vocab->old = vocab->table;
        vocab->unmoved = table_size(vocab->old);
        vocab->table = table_new(vocab->old.bits + 1);
    }
    move_old_slots(vocab, MOVES_PER_INSERTION);
    struct key key = key_of(vocab, text);
    place(vocab, (struct slot){key.head, key.tail, id + 1});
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

// Each loop does one predictable thing, and the slots are fetched ahead. Takes at most CHUNK.
static void find_batch(const struct vocab *vocab, const struct span *texts, size_t count,
                       symbol_id *ids)
{
    uint32_t longer[CHUNK], keyed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *first = texts[i].size ? texts[i].data : "";
        ids[i] = texts[i].data ? find_single(vocab, (struct span){first, 1}) : SYMBOL_END;
        longer[keyed] = i;
        keyed += (texts[i].size != 1) & (texts[i].data != NULL);
    }
    struct key keys[CHUNK];
    const struct slot *homes[CHUNK];
    for (uint32_t i = 0; i < keyed; i++) {
        keys[i] = key_of(vocab, texts[longer[i]]);
        homes[i] = &vocab->table.slots[home_of(vocab, vocab->table, keys[i])];
        __builtin_prefetch(homes[i]);
    }
    for (uint32_t i = 0; i < keyed; i++)
        ids[longer[i]] = slot_has_key(homes[i], keys[i]) && keys[i].tail != HASHED
                             ? homes[i]->id_plus_one - 1
                             : find_keyed(vocab, texts[longer[i]], keys[i]);
}

void vocab_number(struct vocab *vocab, const struct span *texts, size_t count, bool add,
                  symbol_id *ids)
{
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t end = MIN(first + CHUNK, count);
        find_batch(vocab, texts + first, end - first, ids + first);
        for (size_t i = first; add && i < end; i++)
            if (ids[i] == SYMBOL_UNKNOWN)
                ids[i] = vocab_add(vocab, texts[i]);
    }
}

// Empties the slot of `text`, and places again those after it that may have probed past it.
static void vacate(struct vocab *vocab, struct span text)
{
    move_old_slots(vocab, SIZE_MAX);
    struct slot *slot = slot_of(vocab, vocab->table, text, key_of(vocab, text));
    *slot = (struct slot){0};
    for (size_t at = (size_t)(slot - vocab->table.slots) + 1;; at++) {
        struct slot moved = *slot_at(vocab->table, at);
        if (!moved.id_plus_one)
            return;
        *slot_at(vocab->table, at) = (struct slot){0};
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
        vacate(vocab, text);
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
    return sizeof *vocab +
           (table_size(vocab->table) + table_size(vocab->old)) * sizeof(struct slot) +
           ARRAY_BYTES(vocab->entries) + ARRAY_BYTES(vocab->text) + ARRAY_BYTES(vocab->unused);
}

static size_t array_growth(size_t needed, size_t capacity)
{
    return needed > capacity ? needed + needed / 2 + 4 - capacity : 0;
}

size_t vocab_growth(const struct vocab *vocab, size_t strings, size_t text_bytes)
{
    size_t entries = vocab->entries.count + strings, slots = table_size(vocab->table);
    while (entries > slots / 2)
        slots *= 2;
    size_t new_slots =
        slots > table_size(vocab->table) ? slots + slots / 2 - table_size(vocab->table) : 0;
    return new_slots * sizeof(struct slot) +
           array_growth(entries, vocab->entries.capacity) * sizeof(struct entry) +
           array_growth(vocab->text.count + text_bytes + 1, vocab->text.capacity);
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
