#include "common/text/sentence.h"

#include <unictype.h>

#include "common/text/characters.h"

enum role { ROLE_WORD, ROLE_DOT, ROLE_STOP, ROLE_ELLIPSIS, ROLE_WIDE_STOP, ROLE_CLOSER };

enum { FIRST_WIDE = 0x3000, LONGEST_ABBREVIATION = 6 };
enum { LEFT_GUILLEMET = 0xAB, RIGHT_GUILLEMET = 0xBB, SINGLE_RIGHT_GUILLEMET = 0x203A };

// These always lead on to more.
static const char leaders[] = " e.g i.e vs cf viz ";
// So do these when they have a capital.
static const char titles[] = " mr mrs ms messrs mme mlle dr prof rev hon st mt capt lt sgt gen col "
                             "gov sen sra ";
// These may close a sentence.
static const char abbreviations[] = " etc al jr sr inc ltd co corp dept no nos vol pp fig figs eq "
                                    "ch sec approx ca ed eds ave rd jan feb mar apr jun jul aug "
                                    "sep sept oct nov dec nr bzw usw ";

static bool is_listed(const char *list, struct span word)
{
    if (word.size > LONGEST_ABBREVIATION)
        return false;
    char entry[LONGEST_ABBREVIATION + 3] = " ";
    for (size_t i = 0; i < word.size; i++)
        entry[i + 1] = (char)(word.data[i] | 0x20); // lowers ASCII letters, and keeps a dot
    entry[word.size + 1] = ' ';
    return strstr(list, entry);
}

// What a dot means after `word`, which is the sentence's `first` or not.
static enum sentence state_before_dot(struct span word, struct character initial, bool first)
{
    if (uc_is_general_category(initial.code, UC_CATEGORY_Nd))
        return first && word.size <= 2 ? SENTENCE_TITLE : SENTENCE_INSIDE; // an item's number
    bool capital = uc_is_property_uppercase(initial.code);
    bool letter = initial.size == word.size && (capital || uc_is_property_lowercase(initial.code));
    if (is_listed(leaders, word))
        return SENTENCE_TITLE;
    bool dots = word.size <= LONGEST_ABBREVIATION && memchr(word.data, '.', word.size);
    if (letter || dots || is_listed(titles, word))
        return capital && initial.code != 'I' ? SENTENCE_TITLE : SENTENCE_ABBREVIATION;
    return is_listed(abbreviations, word) ? SENTENCE_ABBREVIATION : SENTENCE_INSIDE;
}

static bool is_closer(ucs4_t code, enum sentence state)
{
    // German closes a quotation with the mark that opens one in Chinese.
    if (uc_is_general_category(code, UC_CATEGORY_Pi))
        return state != SENTENCE_WIDE_STOPPED;
    return code == '"' || code == '\'' || code == '*' ||
           uc_is_general_category(code, UC_CATEGORY_Pe) ||
           uc_is_general_category(code, UC_CATEGORY_Pf);
}

static bool is_stopped(enum sentence state)
{
    return state == SENTENCE_STOPPED || state == SENTENCE_DOUBTFUL ||
           state == SENTENCE_WIDE_STOPPED;
}

static enum role role_of(ucs4_t code, enum sentence state)
{
    if (code == '.')
        return ROLE_DOT;
    if (code == CODE_ELLIPSIS)
        return ROLE_ELLIPSIS;
    if (code < 0x80 ? code == '!' || code == '?' : uc_is_property_sentence_terminal(code))
        return code < FIRST_WIDE ? ROLE_STOP : ROLE_WIDE_STOP;
    return is_stopped(state) && is_closer(code, state) ? ROLE_CLOSER : ROLE_WORD;
}

static bool may_begin_sentence(ucs4_t code)
{
    return !uc_is_property_lowercase(code) && !uc_is_general_category(code, UC_CATEGORY_Nd) &&
           !uc_is_property_terminal_punctuation(code);
}

static enum sentence state_after_mark(enum sentence state, enum role role)
{
    if (state == SENTENCE_EMPTY || state == SENTENCE_WIDE_STOPPED)
        return state;
    if (role == ROLE_WIDE_STOP)
        return SENTENCE_WIDE_STOPPED;
    if (role == ROLE_STOP || (role == ROLE_DOT && state == SENTENCE_INSIDE))
        return SENTENCE_STOPPED;
    return role == ROLE_DOT && state == SENTENCE_TITLE ? SENTENCE_INSIDE : SENTENCE_DOUBTFUL;
}

static bool pass_token(enum sentence *state, struct span token, struct character initial,
                       bool dotted)
{
    enum role role = role_of(initial.code, *state);
    if (role != ROLE_WORD) {
        *state = state_after_mark(*state, role);
        return false;
    }
    bool ended = *state == SENTENCE_WIDE_STOPPED ||
                 (*state == SENTENCE_WAITING && may_begin_sentence(initial.code));
    bool first = ended || *state == SENTENCE_EMPTY;
    *state = dotted ? state_before_dot(token, initial, first) : SENTENCE_INSIDE;
    return ended;
}

// German opens a quotation with the same marks, but puts its first word straight after them.
static bool is_spaced_closer(ucs4_t code, struct span after)
{
    if (code != RIGHT_GUILLEMET && code != SINGLE_RIGHT_GUILLEMET)
        return false;
    ucs4_t next = after.size ? character_at(after.data, after.data + after.size).code : ' ';
    return code_is_space(next) || uc_is_property_terminal_punctuation(next) ||
           uc_is_general_category(next, UC_CATEGORY_Pe);
}

bool sentence_pass_token(struct prose *prose, struct span token, struct span after)
{
    struct character initial = character_at(token.data, token.data + token.size);
    if (initial.code == LEFT_GUILLEMET || initial.code == RIGHT_GUILLEMET)
        prose->in_guillemets = initial.code == LEFT_GUILLEMET;
    bool ended = prose->sentence == SENTENCE_SPACED;
    if ((ended || prose->sentence == SENTENCE_WAITING) && is_spaced_closer(initial.code, after)) {
        prose->sentence = SENTENCE_DOUBTFUL;
        return false;
    }
    if (ended)
        prose->sentence = SENTENCE_EMPTY;
    return pass_token(&prose->sentence, token, initial, after.size && *after.data == '.') || ended;
}

bool sentence_pass_space(struct prose *prose)
{
    if (prose->sentence == SENTENCE_DOUBTFUL)
        prose->sentence = SENTENCE_WAITING;
    if (!is_stopped(prose->sentence))
        return false;
    prose->sentence = prose->in_guillemets ? SENTENCE_SPACED : SENTENCE_EMPTY;
    return !prose->in_guillemets;
}
