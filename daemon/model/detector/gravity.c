#include "daemon/model/detector/gravity.h"

#include "common/logs/keywords.h"

// A level is near the start of a line.
enum { LEVEL_BYTES = 256 };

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

enum gravity gravity_of(const struct event *event, struct span template)
{
    if (event->level >= LEVEL_ERROR)
        return says_fatal(span_slice(event->text, 0, LEVEL_BYTES)) ? GRAVITY_FATAL : GRAVITY_ERROR;
    if (has_server_error(template))
        return GRAVITY_ERROR;
    if (event->level == LEVEL_NONE && says_fatal(template))
        return GRAVITY_FATAL;
    if (has_word(template, "sop", " segfault oom panicked ")) // the kernel logs some as info
        return GRAVITY_TROUBLE;
    if (event->trouble || text_tells_of_trouble(template))
        return event->level == LEVEL_NONE ? GRAVITY_TROUBLE : GRAVITY_WARNING;
    return event->level == LEVEL_WARNING ? GRAVITY_WARNING : GRAVITY_NONE;
}
