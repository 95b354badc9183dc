#include "common/logs/keywords.h"

#include "common/text/characters.h"

enum { LONGEST_WORD = 24 };

unsigned word_place(struct span word, const char *list)
{
    if (!word.size || word.size > LONGEST_WORD || is_digit(*word.data))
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

unsigned word_group(struct span word, const char *list)
{
    unsigned place = span_has(word, '|') ? 0 : word_place(word, list), group = place > 0;
    for (unsigned at = 0; at < place; at++)
        group += list[at] == '|';
    return group;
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
                      "finest inf dbg dbug trce vrb log "))
        return LEVEL_INFO;
    if (word_in(word, " warn warning wrn "))
        return LEVEL_WARNING;
    if (word_in(word, " error err severe failure "))
        return LEVEL_ERROR;
    if (word_in(word, " fatal ftl crit critical alert emerg emergency panic "))
        return LEVEL_FATAL;
    return LEVEL_NONE;
}

static enum level level_of_severity(int severity)
{
    return severity < 3    ? LEVEL_FATAL
           : severity == 3 ? LEVEL_ERROR
           : severity == 4 ? LEVEL_WARNING
                           : LEVEL_INFO;
}

static enum level level_of_letter(char letter)
{
    return is_one_of(letter, "FC")      ? LEVEL_FATAL
           : letter == 'E'              ? LEVEL_ERROR
           : letter == 'W'              ? LEVEL_WARNING
           : is_one_of(letter, "VTDIN") ? LEVEL_INFO
                                        : LEVEL_NONE;
}

enum level level_of_field(struct span text)
{
    char first = char_at(text, 0);
    if (is_digit(first) && (text.size == 1 || (text.size == 2 && text.data[1] == '0')))
        return level_of_severity(text.size == 1 ? first - '0' : '8' - first);
    if (text.size == 1 || (text.size == 2 && first == 'D' && is_digit(text.data[1])))
        return level_of_letter(first);
    // Nearly every line of a structured log has this level.
    return text.size == 4 && (!memcmp(text.data, "info", 4) || !memcmp(text.data, "INFO", 4))
               ? LEVEL_INFO
               : word_level(text);
}

enum level level_of_priority(struct span line)
{
    int priority = 0;
    size_t at = 1;
    for (; at < 4 && is_digit(char_at(line, at)); at++)
        priority = 10 * priority + line.data[at] - '0';
    return at > 1 && char_at(line, at) == '>' ? level_of_severity(priority % 8) : LEVEL_NONE;
}

// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean.
bool word_is_unspaced(struct span word)
{
    if ((unsigned char)char_at(word, 0) < 0xe0)
        return false;
    uint32_t code = character_at(word.data, word.data + word.size).code;
    return (code >= 0xe00 && code < 0xf00) || (code >= 0x1000 && code < 0x10a0) ||
           (code >= 0x1780 && code < 0x1800) || (code >= 0x2e80 && code < 0xfb00) ||
           (code >= 0xff66 && code < 0xffa0) || code >= 0x20000;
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

// Stems, since these languages inflect their words or do not part them.
static bool has_foreign_trouble(struct span word)
{
    static const char *const stems[] = {"失败", "失敗",  "错误",   "錯誤", "异常", "異常",
                                        "超时", "损坏",  "エラー", "실패", "오류", "шибк",
                                        "ШИБК", "échec", "Échec",  "échou"};
    bool ascii = true;
    for (size_t i = 0; i < word.size; i++)
        ascii &= !(word.data[i] & 0x80);
    for (size_t i = 0; !ascii && i < sizeof stems / sizeof *stems; i++)
        if (span_contains(word, span_of(stems[i])))
            return true;
    return false;
}

bool word_is_trouble(struct span word)
{
    return word_in(word, " error errors err fail fails failed failure failures failing fatal panic "
                         "critical denied refused rejected timeout abort aborted crash crashed "
                         "killed corrupt corrupted segfault exception unable cannot invalid down "
                         "unreachable unavailable unhealthy oom fehler fehlgeschlagen erreur "
                         "errore erro fallo ") ||
           word_is_exception(word) || has_foreign_trouble(word);
}

bool text_tells_of_trouble(struct span text)
{
    for (size_t at = 0, end; at < text.size; at = end + 1) {
        for (end = at; is_letter(char_at(text, end)) || char_at(text, end) & 0x80;)
            end++;
        // A part of a path or of a dotted name tells of nothing.
        bool alone =
            !is_one_of(char_at(text, at - 1), "/._-") && !is_one_of(char_at(text, end), "/_-");
        if (end - at > 2 && alone && word_is_trouble(span_slice(text, at, end - at)))
            return true;
    }
    return false;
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
    if (word_in(word, " eventid eventcode event_id "))
        return true;
    if (tail.size < word.size && word_in(tail, " code "))
        return word_in(word_tail(span_slice(word, 0, word.size - tail.size - is_lower(*tail.data))),
                       " exit status error err return response result http ");
    return word_in(tail, " status errno ") ||
           word_in(word, " code exit exited exitcode statuscode retcode rc signal returned http "
                         "response ");
}

bool word_names_event(struct span word)
{
    return word_in(word, " type eventname event_name eventtype event_type eventid event_id "
                         "eventcode methodname operationname operation ");
}

bool word_precedes_state(struct span word)
{
    return word_precedes_code(word) || word_names_event(word) || word_in(word, " verb ") ||
           word_in(word, " enabled connected ready alive up health ") ||
           word_in(word_tail(word), " result res outcome state level severity action event method "
                                    "msg message success ok healthy ");
}

bool word_precedes_name(struct span word)
{
    return word_in(word, " user username account group host hostname client peer node server "
                         "device interface file directory database table queue topic job package "
                         "process app service unit domain name for comm task pod container ");
}
