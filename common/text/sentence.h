// Where the sentences of prose end. The rule sees each word, punctuation mark and space once, and
// looks at most one token ahead.
#pragma once

#include "common/base/span.h"

enum sentence {
    SENTENCE_EMPTY,        // no word yet
    SENTENCE_INSIDE,       // a dot here is a full stop
    SENTENCE_TITLE,        // a dot here ends nothing: Mr, J, U.S, e.g
    SENTENCE_ABBREVIATION, // a dot here may be a full stop too: etc, p.m
    SENTENCE_STOPPED,      // a space ends it
    SENTENCE_DOUBTFUL,     // after etc. or ... or ?" it may go on
    SENTENCE_WAITING,      // the same and a space: it goes on if a small letter or digit comes
    SENTENCE_WIDE_STOPPED, // as in Chinese, it ends with or without a space
    SENTENCE_SPACED,       // stopped, and a space: only a closing guillemet still belongs to it
    SENTENCE_STATES
};

// Zeroed, it is at the start of a text.
struct prose {
    enum sentence sentence;
    bool in_guillemets; // French puts a space before the one that closes
};

// Moves past a token, which is followed at once by `after`: at least a character, unless the text
// ends. Returns whether the sentence ended before it.
bool sentence_pass_token(struct prose *prose, struct span token, struct span after);
// Moves past a space or line end. Returns whether the sentence ends here.
bool sentence_pass_space(struct prose *prose);
