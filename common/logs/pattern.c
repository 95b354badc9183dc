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

struct pattern *pattern_new(struct span source, const char *setting, struct status *status)
{
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source.data, source.size, 0, &error, &offset, NULL);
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
