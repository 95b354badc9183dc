// Untrusted text in messages.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

// The C0 and C1 controls, and DEL.
static inline bool character_is_control(uint32_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0);
}

// A peer's text, cut short and escaped so that it can stand in a message.
struct quoted {
    char text[128];
};
struct quoted quote(struct span text);
