// The text of `nextsym type`: the line being edited, and enough before it to predict from. It is
// learned a word behind the typist, so that a typo that is corrected at once is never learned.
#pragma once

#include "common/base/choices.h"
#include "common/base/mem.h"

// Zeroed but for `tokens`, it is empty.
struct draft {
    enum tokens tokens;
    byte_array text;
    byte_array
        taken; // for each byte, whether `draft_take` has given it since its word last changed
    size_t line_start, cursor;
    size_t settled;   // the end of what may be learned
    size_t last_take; // the end of what `draft_take` gave last; SIZE_MAX if that has changed since
    bool soft_space;  // the last space came with a suggestion, and may yet be unwanted
};

void draft_release(struct draft *draft);

// These work at the cursor, and keep within the line.
void draft_type(struct draft *draft, struct span character);
// Puts `symbol` in the place of `prefix`, which is typed already.
void draft_accept(struct draft *draft, struct span symbol, struct span prefix);
void draft_erase_character(struct draft *draft);
void draft_erase_next(struct draft *draft);
void draft_erase_word(struct draft *draft);
void draft_erase_line(struct draft *draft);
void draft_move_left(struct draft *draft);
void draft_move_right(struct draft *draft);
void draft_move_to_start(struct draft *draft);
void draft_move_to_end(struct draft *draft);
// Settles the line and starts the next. Returns the line, which is valid until the next change.
struct span draft_end_line(struct draft *draft, bool ends_paragraph);

struct span draft_line(const struct draft *draft);
// The latest text before the cursor, from the start of a character.
struct span draft_context(const struct draft *draft);
// The next stretch of settled text that has not been taken before; empty if there is none. It
// `follows` unless an edit has come between it and the stretch before.
struct span draft_take(struct draft *draft, bool *follows);
