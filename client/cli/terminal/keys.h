// Turns the terminal's bytes into keys.
#pragma once

#include "common/base/span.h"

enum key {
    KEY_TIMEOUT,
    KEY_TEXT,
    KEY_ENTER,
    KEY_TAB,
    KEY_BACKSPACE,
    KEY_ERASE_WORD,
    KEY_ERASE_LINE,
    KEY_UP,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_LINE_START, // Home
    KEY_LINE_END,   // End
    KEY_DELETE,
    KEY_END,   // Ctrl-D, a hang-up, or a signal to stop
    KEY_OTHER, // a key with no meaning here, or a reason to draw again
};

// Zeroed, it is ready.
struct keyboard {
    char text[4]; // the character of the latest KEY_TEXT
    size_t size;
    bool pasting; // so a tab is text
};

// Waits for ever if the time is negative.
enum key keyboard_read(struct keyboard *keyboard, int milliseconds);
