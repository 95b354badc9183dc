// The first and fastest step of masking: every word that has a digit in it becomes "0". Lines of
// one kind share a few skeletons, so what the slower steps make of one can be kept and reused.
#pragma once

#include <stdint.h>

#include "common/logs/stamp.h"

enum { SKELETON_BYTES = 1024, SKELETON_SLACK = 128 };
// A line's stamp, with its date and zone, is one hole, whose digit says what it is like.
enum { HOLE = '0', HOLE_STAMP, HOLE_COLUMN_STAMP, HOLE_SYSLOG_STAMP, HOLE_OFFSET_STAMP };

// Part of a skeleton's text.
struct range {
    uint16_t from, to;
};

struct skeleton {
    size_t size, hole_count;
    size_t taken; // of the line
    char text[SKELETON_BYTES + SKELETON_SLACK];
    char line[SKELETON_BYTES + SKELETON_SLACK];
    struct hole {
        uint16_t at, resume; // its place in `text`, and where `line` goes on after it
    } holes[SKELETON_BYTES / 2 + 1];
};

// A point in a skeleton's text, in a form that is quick to find in each of its lines.
struct place {
    uint16_t holes, bytes; // how many holes come before it, and bytes after the last of those
};

struct extent {
    struct place from, to;
};

// Takes the words that end within SKELETON_BYTES. `stamp` is the line's, or is of no kind.
void skeleton_make(struct skeleton *skeleton, struct span line, const struct stamp *stamp);
uint16_t skeleton_holes_before(const struct skeleton *skeleton, size_t at);
struct extent skeleton_extent(const struct skeleton *skeleton, struct range range);

static inline size_t skeleton_offset(const struct skeleton *skeleton, struct place place)
{
    return (size_t)(place.holes ? skeleton->holes[place.holes - 1].resume : 0) + place.bytes;
}

// `line` is the one of which the skeleton was made.
static inline struct span skeleton_part(const struct skeleton *skeleton, struct extent extent,
                                        const char *line)
{
    size_t from = skeleton_offset(skeleton, extent.from);
    return (struct span){line + from, skeleton_offset(skeleton, extent.to) - from};
}

// What the line had in this part of the text, or in the hole of this number.
struct span skeleton_source(const struct skeleton *skeleton, struct range range);
struct span skeleton_hole(const struct skeleton *skeleton, size_t number);

// For a part of a skeleton's text.
static inline bool has_hole(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] >= HOLE && text.data[i] <= HOLE_OFFSET_STAMP)
            return true;
    return false;
}
