// The terminal of an interactive command. It is put back as it was on closing, on a fatal signal,
// and for as long as the process is stopped. Signals belong to the process, so there is only one.
#pragma once

#include "common/base/span.h"
#include "common/base/status.h"

enum screen {
    SCREEN_INLINE, // drawing goes below what was there
    SCREEN_FULL,   // it fills the screen, whose old contents come back at the end
};

// What `terminal_read` gives other than a byte.
enum {
    TERMINAL_TIMEOUT = -1,
    TERMINAL_CHANGED = -2, // its size or contents: draw again
    TERMINAL_GONE = -3,    // it hung up, or a signal asked the process to stop
};

// Standard input must be a terminal.
bool terminal_open(enum screen screen, struct status *status);
// Returns the signal that asked the process to stop, or 0. A second one ends it at once.
int terminal_close(void);

// Waits for ever if the time is negative.
int terminal_read(int milliseconds);
bool terminal_has_input(void);
void terminal_write(struct span bytes);
void terminal_size(size_t *rows, size_t *columns);
