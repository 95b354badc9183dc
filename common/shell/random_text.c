#include "common/shell/random_text.h"

#include "common/base/ascii.h"
#include "common/base/mem.h"

enum {
    LEAST_RANDOM = 16,   // letters and digits in a row
    LEAST_HEX = 24,      // shorter ones are mostly ids
    LEAST_ENCODED = 24,  // letters and digits, with the other signs of base64 among them
    LEAST_PIECE = 8,     // the longest row of letters and digits in those
    NIX_DIGEST = 32,     // in base 32
    USUAL_PERCENT = 60,  // of neighbours, in the least word-like of names
    ENCODED_PERCENT = 45 // where abbreviations may stand side by side
};

// The letters that commonly follow each letter, in English and in programs.
static const char *const followers[] = {
    "bcdfgiklmnprstuvwxy",
    "aeilorsuy",
    "aceghikloprstu",
    "abdegiloprstu",
    "abcdefgilmnopqrstvwxy",
    "aefilorstu",
    "aeghilnorsu",
    "aeiortu",
    "abcdefglmnoprstvz",
    "aeosu",
    "aeisu",
    "adeilostuy",
    "abeilmopsu",
    "acdefgiknostuv",
    "abcdfgijklmnoprstuvw",
    "acehiloprstuy",
    "lu",
    "acdefgikmnoprstuvy",
    "acehiklmnopqstuy",
    "acehilmoprstuy",
    "abcdefgilmnprst",
    "aei",
    "aehinos",
    "cipt",
    "aeops",
    "aei",
};

static bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

static bool is_encoded(char c)
{
    return is_alphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_';
}

// Whether two letters or digits often stand side by side within a word or a number.
static bool is_usual(char first, char second)
{
    if (is_digit(first) || is_digit(second))
        return is_digit(first) && is_digit(second);
    return !(is_lower(first) && is_upper(second)) &&
           strchr(followers[(first | ' ') - 'a'], second | ' ');
}

// Pairs of neighbouring letters or digits.
struct pairs {
    size_t all, usual;
};

static struct pairs count_pairs(struct span text)
{
    struct pairs pairs = {0};
    for (size_t i = 1; i < text.size; i++) {
        if (is_alphanumeric(text.data[i - 1]) && is_alphanumeric(text.data[i])) {
            pairs.all++;
            pairs.usual += is_usual(text.data[i - 1], text.data[i]);
        }
    }
    return pairs;
}

static size_t count_if(struct span text, bool (*test)(char))
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += test(text.data[i]);
    return count;
}

static bool is_hex(char c)
{
    return is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'f');
}

// Takes the next run of characters that pass the test. It is empty if there is none.
static struct span take_run(struct span *text, bool (*test)(char))
{
    const char *start = text->data, *end = start + text->size;
    while (start < end && !test(*start))
        start++;
    const char *stop = start;
    while (stop < end && test(*stop))
        stop++;
    *text = span_between(stop, end);
    return span_between(start, stop);
}

static enum randomness judge_piece(struct span piece)
{
    if (count_if(piece, is_hex) == piece.size)
        return piece.size >= LEAST_HEX ? RANDOM_DIGEST : RANDOM_NOTHING;
    struct pairs pairs = count_pairs(piece);
    if (piece.size < LEAST_RANDOM || pairs.usual * 100 >= pairs.all * USUAL_PERCENT)
        return RANDOM_NOTHING;
    return piece.size == NIX_DIGEST && !count_if(piece, is_upper) ? RANDOM_DIGEST : RANDOM_TEXT;
}

// The signs of base64 may cut a key into pieces that are each too short to judge.
static enum randomness judge_run(struct span run)
{
    enum randomness found = RANDOM_NOTHING;
    size_t longest = 0;
    for (struct span rest = run, piece; (piece = take_run(&rest, is_alphanumeric)).size;) {
        enum randomness here = judge_piece(piece);
        found = MAX(found, here);
        longest = MAX(longest, piece.size);
    }
    struct pairs pairs = count_pairs(run);
    bool encoded = longest >= LEAST_PIECE && count_if(run, is_alphanumeric) >= LEAST_ENCODED &&
                   count_if(run, is_upper) * 5 > run.size && count_if(run, is_lower) * 5 > run.size;
    return encoded && pairs.usual * 100 < pairs.all * ENCODED_PERCENT ? RANDOM_TEXT : found;
}

enum randomness randomness_of(struct span text)
{
    enum randomness found = RANDOM_NOTHING;
    for (struct span run; found != RANDOM_TEXT && (run = take_run(&text, is_encoded)).size;) {
        enum randomness here = run.size < LEAST_RANDOM ? RANDOM_NOTHING : judge_run(run);
        found = MAX(found, here);
    }
    return found;
}
