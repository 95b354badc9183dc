#include "client/cli/output/style.h"

#include <stdint.h>
#include <stdlib.h>

struct span style_code(enum style style)
{
    static const char *const codes[] = {"\033[0m",  "\033[1m",  "\033[2m",  "\033[31m", "\033[32m",
                                        "\033[33m", "\033[34m", "\033[35m", "\033[36m"};
    return span_of(codes[style]);
}

enum style style_for_name(struct span name)
{
    unsigned sum = 0;
    for (size_t i = 0; i < name.size; i++)
        sum += (uint8_t)name.data[i];
    return STYLE_GREEN + sum % (STYLE_CYAN + 1 - STYLE_GREEN);
}

bool terminal_is_dumb(void)
{
    const char *kind = getenv("TERM");
    return kind && strcmp(kind, "dumb") == 0;
}

bool colour_is_allowed(void)
{
    const char *no_color = getenv("NO_COLOR");
    return !terminal_is_dumb() && !(no_color && no_color[0]);
}
