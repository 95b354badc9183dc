#include "common/logs/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "common/base/mem.h"

enum { MATCH_LIMIT = 100000, HEAP_LIMIT_KIB = 1024, SEARCHED_BYTES = 8192 };

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

// An escape such as \xc3, which in a pattern for UTF-8 would be a character.
static bool names_bytes(struct span source)
{
    for (size_t at = 0; at + 3 < source.size; at += source.data[at] == '\\' ? 2 : 1)
        if (source.data[at] == '\\' && source.data[at + 1] == 'x' && source.data[at + 2] >= '8' &&
            source.data[at + 2] != '{')
            return true;
    return false;
}

// It matches characters, unless it makes sense only for bytes.
static pcre2_code *compile(struct span source, int *error, PCRE2_SIZE *offset)
{
    PCRE2_SPTR text = (PCRE2_SPTR)source.data;
    uint32_t unicode = PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF;
    pcre2_code *code = pcre2_compile(text, source.size, unicode, error, offset, NULL);
    if (code && !names_bytes(source))
        return code;
    pcre2_code *for_bytes = pcre2_compile(text, source.size, 0, &(int){0}, &(PCRE2_SIZE){0}, NULL);
    if (!for_bytes)
        return code;
    pcre2_code_free(code);
    return for_bytes;
}

struct pattern *pattern_new(struct span source, const char *setting, struct status *status)
{
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = compile(source, &error, &offset);
    if (!code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(error, message, sizeof message);
        status_set(status, STATUS_BAD_REQUEST, "`%s` is not a regular expression: %s, at byte %zu",
                   setting, (const char *)message, offset);
        return NULL;
    }
    // Where executable memory is forbidden this fails, and PCRE2 interprets instead.
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    struct pattern *pattern = NEW(struct pattern);
    *pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, NULL),
                                pcre2_match_context_create(NULL)};
    if (!pattern->match || !pattern->limits)
        abort();
    pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_match(struct pattern *pattern, struct span text, struct span *group)
{
    int groups = pcre2_match(pattern->code, (PCRE2_SPTR)text.data, MIN(text.size, SEARCHED_BYTES),
                             0, 0, pattern->match, pattern->limits);
    if (groups <= 0)
        return false;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
    if (groups > 1)
        for (bounds += 2; *bounds == PCRE2_UNSET;)
            bounds += 2;
    *group = span_slice(text, bounds[0], bounds[1] - bounds[0]);
    return true;
}
