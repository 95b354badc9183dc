#include "common/logs/keywords.h"

enum { LONGEST_WORD = 24 };

unsigned word_place(struct span word, const char *list)
{
    if (!word.size || word.size > LONGEST_WORD)
        return 0;
    char needle[LONGEST_WORD + 2];
    for (size_t i = 0; i < word.size; i++)
        needle[i] = (char)(is_upper(word.data[i]) ? word.data[i] | 0x20 : word.data[i]);
    needle[word.size] = ' ';
    needle[word.size + 1] = 0;
    if (strlen(needle) <= word.size)
        return 0;
    for (const char *at = list; (at = strstr(at + 1, needle));)
        if (at[-1] == ' ')
            return (unsigned)(at - list);
    return 0;
}

bool word_is_capitals(struct span word)
{
    size_t capitals = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (is_lower(word.data[i]))
            return false;
        capitals += is_upper(word.data[i]);
    }
    return capitals > 0;
}

struct span word_tail(struct span word)
{
    size_t at = word.size;
    while (at && is_letter(word.data[at - 1]) &&
           !(is_lower(word.data[at - 1]) && is_upper(char_at(word, at))))
        at--;
    return span_slice(word, at, word.size);
}

enum level word_level(struct span word)
{
    if (word_in(word, " info information informational debug trace notice verbose fine finer "
                      "finest inf dbg log "))
        return LEVEL_INFO;
    if (word_in(word, " warn warning wrn "))
        return LEVEL_WARNING;
    if (word_in(word,
                " error err fatal severe crit critical alert emerg emergency panic ftl failure "))
        return LEVEL_ERROR;
    return LEVEL_NONE;
}

bool word_is_month(struct span word)
{
    return word_in(word, " jan feb mar apr may jun jul aug sep oct nov dec january february march "
                         "april june july august september october november december ");
}

bool word_is_calendar(struct span word)
{
    return is_upper(char_at(word, 0)) &&
           (word_is_month(word) ||
            word_in(word, " mon tue wed thu fri sat sun monday tuesday wednesday thursday friday "
                          "saturday sunday am pm utc gmt bst cet cest eet eest est edt cst cdt "
                          "mst mdt pst pdt ist jst msk "));
}

bool word_is_unit(struct span word)
{
    return word_in(word, " b kb mb gb tb kib mib gib tib ns us ms s sec secs min mins h "
                         "byte bytes second seconds minute minutes hour hours ");
}

bool word_is_http_method(struct span word)
{
    return word_is_capitals(word) &&
           word_in(word, " get head post put delete patch options connect trace propfind ");
}

bool word_is_exception(struct span word)
{
    return span_ends_with(word, "Exception") || (word.size > 5 && span_ends_with(word, "Error"));
}

bool word_is_trouble(struct span word)
{
    return word_in(word, " error errors err fail fails failed failure failures failing fatal panic "
                         "critical denied refused rejected timeout abort aborted crash crashed "
                         "killed corrupt corrupted segfault exception unable cannot invalid down "
                         "unreachable unavailable unhealthy oom ") ||
           word_is_exception(word);
}

// Participles and gerunds tell of actions: "started", "closing".
static bool is_verb_form(struct span word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!is_letter(word.data[i]))
            return false;
    return (word.size > 4 && (span_ends_with(word, "ed") || span_ends_with(word, "ED"))) ||
           (word.size > 5 && (span_ends_with(word, "ing") || span_ends_with(word, "ING")));
}

bool word_is_state(struct span word)
{
    return is_verb_form(word) || word_is_trouble(word) || word_is_http_method(word) ||
           word_in(word, " up on off in out ok okay no not none never success successful "
                         "successfully good bad valid unknown start stop restart begin end open "
                         "close done complete ready busy idle active inactive online offline alive "
                         "dead lost found full empty high low normal warn warning healthy "
                         "available reachable enable disable allow deny accept reject drop pass "
                         "add remove create update read write send sent receive login logout "
                         "lock unlock mount unmount disconnect startup shutdown install upgrade "
                         "purge before after with without ");
}

bool word_precedes_code(struct span word)
{
    struct span tail = word_tail(word);
    if (tail.size < word.size && word_in(tail, " code "))
        return word_in(word_tail(span_slice(word, 0, word.size - tail.size - is_lower(*tail.data))),
                       " exit status error err return response result http ");
    return word_in(tail, " status errno ") ||
           word_in(word, " code exit exited exitcode statuscode retcode rc signal returned http "
                         "response ");
}

bool word_precedes_state(struct span word)
{
    return word_precedes_code(word) || word_in(word, " enabled connected ready alive up health ") ||
           word_in(word_tail(word), " result res outcome state level severity action event method "
                                    "msg message success ok healthy ");
}

bool word_precedes_name(struct span word)
{
    return word_in(word, " user username account group host hostname client peer node server "
                         "device interface file directory database table queue topic job package "
                         "process app service unit domain name for ");
}
