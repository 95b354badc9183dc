#include "common/shell/command_filter.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <unictype.h>

#include "common/shell/random_text.h"
#include "common/shell/secret_rules.h"
#include "common/text/characters.h"

enum { MATCH_LIMIT = 200000 };

struct command_filter {
    ARRAY(pcre2_code *) rules;
    pcre2_code *digest_context;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    size_t bytes;
};

static pcre2_code *compile(struct command_filter *filter, const char *source)
{
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                                     PCRE2_CASELESS | PCRE2_NO_AUTO_CAPTURE, &error, &offset, NULL);
    if (!code)
        abort();
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    size_t size = 0, jit_size = 0;
    pcre2_pattern_info(code, PCRE2_INFO_SIZE, &size);
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &jit_size);
    filter->bytes += size + jit_size;
    return code;
}

struct command_filter *command_filter_new(void)
{
    struct command_filter *filter = NEW(struct command_filter);
    for (const char *const *rule = secret_rules; *rule; rule++)
        ARRAY_PUSH(filter->rules, compile(filter, *rule));
    filter->digest_context = compile(filter, digest_context_rule);
    filter->match = pcre2_match_data_create(1, NULL);
    filter->limits = pcre2_match_context_create(NULL);
    if (!filter->match || !filter->limits)
        abort();
    pcre2_set_match_limit(filter->limits, MATCH_LIMIT);
    return filter;
}

void command_filter_free(struct command_filter *filter)
{
    if (!filter)
        return;
    ARRAY_EACH (rule, filter->rules)
        pcre2_code_free(*rule);
    ARRAY_FREE(filter->rules);
    pcre2_code_free(filter->digest_context);
    pcre2_match_data_free(filter->match);
    pcre2_match_context_free(filter->limits);
    free(filter);
}

size_t command_filter_bytes(const struct command_filter *filter)
{
    return filter ? filter->bytes : 0;
}

// Format characters include those that reverse the direction of text, and so disguise a command.
// The two joiners are part of ordinary spelling.
static bool is_printable(struct span text)
{
    const uint32_t hidden =
        UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf | UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp;
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end;) {
        struct character character = character_at(at, end);
        bool joiner = character.code == 0x200C || character.code == 0x200D;
        if (!joiner && uc_is_general_category_withtable(character.code, hidden))
            return false;
        at += character.size;
    }
    return utf8_valid_size(text) == text.size;
}

static int match(struct command_filter *filter, const pcre2_code *rule, struct span text)
{
    return pcre2_match(rule, (PCRE2_SPTR)text.data, text.size, 0, 0, filter->match, filter->limits);
}

// A rule that runs out of steps counts as having found one.
static bool holds_secret(struct command_filter *filter, struct span command)
{
    ARRAY_EACH (rule, filter->rules)
        if (match(filter, *rule, command) != PCRE2_ERROR_NOMATCH)
            return true;
    enum randomness found = randomness_of(command);
    return found == RANDOM_TEXT ||
           (found == RANDOM_DIGEST && match(filter, filter->digest_context, command) < 0);
}

enum command_verdict command_judge(struct command_filter *filter, struct span command)
{
    if (command.size && code_is_space(character_at(command.data, command.data + command.size).code))
        return COMMAND_PRIVATE;
    if (!command.size || command.size > MAX_COMMAND_BYTES || !is_printable(command))
        return COMMAND_UNPRINTABLE;
    return holds_secret(filter, command) ? COMMAND_PRIVATE : COMMAND_ORDINARY;
}
