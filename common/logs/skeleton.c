#include "common/logs/skeleton.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "common/logs/keywords.h"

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

static void find_holes(struct skeleton *skeleton)
{
    size_t size = skeleton->taken, copied = 0, out = 0, holes = 0, word_start = 0;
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

static bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '/' || c == '_';
}

// Writes one word of digits over the stamp, and parts that from any word that touches it.
static void overwrite_stamp(char *line, const struct stamp *stamp)
{
    size_t from = stamp->from;
    memset(line + from, '0', stamp->to - from);
    if (from && is_word_byte(line[from - 1]))
        line[from] = ' ';
    if (is_word_byte(line[stamp->to]))
        line[stamp->to - 1] = ' ';
}

static void mark_stamp(struct skeleton *skeleton, struct span line, const struct stamp *stamp)
{
    const struct hole *hole = skeleton->holes;
    while (hole->resume <= stamp->from)
        hole++;
    bool offset = stamp->kind == STAMP_DATE && stamp->zoned && is_digit(line.data[stamp->to - 1]);
    skeleton->text[hole->at] = (char)(stamp->after_columns ? HOLE_COLUMN_STAMP
                                      : stamp->like_syslog ? HOLE_SYSLOG_STAMP
                                      : offset             ? HOLE_OFFSET_STAMP
                                                           : HOLE_STAMP);
}

void skeleton_make(struct skeleton *skeleton, struct span line, const struct stamp *stamp)
{
    size_t size = skeleton->taken = size_to_take(line);
    memcpy(skeleton->line, line.data, size);
    memset(skeleton->line + size, ' ', 64);
    // A time of day alone may be a length of time, and so stays a value.
    bool stamped = stamp->kind && stamp->kind != STAMP_TIME && stamp->to <= size;
    if (stamped)
        overwrite_stamp(skeleton->line, stamp);
    find_holes(skeleton);
    if (stamped)
        mark_stamp(skeleton, line, stamp);
}

uint16_t skeleton_holes_before(const struct skeleton *skeleton, size_t at)
{
    uint16_t before = 0;
    while (before < skeleton->hole_count && skeleton->holes[before].at < at)
        before++;
    return before;
}

static struct place place_of(const struct skeleton *skeleton, uint16_t at)
{
    uint16_t before = skeleton_holes_before(skeleton, at);
    return (struct place){before,
                          (uint16_t)(before ? at - skeleton->holes[before - 1].at - 1 : at)};
}

struct extent skeleton_extent(const struct skeleton *skeleton, struct range range)
{
    return (struct extent){place_of(skeleton, range.from), place_of(skeleton, range.to)};
}

struct span skeleton_source(const struct skeleton *skeleton, struct range range)
{
    return skeleton_part(skeleton, skeleton_extent(skeleton, range), skeleton->line);
}

struct span skeleton_hole(const struct skeleton *skeleton, size_t number)
{
    const struct hole *hole = skeleton->holes + number;
    size_t from = number ? (size_t)(hole[-1].resume + hole->at - hole[-1].at - 1) : hole->at;
    return (struct span){skeleton->line + from, hole->resume - from};
}
