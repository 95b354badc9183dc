// The text of `nextsym type`: the line being edited, and enough before it to predict from. It is
// learned a word behind the typist, so that a typo that is corrected at once is never learned.
#pragma once

#include "common/base/choices.h"
#include "common/base/mem.h"

// Zeroed but for `tokens`, it is empty.
struct draft {
    enum tokens tokens;
    byte_array text;
    size_t line_start;
    size_t settled, taken; // offsets: the end of what may be learned, and of what `draft_take` gave
    bool rewound;          // text was erased after it was taken, so what follows does not join it
    bool soft_space;       // the last space came with a suggestion, and may yet be unwanted
};

void draft_type(struct draft *draft, struct span character);
// `symbol` starts with `prefix`, which is typed already.
void draft_accept(struct draft *draft, struct span symbol, struct span prefix);
// These keep within the line.
void draft_erase_character(struct draft *draft);
void draft_erase_word(struct draft *draft);
void draft_erase_line(struct draft *draft);
// Settles the line and starts the next. Returns the line, which is valid until the next change.
struct span draft_end_line(struct draft *draft, bool ends_paragraph);

struct span draft_line(const struct draft *draft);
// The latest text, from the start of a character.
struct span draft_context(const struct draft *draft);
// The settled text that has not been taken before.
struct span draft_take(struct draft *draft);
