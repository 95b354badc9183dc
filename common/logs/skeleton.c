#include "common/logs/skeleton.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t bytes16 __attribute__((vector_size(16)));
typedef int8_t flags16 __attribute__((vector_size(16)));

// A bit for each of 64 bytes.
struct classes {
    uint64_t word, digit, dot;
};

static inline uint64_t bits_of(flags16 flags)
{
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)flags);
#else
    uint64_t bits = 0;
    for (unsigned i = 0; i < 16; i++)
        bits |= (uint64_t)(flags[i] & 1) << i;
    return bits;
#endif
}

// One signed comparison, after moving the range to the bottom.
static inline flags16 within(bytes16 bytes, uint8_t least, uint8_t most)
{
    return (flags16)(bytes + (uint8_t)(128 - least)) < (int8_t)(most - least - 127);
}

// Words are made of letters, digits and "-./_".
static inline struct classes classify(const char *block)
{
    struct classes classes = {0};
    for (unsigned at = 0; at < 64; at += 16) {
        bytes16 bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        flags16 word = within(bytes | 0x20, 'a', 'z') | within(bytes, '-', '9') | (bytes == '_');
        classes.word |= bits_of(word) << at;
        classes.dot |= bits_of(bytes == '.') << at;
        classes.digit |= bits_of(within(bytes, '0', '9')) << at;
    }
    return classes;
}

// May copy up to 32 bytes too many, for which both buffers have slack.
static inline void copy_roughly(char *to, const char *from, size_t size)
{
    memcpy(to, from, 32);
    for (size_t at = 32; at < size; at += 32)
        memcpy(to + at, from + at, 32);
}

static size_t size_to_take(struct span line)
{
    if (line.size <= SKELETON_BYTES)
        return line.size;
    const char *space = memrchr(line.data, ' ', SKELETON_BYTES);
    return space ? (size_t)(space - line.data) : SKELETON_BYTES;
}

void skeleton_make(struct skeleton *skeleton, struct span line)
{
    size_t size = size_to_take(line), copied = 0, out = 0, holes = 0, word_start = 0;
    memcpy(skeleton->line, line.data, size);
    memset(skeleton->line + size, ' ', 64);
    bool carry = false;
    uint64_t dot_before = 0;
    for (size_t base = 0; base <= size; base += 64) {
        struct classes classes = classify(skeleton->line + base);
        // A row of dots parts words, as in "errors....3".
        classes.word &= ~(classes.dot & (classes.dot << 1 | dot_before));
        dot_before = classes.dot >> 63;
        // Adding a digit's bit to its word's run of ones carries to the byte after the word.
        uint64_t sum, gaps = ~classes.word;
        bool overflow = __builtin_add_overflow(classes.word, classes.digit, &sum);
        carry = __builtin_add_overflow(sum, (uint64_t)carry, &sum) || overflow;
        for (uint64_t ends = sum & gaps; ends; ends &= ends - 1) {
            uint64_t before = gaps & (ends - 1) & ~ends;
            size_t start = before ? base + 64 - (size_t)__builtin_clzll(before) : word_start;
            copy_roughly(skeleton->text + out, skeleton->line + copied, start - copied);
            out += start - copied;
            copied = base + (size_t)__builtin_ctzll(ends);
            skeleton->holes[holes++] = (struct hole){(uint16_t)out, (uint16_t)copied};
            skeleton->text[out++] = HOLE;
        }
        if (gaps)
            word_start = base + 64 - (size_t)__builtin_clzll(gaps);
    }
    copy_roughly(skeleton->text + out, skeleton->line + copied, size - copied);
    skeleton->size = out + size - copied;
    skeleton->hole_count = holes;
}

static size_t source_offset(const struct skeleton *skeleton, size_t at)
{
    size_t before = 0;
    while (before < skeleton->hole_count && skeleton->holes[before].at < at)
        before++;
    if (!before)
        return at;
    struct hole hole = skeleton->holes[before - 1];
    return hole.resume + (at - hole.at - 1);
}

struct span skeleton_source(const struct skeleton *skeleton, struct range range)
{
    size_t from = source_offset(skeleton, range.from);
    return (struct span){skeleton->line + from, source_offset(skeleton, range.to) - from};
}
