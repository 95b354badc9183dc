#include "daemon/math/counts/spelling/prefixes.h"

// A symbol's node holds its leaf, and the fork that its insertion made. Either is named by twice
// the symbol, plus one for the leaf. A place is twice the symbol of a fork, plus the side.
struct prefix_node {
    uint32_t child[2], weight[2];
    uint32_t bit;      // the first in which the two sides differ
    uint32_t place[2]; // of the fork and of the leaf
};

#define ROOT_PLACE UINT32_MAX

// Text is read as 16-bit letters that mark its bytes as present, so that no text begins another.
enum { LETTER_BITS = 16, PRESENT = 0x100 };

static unsigned letter_at(struct span text, size_t at)
{
    return at < text.size ? PRESENT | (uint8_t)text.data[at] : 0;
}

static unsigned bit_at(struct span text, uint32_t bit)
{
    return letter_at(text, bit / LETTER_BITS) >> (LETTER_BITS - 1 - bit % LETTER_BITS) & 1;
}

static uint32_t first_difference(struct span a, struct span b)
{
    uint32_t at = 0;
    while (at < a.size && letter_at(a, at) == letter_at(b, at))
        at++;
    unsigned difference = (letter_at(a, at) ^ letter_at(b, at)) << LETTER_BITS;
    return at * LETTER_BITS + (difference ? (uint32_t)__builtin_clz(difference) : 0);
}

static uint32_t head_of(struct span text)
{
    uint32_t head = 0;
    for (size_t at = 0; at < MIN(text.size, sizeof head); at++)
        head |= (uint32_t)(uint8_t)text.data[at] << 8 * at;
    return head;
}

static bool is_leaf(uint32_t name)
{
    return name & 1;
}

static struct prefix_node *node_of(const struct prefixes *prefixes, uint32_t name)
{
    return &prefixes->nodes.items[name / 2];
}

static uint32_t *place_of(const struct prefixes *prefixes, uint32_t name)
{
    return &node_of(prefixes, name)->place[name & 1];
}

static uint32_t *weight_at(struct prefixes *prefixes, uint32_t place)
{
    return place == ROOT_PLACE ? &prefixes->root_weight
                               : &node_of(prefixes, place)->weight[place & 1];
}

static void put(struct prefixes *prefixes, uint32_t name, uint32_t place)
{
    *place_of(prefixes, name) = place;
    if (place == ROOT_PLACE)
        prefixes->root = name;
    else
        node_of(prefixes, place)->child[place & 1] = name;
}

static uint32_t fork_above(uint32_t place)
{
    return place & ~1U;
}

// Follows the bits of `text` that come before `bits`.
static uint32_t descend(const struct prefixes *prefixes, struct span text, size_t bits)
{
    uint32_t name = prefixes->root;
    while (!is_leaf(name) && node_of(prefixes, name)->bit < bits) {
        const struct prefix_node *fork = node_of(prefixes, name);
        name = fork->child[bit_at(text, fork->bit)];
    }
    return name;
}

static void insert(struct prefixes *prefixes, symbol_id id)
{
    struct span text = vocab_text(prefixes->vocab, id);
    ARRAY_EXTEND(prefixes->nodes, (size_t)id + 1);
    ARRAY_EXTEND(prefixes->heads, (size_t)id + 1);
    prefixes->heads.items[id] = head_of(text);
    if (!prefixes->root_weight) {
        put(prefixes, 2 * id + 1, ROOT_PLACE);
        return;
    }
    uint32_t other = descend(prefixes, text, SIZE_MAX), place = *place_of(prefixes, other);
    uint32_t bit = first_difference(text, vocab_text(prefixes->vocab, other / 2));
    while (place != ROOT_PLACE && node_of(prefixes, fork_above(place))->bit > bit) {
        other = fork_above(place);
        place = *place_of(prefixes, other);
    }
    unsigned side = bit_at(text, bit);
    prefixes->nodes.items[id].bit = bit;
    prefixes->nodes.items[id].weight[!side] = *weight_at(prefixes, place);
    put(prefixes, 2 * id, place);
    put(prefixes, 2 * id + 1, 2 * id + side);
    put(prefixes, other, 2 * id + !side);
}

void prefixes_raise(struct prefixes *prefixes, symbol_id id, uint64_t weight)
{
    uint32_t capped = (uint32_t)MIN(weight, UINT32_MAX);
    for (uint32_t place = *place_of(prefixes, 2 * id + 1); *weight_at(prefixes, place) < capped;) {
        *weight_at(prefixes, place) = capped;
        if (place != ROOT_PLACE)
            place = *place_of(prefixes, fork_above(place));
    }
}

// Descends for all the symbols in step, so that the cache misses of a large tree overlap.
static void fetch_paths(const struct prefixes *prefixes, const symbol_id *ids, size_t count)
{
    struct span texts[PREFIXES_CHUNK];
    uint32_t names[PREFIXES_CHUNK];
    for (size_t i = 0; i < count; i++) {
        texts[i] = vocab_text(prefixes->vocab, ids[i]);
        names[i] = prefixes->root;
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < count; i++) {
            const struct prefix_node *fork = node_of(prefixes, names[i]);
            uint32_t child = fork->child[bit_at(texts[i], fork->bit)];
            moved |= !is_leaf(names[i]);
            names[i] = is_leaf(names[i]) ? names[i] : child;
            __builtin_prefetch(node_of(prefixes, names[i]));
        }
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(vocab_text(prefixes->vocab, names[i] / 2).data);
}

