#include "daemon/model/detector/priority.h"

#include "common/base/mem.h"
#include "common/logs/keywords.h"

// A word here is a run of letters and underscores, so that the name of a setting is none. Only
// those that start with one of the `initials` are looked up.
static bool has_word(struct span text, const char *initials, const char *words)
{
    for (size_t start = 0, at = 0; at <= text.size; at++) {
        if (at < text.size && (is_letter(text.data[at]) || text.data[at] == '_'))
            continue;
        if (at > start + 2 && is_one_of((char)(text.data[start] | 0x20), initials) &&
            word_in(span_slice(text, start, at - start), words))
            return true;
        start = at + 1;
    }
    return false;
}

static bool says_fatal(struct span text)
{
    return has_word(text, "fpceso",
                    " fatal ftl panic panicked crit critical emerg emergency segfault oom ");
}

// The status 500 to 599. A template keeps no other numbers than statuses and exit codes.
static bool has_server_error(struct span template)
{
    for (size_t at = 0; at + 3 <= template.size; at++)
        if (template.data[at] == '5' && is_digit(template.data[at + 1]) &&
            is_digit(template.data[at + 2]) && !is_digit(char_at(template, at + 3)) &&
            is_one_of(char_at(template, at - 1), " =:\""))
            return true;
    return false;
}

// Databases and supervisors log the crash of a child as mere information.
static bool tells_of_crash(struct span template)
{
    static const char *const phrases[] = {"by signal 6",  "by signal 7", "by signal 9",
                                          "by signal 11", "core dumped", "dumped core"};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (span_contains(template, span_of(phrases[i])))
            return true;
    return false;
}

enum priority priority_of(const struct event *event, struct span template)
{
    // sshd logs errors, even fatal ones, that any stranger can cause.
    if (event->level >= LEVEL_ERROR && span_ends_with(template, "[preauth]"))
        return PRIORITY_TROUBLE;
    if (event->level >= LEVEL_ERROR)
        return event->level == LEVEL_FATAL || says_fatal(template) ? PRIORITY_FATAL
                                                                   : PRIORITY_ERROR;
    if (has_server_error(template) || tells_of_crash(template))
        return PRIORITY_ERROR;
    if (event->level == LEVEL_NONE && says_fatal(template))
        return PRIORITY_FATAL;
    if (has_word(template, "sop", " segfault oom panicked ")) // the kernel logs some as info
        return PRIORITY_TROUBLE;
    if (event->trouble || text_tells_of_trouble(template))
        return event->level == LEVEL_NONE ? PRIORITY_TROUBLE : PRIORITY_WARNING;
    return event->level == LEVEL_WARNING ? PRIORITY_WARNING : PRIORITY_NONE;
}
