// The table of sources.
#include "common/base/bounds.h"
#include "daemon/model/source/source.h"

extern const struct source_ops text_source, log_source, numbers_source;

static const struct source_kind kinds[] = {
    [TOKENS_SYMBOLS] = {&text_source, .order = 2, .bytes_per_symbol = 4, .completed = true},
    [TOKENS_WORDS] = {&text_source, .order = 2, .recency = 0.2, .bytes_per_symbol = 4,
                      .completed = true},
    [TOKENS_CHARS] = {&text_source, .order = 6, .bytes_per_symbol = 1, .characters = true,
                      .has_line_symbol = true, .fades_when_full = true},
    [TOKENS_BYTES] = {&text_source, .order = 6, .bytes_per_symbol = 1, .characters = true},
    [TOKENS_LINES] = {&text_source, .order = 2, .recency = 0.2, .bytes_per_symbol = 16,
                      .whole_lines = true, .forgotten_holders = MAX_FORGET_HOLDERS,
                      .completed = true},
    [TOKENS_LOG] = {&log_source, .order = 2, .watch = true, .bytes_per_symbol = 16,
                    .forgotten_holders = MAX_FORGET_HOLDERS, .fades_when_full = true},
    [TOKENS_NUMBERS] = {&numbers_source, .order = 1, .bytes_per_symbol = 4, .whole_lines = true},
};

const struct source_kind *source_kind_for(enum tokens tokens)
{
    return &kinds[tokens];
}
