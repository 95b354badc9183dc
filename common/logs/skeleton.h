// The first and fastest step of masking: every word that has a digit in it becomes "0". Lines of
// one kind share a few skeletons, so what the slower steps make of one can be kept and reused.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

enum { SKELETON_BYTES = 1024, SKELETON_SLACK = 128, HOLE = '0' };

// Part of a skeleton's text.
struct range {
    uint16_t from, to;
};

struct skeleton {
    size_t size, hole_count;
    char text[SKELETON_BYTES + SKELETON_SLACK];
    char line[SKELETON_BYTES + SKELETON_SLACK];
    struct hole {
        uint16_t at, resume; // its place in `text`, and where `line` goes on after it
    } holes[SKELETON_BYTES / 2 + 1];
};

// Takes the words that end within SKELETON_BYTES.
void skeleton_make(struct skeleton *skeleton, struct span line);
// What the line had in this part of the text.
struct span skeleton_source(const struct skeleton *skeleton, struct range range);