void prefixes_add(struct prefixes *prefixes, const symbol_id *ids, size_t count)
{
    if (prefixes->root_weight && count > 1)
        fetch_paths(prefixes, ids, count);
    for (size_t i = 0; i < count; i++) {
        insert(prefixes, ids[i]);
        prefixes_raise(prefixes, ids[i], 1);
    }
}

void prefixes_clear(struct prefixes *prefixes)
{
    ARRAY_FREE(prefixes->nodes);
    ARRAY_FREE(prefixes->heads);
    prefixes->root_weight = 0;
}

size_t prefixes_bytes(const struct prefixes *prefixes)
{
    return ARRAY_BYTES(prefixes->nodes) + ARRAY_BYTES(prefixes->heads);
}

size_t prefixes_growth(const struct prefixes *prefixes, size_t symbols)
{
    size_t needed = prefixes->vocab ? vocab_limit(prefixes->vocab) + symbols : 0;
    if (needed <= prefixes->nodes.capacity)
        return 0;
    return (needed * 3 / 2 + 4) * (sizeof(struct prefix_node) + sizeof(uint32_t)) -
           prefixes_bytes(prefixes);
}

// A part of the tree, and the match of the text above it.
struct branch {
    uint32_t name;
    struct loose_match match;
};

// A bit for each side of a fork on which a match may go on. Sides are ruled out only where the fork
// divides ASCII characters, and so tells their codes but for the bit of case.
static unsigned open_sides(const struct prefixes *prefixes, const struct loose_prefix *prefix,
                           const struct branch *branch)
{
    enum { BOTH = 3, CASE_BIT = 0x20, NOT_ASCII = 0x80 };
    uint32_t bit = node_of(prefixes, branch->name)->bit, at = bit / LETTER_BITS, codes[3];
    unsigned dividing = 1U << (LETTER_BITS - 1 - bit % LETTER_BITS), sides = 0;
    unsigned count = loose_match_wants(&branch->match, prefix, codes);
    if (!count || at != branch->match.bytes || dividing >= NOT_ASCII || dividing == CASE_BIT)
        return BOTH;
    symbol_id id = branch->name / 2;
    unsigned byte = at < sizeof(uint32_t) ? (uint8_t)(prefixes->heads.items[id] >> 8 * at)
                                          : (uint8_t)vocab_text(prefixes->vocab, id).data[at];
    if (byte & NOT_ASCII)
        return BOTH;
    for (unsigned i = 0; i < count; i++)
        if (((codes[i] ^ byte) & ~(unsigned)CASE_BIT) < 2 * dividing)
            sides |= codes[i] & dividing ? 2 : 1;
    return sides;
}

// The symbols below a fork share the bytes before its bit.
void prefixes_find_loose(const struct prefixes *prefixes, const struct loose_prefix *prefix,
                         start_list *starts)
{
    ARRAY(struct branch) open = {0};
    if (prefixes->root_weight)
        ARRAY_PUSH(open, (struct branch){prefixes->root, loose_match_begin()});
    while (open.count) {
        struct branch branch = open.items[--open.count];
        const struct prefix_node *fork = node_of(prefixes, branch.name);
        bool leaf = is_leaf(branch.name);
        size_t shared = leaf ? SIZE_MAX : fork->bit / LETTER_BITS;
        if (shared > branch.match.bytes) {
            struct span text = span_slice(vocab_text(prefixes->vocab, branch.name / 2), 0, shared);
            loose_match_read(&branch.match, prefix, text, leaf);
            if (branch.match.complete)
                ARRAY_PUSH(*starts, span_slice(text, 0, branch.match.bytes));
        }
        if (leaf || branch.match.complete || !branch.match.readings)
            continue;
        unsigned sides = open_sides(prefixes, prefix, &branch);
        for (unsigned side = 0; side < 2; side++)
            if (sides >> side & 1)
                ARRAY_PUSH(open, (struct branch){fork->child[side], branch.match});
    }
    ARRAY_FREE(open);
}

void completions_begin(struct completions *completions, const struct prefixes *prefixes,
                       struct span prefix)
{
    struct span ones = {"\xff\xff\xff\xff", MIN(prefix.size, 4)};
    *completions = (struct completions){prefixes, prefix, head_of(prefix), head_of(ones), {0}};
    if (!prefixes->root_weight)
        return;
    // A fork's own symbol is always below it, and so can stand for all that are.
    uint32_t name = descend(prefixes, prefix, prefix.size * LETTER_BITS);
    if (completions_include(completions, name / 2))
        queue_push(&completions->frontier,
                   *weight_at((struct prefixes *)prefixes, *place_of(prefixes, name)), name);
}

symbol_id completions_next(struct completions *completions)
{
    uint32_t name = queue_pop(&completions->frontier);
    while (!is_leaf(name)) {
        const struct prefix_node *fork = node_of(completions->prefixes, name);
        unsigned heavier = fork->weight[1] > fork->weight[0];
        queue_push(&completions->frontier, fork->weight[!heavier], fork->child[!heavier]);
        __builtin_prefetch(node_of(completions->prefixes, fork->child[!heavier]));
        name = fork->child[heavier];
    }
    return name / 2;
}
