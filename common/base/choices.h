// The values of the fields that name one of a few choices, with their spellings.
#pragma once

enum tokens {
    TOKENS_SYMBOLS,
    TOKENS_WORDS,
    TOKENS_CHARS,
    TOKENS_BYTES,
    TOKENS_LINES,
    TOKENS_LOG,
    TOKENS_NUMBERS
};
#define TOKENS_NAMES "symbols", "words", "chars", "bytes", "lines", "log", "numbers"

enum emission { EMISSION_GAUSSIAN, EMISSION_POISSON, EMISSION_COUNT };
#define EMISSION_NAMES "gaussian", "poisson"

enum using { USING_BIGRAM, USING_NGRAM, USING_HMM };
#define USING_NAMES "bigram", "ngram", "hmm"

// A low alert is worth a look, and a high one is worth waking someone.
enum severity { SEVERITY_LOW, SEVERITY_HIGH };
#define SEVERITY_NAMES "low", "high"

enum format { FORMAT_MODEL, FORMAT_ARPA };
#define FORMAT_NAMES "model", "arpa"
