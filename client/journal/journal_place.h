// Finding where to go on in the journal, by no clock: after a reboot the clock may be behind.
#pragma once

#include <stdint.h>
#include <systemd/sd-journal.h>

#include "common/base/mem.h"

// As sd-journal's own functions, these give a negative errno on failure.

// Set `journal`, and `boot` if it is this machine's, and zero the rest. The present boot's entries
// are read last, whatever their times.
struct journal_place {
    sd_journal *journal;
    sd_id128_t boot;
    bool before_boot; // only earlier boots are being read
    char *cursor;     // of the last entry read; NULL if there is none
    bool reported;    // that this entry has gone
};

// Goes to after the cursor, or if that is empty, to `history` entries before the end.
int place_start(struct journal_place *place, const char *cursor, uint64_t history);
// Goes on to the next entry. 0 at the end.
int place_next(struct journal_place *place);
// Call it when files have come or gone. Says so if unread entries may have gone with them.
int place_refresh(struct journal_place *place);
void place_free(struct journal_place *place);
