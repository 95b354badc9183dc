// Characters in UTF-8 that may hold stray bytes, and their normal form.
#pragma once

#include <endian.h>
#include <unistr.h>

#include "common/base/mem.h"

enum {
    CODE_ELLIPSIS = 0x2026,
    CODE_STRAY = 0xFFFD, // a byte that belongs to no character counts as one, with this code
};

struct character {
    ucs4_t code;
    uint32_t size;
};

// `at` is before `end`.
static inline struct character character_at(const char *at, const char *end)
{
    uint8_t lead = (uint8_t)*at;
    if (lead < 0x80)
        return (struct character){lead, 1};
    if (lead >= 0xC2 && lead <= 0xDF && end - at > 1 && (at[1] & 0xC0) == 0x80) // most alphabets
        return (struct character){(lead & 0x1FU) << 6 | ((uint8_t)at[1] & 0x3FU), 2};
    ucs4_t code;
    int size = u8_mbtoucr(&code, (const uint8_t *)at, (size_t)(end - at));
    return size > 0 ? (struct character){code, (uint32_t)size} : (struct character){CODE_STRAY, 1};
}

static inline bool code_is_line_end(ucs4_t code)
{
    return code == '\n' || code == '\r';
}

// Unicode's White_Space, which takes in line ends and no-break spaces.
static inline bool code_is_space(ucs4_t code)
{
    if (code < 0x80)
        return code == ' ' || (code >= '\t' && code <= '\r');
    return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
           code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

// Whether normalising may join it to the character before, or move it.
bool code_combines(ucs4_t code);

// The first byte that is under `lowest` or is not ASCII, or else `end`. Eight bytes at a step:
// a subtraction sets the top bit of the first byte that is too low.
static inline const char *ascii_skip(const char *at, const char *end, uint8_t lowest)
{
    const uint64_t ones = 0x0101010101010101;
    for (; end - at >= 8; at += 8) {
        uint64_t bytes;
        memcpy(&bytes, at, sizeof bytes);
        bytes = le64toh(bytes);
        uint64_t stops = ((bytes - ones * lowest) | bytes) & ones << 7;
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
    while (at < end && (uint8_t)*at >= lowest && (uint8_t)*at < 0x80)
        at++;
    return at;
}

// How many bytes at the start are whole, well-formed characters.
size_t utf8_valid_size(struct span text);
// How many bytes at the end begin a character that more bytes may complete: 0 to 3.
size_t utf8_unfinished_size(struct span text);
// All but the last character of text that is not empty. An unfinished one counts.
struct span utf8_drop_last(struct span text);
// Without the white space at its end.
struct span utf8_trim_end(struct span text);
// As much of its start as fits in `most` bytes, with no character cut in two.
struct span utf8_cut(struct span text, size_t most);

// Gives `text` in NFC, and with a plain space for each space beyond ASCII if `plain_spaces`, for
// free(). NULL if that changes nothing, or if `text` is not UTF-8.
char *utf8_normalise(struct span text, bool plain_spaces, size_t *size);
